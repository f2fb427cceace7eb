// A reshape after a transpose gets a loop for each factor, and so keeps its vectors.
// CHECK: kernel loops=[3, 19, 2, 21, 2]
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<12x19x21xi32>) -> (tensor<3x38x42xi32> {jax.result_info = "result"}) {
    %0 = stablehlo.reshape %arg0 : (tensor<12x19x21xi32>) -> tensor<3x2x2x19x21xi32>
    %1 = stablehlo.transpose %0, dims = [0, 3, 1, 4, 2] : (tensor<3x2x2x19x21xi32>) -> tensor<3x19x2x21x2xi32>
    %2 = stablehlo.reshape %1 : (tensor<3x19x2x21x2xi32>) -> tensor<3x38x42xi32>
    return %2 : tensor<3x38x42xi32>
  }
}
