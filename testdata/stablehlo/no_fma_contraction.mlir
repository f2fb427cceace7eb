// Each f32 product is rounded before the add, so opposite products cancel to 0; a contracted
// multiply-add leaves 1 or -1.
// run: '[4097, 4099, 5001, 3]' '[-4097, -4099, -5001, 2]' '[4097, 4101, 5003, 1.5]'
// out: [0 0 0 7.5]
module @jit_prog attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> (tensor<4xf32> {jax.result_info = "result[0]"}) {
    %0 = stablehlo.multiply %arg0, %arg2 : tensor<4xf32>
    %1 = stablehlo.multiply %arg1, %arg2 : tensor<4xf32>
    %2 = stablehlo.add %0, %1 : tensor<4xf32>
    return %2 : tensor<4xf32>
  }
}
