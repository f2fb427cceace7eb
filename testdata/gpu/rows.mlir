// A row stays with its team, and the last group has teams to spare.
// CHECK: tiles=301 threads_per_tile=64
// CHECK: tile-local
module {
  func.func public @main(%arg0: tensor<301x1000xi32>) -> (tensor<301x1000xi32>, tensor<301xi32>) {
    %c = stablehlo.constant dense<-2147483648> : tensor<i32>
    %0 = stablehlo.reduce(%arg0 init: %c) applies stablehlo.maximum across dimensions = [1] : (tensor<301x1000xi32>, tensor<i32>) -> tensor<301xi32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0] : (tensor<301xi32>) -> tensor<301x1xi32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<301x1xi32>) -> tensor<301x1000xi32>
    %3 = stablehlo.subtract %arg0, %2 : tensor<301x1000xi32>
    %c_0 = stablehlo.constant dense<0> : tensor<i32>
    %4 = stablehlo.reduce(%3 init: %c_0) applies stablehlo.add across dimensions = [1] : (tensor<301x1000xi32>, tensor<i32>) -> tensor<301xi32>
    %5 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<301x1xi32>) -> tensor<301x1000xi32>
    %6 = stablehlo.subtract %arg0, %5 : tensor<301x1000xi32>
    %7 = stablehlo.broadcast_in_dim %4, dims = [0] : (tensor<301xi32>) -> tensor<301x1xi32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1] : (tensor<301x1xi32>) -> tensor<301x1000xi32>
    %9 = stablehlo.multiply %6, %8 : tensor<301x1000xi32>
    return %9, %4 : tensor<301x1000xi32>, tensor<301xi32>
  }
}
