// A long sum down the rows of both operands is taken in chunks, with both copied first.
// CHECK: split(loop
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<1031x256xi32>, %arg1: tensor<1031x67xi32>) -> (tensor<52x23xi32> {jax.result_info = "result"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<1031x256xi32>, tensor<1031x67xi32>) -> tensor<256x67xi32>
    %1 = stablehlo.slice %0 [0:256:5, 0:67:3] : (tensor<256x67xi32>) -> tensor<52x23xi32>
    %c = stablehlo.constant dense<1> : tensor<i32>
    %2 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<52x23xi32>
    %3 = stablehlo.add %1, %2 : tensor<52x23xi32>
    return %3 : tensor<52x23xi32>
  }
}
