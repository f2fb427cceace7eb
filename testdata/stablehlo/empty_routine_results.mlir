// A 1-by-1 tridiagonal form has no off-diagonal, so LAPACK's routine gets empty arrays.
// run: '[[3]]'
// out: [3]
func.func @main(%a: tensor<1x1xf32>) -> tensor<1xf32> {
  %0:5 = stablehlo.custom_call @lapack_ssytrd_ffi(%a) {mhlo.backend_config = {uplo = 76 : ui8}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>]} : (tensor<1x1xf32>) -> (tensor<1x1xf32>, tensor<1xf32>, tensor<0xf32>, tensor<0xf32>, tensor<i32>)
  return %0#1 : tensor<1xf32>
}
