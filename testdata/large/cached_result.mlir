// A result of 9 MB from small inputs fits in the cache, and is written to it.
// CHECK: (Add); not inlined: it is returned
// CHECK-NOT: past the cache
module {
  func.func public @main(%arg0: tensor<2200xi32>, %arg1: tensor<1024xi32>) -> (tensor<2200x1024xi32>) {
    %0 = stablehlo.broadcast_in_dim %arg0, dims = [0] : (tensor<2200xi32>) -> tensor<2200x1xi32>
    %1 = stablehlo.broadcast_in_dim %arg1, dims = [1] : (tensor<1024xi32>) -> tensor<1x1024xi32>
    %2 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<2200x1xi32>) -> tensor<2200x1024xi32>
    %3 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<1x1024xi32>) -> tensor<2200x1024xi32>
    %4 = stablehlo.multiply %2, %3 : tensor<2200x1024xi32>
    %c = stablehlo.constant dense<1> : tensor<i32>
    %5 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<2200x1024xi32>
    %6 = stablehlo.add %4, %5 : tensor<2200x1024xi32>
    return %6 : tensor<2200x1024xi32>
  }
}
