// GCC 12 can repeat the ones to the end of a vector when it copies this constant.
// run:
// out: [1 1 1 1 1 1 1 1 1 1 1 1 1 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0]
func.func @main() -> tensor<35xi32> {
  %ones = stablehlo.constant dense<1> : tensor<14xi32>
  %zeros = stablehlo.constant dense<0> : tensor<21xi32>
  %0 = stablehlo.concatenate %ones, %zeros, dim = 0 : (tensor<14xi32>, tensor<21xi32>) -> tensor<35xi32>
  return %0 : tensor<35xi32>
}
