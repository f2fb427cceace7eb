// A product of few results and a long sum is split along the sum.
// CHECK: tile(loop 2
// CHECK: reduces to a temporary
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<9001x7xi32>, %arg1: tensor<9001x19xi32>) -> (tensor<7x19xi32> {jax.result_info = "result[0]"}) {
    %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<9001x7xi32>) -> tensor<7x9001xi32>
    %1 = stablehlo.dot_general %0, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<7x9001xi32>, tensor<9001x19xi32>) -> tensor<7x19xi32>
    return %1 : tensor<7x19xi32>
  }
}
