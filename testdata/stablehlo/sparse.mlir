// Compressed rows times a matrix and a vector. Rows 0 and 2 are empty, and the last element is spare.
// run: '[2, 3, 4, NaN]' '[0, 0, 2, 2, 3]' '[0, 2, 1, 3]' '[[1, 10], [2, 20], [3, 30]]' '[1, 2, 3]'
// out: [[0 0] [11 110] [0 0] [8 80]]
// out: [0 11 0 8]
func.func @main(%data: tensor<4xf32>, %starts: tensor<5xi32>, %columns: tensor<4xi32>, %m: tensor<3x2xf32>, %v: tensor<3xf32>) -> (tensor<4x2xf32>, tensor<4xf32>) {
  %0 = stablehlo.custom_call @cpu_csr_sparse_dense_ffi(%data, %starts, %columns, %m) : (tensor<4xf32>, tensor<5xi32>, tensor<4xi32>, tensor<3x2xf32>) -> tensor<4x2xf32>
  %1 = stablehlo.custom_call @cpu_csr_sparse_dense_ffi(%data, %starts, %columns, %v) : (tensor<4xf32>, tensor<5xi32>, tensor<4xi32>, tensor<3xf32>) -> tensor<4xf32>
  return %0, %1 : tensor<4x2xf32>, tensor<4xf32>
}
