// A long scan is cut into chunks, twice.
// CHECK: reduce 32
module {
  func.func public @main(%arg0: tensor<3001xi32>) -> (tensor<3001xi32>) {
    %0 = call @cumsum(%arg0) : (tensor<3001xi32>) -> tensor<3001xi32>
    return %0 : tensor<3001xi32>
  }
  func.func private @cumsum(%arg0: tensor<3001xi32>) -> tensor<3001xi32> {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<i32>
    %1 = "stablehlo.reduce_window"(%arg0, %0) <{base_dilations = array<i64: 1>, padding = dense<[[3000, 0]]> : tensor<1x2xi64>, window_dilations = array<i64: 1>, window_dimensions = array<i64: 3001>, window_strides = array<i64: 1>}> ({
    ^bb0(%arg1: tensor<i32>, %arg2: tensor<i32>):
      %2 = stablehlo.add %arg1, %arg2 : tensor<i32>
      stablehlo.return %2 : tensor<i32>
    }) : (tensor<3001xi32>, tensor<i32>) -> tensor<3001xi32>
    return %1 : tensor<3001xi32>
  }
}
