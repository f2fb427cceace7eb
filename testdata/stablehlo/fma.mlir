// run: '[3.0000002, 2]' '[3.0000002, 5]' '[-9.000001, 1]' '[1.001, 2]'
// out: [4.768372e-07 11]
// out: [0.0009775 2]
// Rounding the products first would give 9.536743e-07 and 0.000977.
func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>, %h: tensor<2xf16>)
    -> (tensor<2xf32>, tensor<2xf16>) {
  %0 = stablehlo.fma %a, %b, %c : tensor<2xf32>
  %minus = stablehlo.negate %h : tensor<2xf16>
  %1 = stablehlo.fma %h, %h, %minus : tensor<2xf16>
  return %0, %1 : tensor<2xf32>, tensor<2xf16>
}
