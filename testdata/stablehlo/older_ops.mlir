// Ops that JAX does not print.
// run: '[[1, 3], [3, 11]]' '[1, 0]'
// out: [[-1 -1] [1 1]]
// out: [[-1 -1] [1 1]]
// out: [[0 0] [0 0]]
// out: [12 44]
// out: [[3 1] [11 3]]
// out: [[1 9] [9 121]]
// out: [[-1 -4] [1 4]]
// out: [[2 0] [1.5 2]]
func.func @main(%x: tensor<2x2xf32>, %i: tensor<2xi32>) -> (tensor<2x2xf32>, tensor<2x2xf32>,
    tensor<2x2xf32>, tensor<2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) {
  %one = stablehlo.constant dense<1.0> : tensor<2xf32>
  %zero = "chlo.constant_like"(%one) <{value = 0.0 : f32}> : (tensor<2xf32>) -> tensor<2xf32>
  %y, %mean, %var = "stablehlo.batch_norm_training"(%x, %one, %zero) <{epsilon = 0.0 : f32, feature_index = 1 : i64}>
    : (tensor<2x2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>, tensor<2xf32>)
  %z = "stablehlo.batch_norm_inference"(%x, %one, %zero, %mean, %var) <{epsilon = 0.0 : f32, feature_index = 1 : i64}>
    : (tensor<2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %g:3 = "stablehlo.batch_norm_grad"(%x, %one, %mean, %var, %x) <{epsilon = 0.0 : f32, feature_index = 1 : i64}>
    : (tensor<2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>, tensor<2xf32>)
  %row = stablehlo.slice %x [0:1, 0:2] : (tensor<2x2xf32>) -> tensor<1x2xf32>
  %0 = stablehlo.einsum %x, %row, config = "ab,cb->a" : (tensor<2x2xf32>, tensor<1x2xf32>) -> tensor<2xf32>
  %sums = stablehlo.add %0, %g#1 : tensor<2xf32>
  %1 = "stablehlo.torch_index_select"(%x, %i) <{dim = 1 : i64, batch_dims = 0 : i64}> : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  %2 = "stablehlo.map"(%x) <{dimensions = array<i64: 0, 1>}> ({
  ^bb0(%a: tensor<f32>):
    %b = stablehlo.multiply %a, %a : tensor<f32>
    stablehlo.return %b : tensor<f32>
  }) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %3 = chlo.broadcast_subtract %x, %mean : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %shift = stablehlo.constant dense<[[3.0, 0.0], [0.0, -4.75]]> : tensor<2x2xf32>
  %definite = stablehlo.add %x, %shift : tensor<2x2xf32>
  %4 = stablehlo.cholesky %definite, lower = true : tensor<2x2xf32>
  return %y, %z, %g#0, %sums, %1, %2, %3, %4 : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>,
    tensor<2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
}
