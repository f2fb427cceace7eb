// Running totals, across lanes and down columns.
// CHECK: scans
// CHECK: scans
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<211x203xi32>) -> (tensor<211x203xi32> {jax.result_info = "result[0]"}, tensor<211x203xi32> {jax.result_info = "result[1]"}) {
    %0 = call @cumsum(%arg0) : (tensor<211x203xi32>) -> tensor<211x203xi32>
    %1 = call @cummax(%arg0) : (tensor<211x203xi32>) -> tensor<211x203xi32>
    return %0, %1 : tensor<211x203xi32>, tensor<211x203xi32>
  }
  func.func private @cumsum(%arg0: tensor<211x203xi32>) -> tensor<211x203xi32> {
    %0 = call @cumsum_0(%arg0) : (tensor<211x203xi32>) -> tensor<211x203xi32>
    return %0 : tensor<211x203xi32>
  }
  func.func private @cumsum_0(%arg0: tensor<211x203xi32>) -> tensor<211x203xi32> {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<i32>
    %1 = "stablehlo.reduce_window"(%arg0, %0) <{base_dilations = array<i64: 1, 1>, padding = dense<[[0, 0], [202, 0]]> : tensor<2x2xi64>, window_dilations = array<i64: 1, 1>, window_dimensions = array<i64: 1, 203>, window_strides = array<i64: 1, 1>}> ({
    ^bb0(%arg1: tensor<i32>, %arg2: tensor<i32>):
      %2 = stablehlo.add %arg1, %arg2 : tensor<i32>
      stablehlo.return %2 : tensor<i32>
    }) : (tensor<211x203xi32>, tensor<i32>) -> tensor<211x203xi32>
    return %1 : tensor<211x203xi32>
  }
  func.func private @cummax(%arg0: tensor<211x203xi32>) -> tensor<211x203xi32> {
    %c = stablehlo.constant dense<-2147483648> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<i32>
    %1 = "stablehlo.reduce_window"(%arg0, %0) <{base_dilations = array<i64: 1, 1>, padding = dense<[[0, 210], [0, 0]]> : tensor<2x2xi64>, window_dilations = array<i64: 1, 1>, window_dimensions = array<i64: 211, 1>, window_strides = array<i64: 1, 1>}> ({
    ^bb0(%arg1: tensor<i32>, %arg2: tensor<i32>):
      %2 = stablehlo.maximum %arg1, %arg2 : tensor<i32>
      stablehlo.return %2 : tensor<i32>
    }) : (tensor<211x203xi32>, tensor<i32>) -> tensor<211x203xi32>
    return %1 : tensor<211x203xi32>
  }
}
