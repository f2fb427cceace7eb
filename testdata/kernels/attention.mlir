// Two products and what lies between them share tiles of rows.
// CHECK: tile(loop 0
// CHECK: (Dot), tile-local
module @jit_att attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<9x41x12xi32>, %arg1: tensor<9x53x12xi32>, %arg2: tensor<9x53x20xi32>) -> (tensor<9x41x20xi32> {jax.result_info = "result[0]"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, batching_dims = [0] x [0], contracting_dims = [2] x [2], precision = [DEFAULT, DEFAULT] : (tensor<9x41x12xi32>, tensor<9x53x12xi32>) -> tensor<9x41x53xi32>
    %c = stablehlo.constant dense<-2147483648> : tensor<i32>
    %1 = stablehlo.reduce(%0 init: %c) applies stablehlo.maximum across dimensions = [2] : (tensor<9x41x53xi32>, tensor<i32>) -> tensor<9x41xi32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<9x41xi32>) -> tensor<9x41x1xi32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1, 2] : (tensor<9x41x1xi32>) -> tensor<9x41x53xi32>
    %4 = stablehlo.subtract %0, %3 : tensor<9x41x53xi32>
    %5 = stablehlo.dot_general %4, %arg2, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [DEFAULT, DEFAULT] : (tensor<9x41x53xi32>, tensor<9x53x20xi32>) -> tensor<9x41x20xi32>
    return %5 : tensor<9x41x20xi32>
  }
}
