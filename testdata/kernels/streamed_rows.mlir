// A matrix that exceeds the cache is read in tiles of whole rows, and prefetched.
// CHECK: tile(loop 1
// CHECK: prefetched
module {
  func.func public @main(%arg0: tensor<260xi64>, %arg1: tensor<260x1030xi64>) -> (tensor<1030xi64>) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<260xi64>, tensor<260x1030xi64>) -> tensor<1030xi64>
    return %0 : tensor<1030xi64>
  }
}
