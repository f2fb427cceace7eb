// A 64-bit integer is rounded to bfloat16 once: beside a tie, its lowest bit decides.
// run: '[1157425104234217472, 1157425104234217473, 1166432303488958463, -1157425104234217473]' '[9259400833873739777, 9331458427911667711]'
// out: [1152921504606846976 1161928703861587968 1161928703861587968 -1161928703861587968]
// out: [9295429630892703744 9295429630892703744]
func.func @main(%a: tensor<4xi64>, %b: tensor<2xui64>) -> (tensor<4xi64>, tensor<2xui64>) {
  %0 = stablehlo.convert %a : (tensor<4xi64>) -> tensor<4xbf16>
  %1 = stablehlo.convert %0 : (tensor<4xbf16>) -> tensor<4xi64>
  %2 = stablehlo.convert %b : (tensor<2xui64>) -> tensor<2xbf16>
  %3 = stablehlo.convert %2 : (tensor<2xbf16>) -> tensor<2xui64>
  return %1, %3 : tensor<4xi64>, tensor<2xui64>
}
