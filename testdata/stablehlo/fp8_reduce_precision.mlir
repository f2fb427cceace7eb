// reduce_precision to a narrow type's own format, as jax.checkpoint emits it, changes nothing.
// run: '[448, 0.001953125, -3.25]'
// out: [448 0.001953125 -3.25]
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = stablehlo.convert %x : (tensor<3xf32>) -> tensor<3xf8E4M3FN>
  %1 = stablehlo.reduce_precision %0, format = e4m3 : tensor<3xf8E4M3FN>
  %2 = stablehlo.convert %1 : (tensor<3xf8E4M3FN>) -> tensor<3xf32>
  return %2 : tensor<3xf32>
}
