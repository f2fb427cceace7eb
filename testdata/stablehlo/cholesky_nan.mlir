// A NaN on the diagonal fails the whole factorization, whichever LAPACK is installed.
// run: NaN
// out: [NaN NaN]
// run: 4
// out: [0 1]
func.func @main(%x: tensor<f32>) -> tensor<2xf32> {
  %rows = stablehlo.iota dim = 0 : tensor<9x9xi32>
  %columns = stablehlo.iota dim = 1 : tensor<9x9xi32>
  %diagonal = stablehlo.compare EQ, %rows, %columns : (tensor<9x9xi32>, tensor<9x9xi32>) -> tensor<9x9xi1>
  %identity = stablehlo.convert %diagonal : (tensor<9x9xi1>) -> tensor<9x9xf32>
  %corner = stablehlo.reshape %x : (tensor<f32>) -> tensor<1x1xf32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %a = stablehlo.dynamic_update_slice %identity, %corner, %zero, %zero : (tensor<9x9xf32>, tensor<1x1xf32>, tensor<i32>, tensor<i32>) -> tensor<9x9xf32>
  %factor = stablehlo.cholesky %a, lower = true : tensor<9x9xf32>
  %row = stablehlo.slice %factor [1:2, 0:2] : (tensor<9x9xf32>) -> tensor<1x2xf32>
  %flat = stablehlo.reshape %row : (tensor<1x2xf32>) -> tensor<2xf32>
  return %flat : tensor<2xf32>
}
