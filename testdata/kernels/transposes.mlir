// A transpose goes through dense tiles, and a short last dimension is zipped.
// CHECK: packed
// CHECK: , 3)
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<301x263xi32>, %arg1: tensor<37x29xi16>) -> (tensor<263x301xi32> {jax.result_info = "result[0]"}, tensor<37x29x3xi16> {jax.result_info = "result[1]"}) {
    %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<301x263xi32>) -> tensor<263x301xi32>
    %c = stablehlo.constant dense<1> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<263x301xi32>
    %2 = stablehlo.add %0, %1 : tensor<263x301xi32>
    %3 = stablehlo.negate %arg1 : tensor<37x29xi16>
    %4 = stablehlo.multiply %arg1, %arg1 : tensor<37x29xi16>
    %5 = stablehlo.broadcast_in_dim %arg1, dims = [0, 1] : (tensor<37x29xi16>) -> tensor<37x29x1xi16>
    %6 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<37x29xi16>) -> tensor<37x29x1xi16>
    %7 = stablehlo.broadcast_in_dim %4, dims = [0, 1] : (tensor<37x29xi16>) -> tensor<37x29x1xi16>
    %8 = stablehlo.concatenate %5, %6, %7, dim = 2 : (tensor<37x29x1xi16>, tensor<37x29x1xi16>, tensor<37x29x1xi16>) -> tensor<37x29x3xi16>
    return %2, %8 : tensor<263x301xi32>, tensor<37x29x3xi16>
  }
}
