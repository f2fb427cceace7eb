// Narrow and quantized types round after each op, and are passed as their bits or stored integers.
// run: '[1.06, 500, -0.001, 17]' '[7, -8, 3, -1]' '[56, 127, 1, 192]'
// out: [1 NaN -0.001953125 16]
// out: [60 96 148 76]
// out: [-2 0 6 -2]
// out: [135 243]
// out: [1.5 NaN NaN 446]
// out: [5 127 3 37]
// out: [1 62 0 17]
// out: [[1 -4] [3 8]]
!f = tensor<4xf32>
!e = tensor<4xf8E4M3FN>
!q = tensor<4x!quant.uniform<i8:f32, 0.5:3>>
!axis = tensor<2x2x!quant.uniform<i4<-7:7>:f32:1, {1.0, 2.0:1}>>
func.func @main(%x: !f, %i: tensor<4xi4>, %bits: !e)
    -> (!f, tensor<4xf8E5M2>, tensor<4xi4>, tensor<2xui8>, !f, !q, !f, tensor<2x2xf32>) {
  %narrow = stablehlo.convert %x : (!f) -> !e
  %0 = stablehlo.convert %narrow : (!e) -> !f
  %1 = stablehlo.convert %x : (!f) -> tensor<4xf8E5M2>
  %2 = stablehlo.add %i, %i : tensor<4xi4>
  %pairs = stablehlo.reshape %i : (tensor<4xi4>) -> tensor<2x2xi4>
  %3 = stablehlo.bitcast_convert %pairs : (tensor<2x2xi4>) -> tensor<2xui8>
  %k = stablehlo.constant dense<[5.000000e-01, 0.0, 0x7F, 4.480000e+02]> : !e
  %wide_k = stablehlo.convert %k : (!e) -> !f
  %wide = stablehlo.convert %bits : (!e) -> !f
  %4 = stablehlo.add %wide, %wide_k : !f
  %5 = stablehlo.uniform_quantize %x : (!f) -> !q
  %6 = stablehlo.uniform_dequantize %5 : (!q) -> !f
  %w = stablehlo.constant() {value = dense<[[1, -1], [3, 5]]> : tensor<2x2xi4>} : () -> !axis
  %7 = stablehlo.uniform_dequantize %w : (!axis) -> tensor<2x2xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7 : !f, tensor<4xf8E5M2>, tensor<4xi4>, tensor<2xui8>, !f, !q, !f, tensor<2x2xf32>
}
