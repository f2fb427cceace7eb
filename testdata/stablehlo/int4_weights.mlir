// 4-bit weights, widened before a product.
// run: '[1.0, 2.5, -4.0]' '[[1, -8], [7, 2], [-3, 0]]'
// out: [30.5 -3]
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<3xf32>, %arg1: tensor<3x2xi8>) -> (tensor<2xf32> {jax.result_info = "result"}) {
    %0 = stablehlo.convert %arg1 : (tensor<3x2xi8>) -> tensor<3x2xi4>
    %1 = stablehlo.convert %0 : (tensor<3x2xi4>) -> tensor<3x2xf32>
    %2 = stablehlo.dot_general %arg0, %1, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3xf32>, tensor<3x2xf32>) -> tensor<2xf32>
    return %2 : tensor<2xf32>
  }
}
