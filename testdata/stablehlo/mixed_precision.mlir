// Contractions of bfloat16 give float32 without rounding in between.
// run: '[[[256, 1, 1]]]'
// out: [[[65537 257]]]
// out: 65538
func.func @main(%x: tensor<1x1x3xbf16>) -> (tensor<1x1x2xf32>, tensor<f32>) {
  %w = stablehlo.slice %x [0:1, 0:1, 0:2] : (tensor<1x1x3xbf16>) -> tensor<1x1x2xbf16>
  %y = stablehlo.concatenate %x, %x, dim = 1 : (tensor<1x1x3xbf16>, tensor<1x1x3xbf16>) -> tensor<1x2x3xbf16>
  %zero = stablehlo.constant dense<0.0> : tensor<1x1x2xbf16>
  %k = stablehlo.concatenate %w, %zero, dim = 1 : (tensor<1x1x2xbf16>, tensor<1x1x2xbf16>) -> tensor<1x2x2xbf16>
  %c = stablehlo.convolution(%y, %k) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x2x3xbf16>, tensor<1x2x2xbf16>) -> tensor<1x1x2xf32>
  %d = stablehlo.dot_general %x, %x, contracting_dims = [0, 1, 2] x [0, 1, 2]
      : (tensor<1x1x3xbf16>, tensor<1x1x3xbf16>) -> tensor<f32>
  return %c, %d : tensor<1x1x2xf32>, tensor<f32>
}
