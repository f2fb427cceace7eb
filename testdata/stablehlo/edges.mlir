// Padding that takes off more than there is leaves no windows, and the sign of a complex zero is +0.
// run: '[[[1], [2], [3]]]' '[-0-0i, 3-4i]'
// out: [[]]
// out: [[]]
// out: [(0+0i) (0.6-0.8i)]
func.func @main(%x: tensor<1x3x1xf32>, %z: tensor<2xcomplex<f32>>) -> (tensor<1x0x1xf32>, tensor<1x0x1xf32>, tensor<2xcomplex<f32>>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %k = stablehlo.constant dense<1.0> : tensor<2x1x1xf32>
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[-3, -2]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x3x1xf32>, tensor<2x1x1xf32>) -> tensor<1x0x1xf32>
  %1 = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 1, 2, 1>, padding = dense<[[0, 0], [-3, -2], [0, 0]]> : tensor<3x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) : (tensor<1x3x1xf32>, tensor<f32>) -> tensor<1x0x1xf32>
  %2 = stablehlo.sign %z : tensor<2xcomplex<f32>>
  return %0, %1, %2 : tensor<1x0x1xf32>, tensor<1x0x1xf32>, tensor<2xcomplex<f32>>
}
