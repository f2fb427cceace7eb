// Dilated inputs, with filters longer and shorter than the dilation and with negative padding. XLA gave
// the first answer. An infinite input reaches only the outputs whose windows hold it.
// run: '[[[[1,2,3],[4,5,6]]]]' '[[[[1,10],[100,1000],[-1,-10]]]]'
// out: [-10 -1 0 -20 -2 0 -30 -3 0 1000 100 0 2000 200 0 3000 300 0 -30 -3 0 -30 -3 0 -30 -3 0 4000 400 0 5000 500 0 6000 600 0 -4 -50 -5 400 5000 500 4 50 5 0 0 0]
// run: '[[[[1,2,3],[Inf,5,6]]]]' '[[[[1,10],[100,1000],[-1,-10]]]]'
// out: [-10 -1 0 -20 -2 0 -30 -3 0 1000 100 0 2000 200 0 3000 300 0 -Inf -Inf 0 -30 -3 0 -30 -3 0 +Inf +Inf 0 5000 500 0 6000 600 0 -Inf -50 -5 +Inf 5000 500 +Inf 50 5 0 0 0]
func.func @main(%x: tensor<1x1x2x3xf32>, %w: tensor<1x1x3x2xf32>) -> tensor<48xf32> {
  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], window = {pad = [[2, 1], [1, 2]], lhs_dilate = [2, 3]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x1x2x3xf32>, tensor<1x1x3x2xf32>) -> tensor<1x1x4x9xf32>
  %1 = stablehlo.reshape %0 : (tensor<1x1x4x9xf32>) -> tensor<36xf32>
  %2 = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], window = {pad = [[-1, 3], [0, -1]], lhs_dilate = [3, 2]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x1x2x3xf32>, tensor<1x1x3x2xf32>) -> tensor<1x1x4x3xf32>
  %3 = stablehlo.reshape %2 : (tensor<1x1x4x3xf32>) -> tensor<12xf32>
  %4 = stablehlo.concatenate %1, %3, dim = 0 : (tensor<36xf32>, tensor<12xf32>) -> tensor<48xf32>
  return %4 : tensor<48xf32>
}
