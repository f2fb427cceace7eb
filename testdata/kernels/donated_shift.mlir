// A result that reads its donated argument elsewhere waits in the workspace.
// CHECK: copy of
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<1001xi32> {tf.aliasing_output = 0 : i32}, %arg1: tensor<1001xi32> {tf.aliasing_output = 1 : i32}) -> (tensor<1001xi32> {jax.result_info = "result[0]"}, tensor<1001xi32> {jax.result_info = "result[1]"}) {
    %0 = call @_roll_static(%arg0) : (tensor<1001xi32>) -> tensor<1001xi32>
    %1 = stablehlo.add %0, %arg1 : tensor<1001xi32>
    return %1, %arg0 : tensor<1001xi32>, tensor<1001xi32>
  }
  func.func private @_roll_static(%arg0: tensor<1001xi32>) -> tensor<1001xi32> {
    %0 = stablehlo.slice %arg0 [1000:1001] : (tensor<1001xi32>) -> tensor<1xi32>
    %1 = stablehlo.slice %arg0 [0:1000] : (tensor<1001xi32>) -> tensor<1000xi32>
    %2 = stablehlo.concatenate %0, %1, dim = 0 : (tensor<1xi32>, tensor<1000xi32>) -> tensor<1001xi32>
    return %2 : tensor<1001xi32>
  }
}
