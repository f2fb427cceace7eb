// What is between the passes over a row never leaves its tile.
// CHECK: tile(loop 0
// CHECK: tile-local
module @jit_rows attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<301x211xi32>) -> (tensor<301x211xi32> {jax.result_info = "result[0]"}, tensor<211xi32> {jax.result_info = "result[1]"}) {
    %c = stablehlo.constant dense<-2147483648> : tensor<i32>
    %0 = stablehlo.reduce(%arg0 init: %c) applies stablehlo.maximum across dimensions = [1] : (tensor<301x211xi32>, tensor<i32>) -> tensor<301xi32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0] : (tensor<301xi32>) -> tensor<301x1xi32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<301x1xi32>) -> tensor<301x211xi32>
    %3 = stablehlo.subtract %arg0, %2 : tensor<301x211xi32>
    %4 = stablehlo.multiply %3, %3 : tensor<301x211xi32>
    %5 = stablehlo.multiply %4, %arg0 : tensor<301x211xi32>
    %c_0 = stablehlo.constant dense<0> : tensor<i32>
    %6 = stablehlo.reduce(%5 init: %c_0) applies stablehlo.add across dimensions = [1] : (tensor<301x211xi32>, tensor<i32>) -> tensor<301xi32>
    %7 = stablehlo.broadcast_in_dim %6, dims = [0] : (tensor<301xi32>) -> tensor<301x1xi32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1] : (tensor<301x1xi32>) -> tensor<301x211xi32>
    %9 = stablehlo.multiply %5, %8 : tensor<301x211xi32>
    %10 = stablehlo.subtract %9, %3 : tensor<301x211xi32>
    %11 = stablehlo.broadcast_in_dim %7, dims = [0, 1] : (tensor<301x1xi32>) -> tensor<301x211xi32>
    %12 = stablehlo.add %5, %11 : tensor<301x211xi32>
    %c_1 = stablehlo.constant dense<0> : tensor<i32>
    %13 = stablehlo.reduce(%12 init: %c_1) applies stablehlo.add across dimensions = [0] : (tensor<301x211xi32>, tensor<i32>) -> tensor<211xi32>
    return %10, %13 : tensor<301x211xi32>, tensor<211xi32>
  }
}
