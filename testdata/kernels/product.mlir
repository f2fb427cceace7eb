// A product with an epilogue, cut into panels, with ragged edges everywhere.
// CHECK: fusion group kernels=2 tile(loop 1
// CHECK: unroll_and_jam(loop 0
// CHECK: packed
// CHECK: tile-local
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<29x450xi32>, %arg1: tensor<151x450xi32>, %arg2: tensor<151xi32>) -> (tensor<29x151xi32> {jax.result_info = "result[0]"}) {
    %0 = stablehlo.transpose %arg1, dims = [1, 0] : (tensor<151x450xi32>) -> tensor<450x151xi32>
    %1 = stablehlo.dot_general %arg0, %0, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<29x450xi32>, tensor<450x151xi32>) -> tensor<29x151xi32>
    %2 = stablehlo.broadcast_in_dim %arg2, dims = [1] : (tensor<151xi32>) -> tensor<1x151xi32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<1x151xi32>) -> tensor<29x151xi32>
    %4 = stablehlo.add %1, %3 : tensor<29x151xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %5 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<29x151xi32>
    %6 = stablehlo.maximum %4, %5 : tensor<29x151xi32>
    return %6 : tensor<29x151xi32>
  }
}
