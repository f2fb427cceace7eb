// Donated arguments are overwritten in the pass that reads them.
// CHECK: fusion group kernels=1
// CHECK-NOT: copy of
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<50021xi32> {tf.aliasing_output = 0 : i32}, %arg1: tensor<50021xi32> {tf.aliasing_output = 1 : i32}, %arg2: tensor<50021xi32>) -> (tensor<50021xi32> {jax.result_info = "result[0]"}, tensor<50021xi32> {jax.result_info = "result[1]"}) {
    %0 = stablehlo.multiply %arg2, %arg0 : tensor<50021xi32>
    %1 = stablehlo.subtract %arg1, %0 : tensor<50021xi32>
    %2 = stablehlo.add %arg0, %arg2 : tensor<50021xi32>
    return %1, %2 : tensor<50021xi32>, tensor<50021xi32>
  }
}
