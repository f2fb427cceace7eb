func.func @main(%x: tensor<3x45x90xf64>) -> (tensor<3x45x45xf64>, tensor<3x45x45xf64>) {
  %a = stablehlo.dot_general %x, %x, batching_dims = [0] x [0], contracting_dims = [2] x [2]
    : (tensor<3x45x90xf64>, tensor<3x45x90xf64>) -> tensor<3x45x45xf64>
  %l = stablehlo.cholesky %a, lower = true : tensor<3x45x45xf64>
  %u = stablehlo.cholesky %a : tensor<3x45x45xf64>
  %0 = "stablehlo.triangular_solve"(%u, %a) <{left_side = false, lower = false, unit_diagonal = false,
    transpose_a = #stablehlo<transpose TRANSPOSE>}> : (tensor<3x45x45xf64>, tensor<3x45x45xf64>) -> tensor<3x45x45xf64>
  return %l, %0 : tensor<3x45x45xf64>, tensor<3x45x45xf64>
}
