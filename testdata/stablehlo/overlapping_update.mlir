// An update that is a shifted slice of its own operand must read the old values, even when fused
// or done in place.
// run: '[[1, 2], [3, 4], [5, 6], [7, 8], [9, 10]]'
// out: [[[2 4] [2 4] [6 8] [10 12] [14 16]]]
module @jit_prog attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<5x2xi32>) -> (tensor<1x5x2xi32> {jax.result_info = "result[0]"}) {
    %c = stablehlo.constant dense<2> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<5x2xi32>
    %1 = stablehlo.multiply %arg0, %0 : tensor<5x2xi32>
    %2 = stablehlo.slice %1 [0:4, 0:2] : (tensor<5x2xi32>) -> tensor<4x2xi32>
    %c_0 = stablehlo.constant dense<1> : tensor<i32>
    %c_1 = stablehlo.constant dense<0> : tensor<i32>
    %3 = stablehlo.dynamic_update_slice %1, %2, %c_0, %c_1 : (tensor<5x2xi32>, tensor<4x2xi32>, tensor<i32>, tensor<i32>) -> tensor<5x2xi32>
    %4 = stablehlo.reshape %3 : (tensor<5x2xi32>) -> tensor<1x5x2xi32>
    return %4 : tensor<1x5x2xi32>
  }
}
