// Adds a scalar to every element, and returns the new values and their sum.
func.func @main(%x: tensor<1000xi32>, %increment: tensor<i32>) -> (tensor<1000xi32>, tensor<i32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %all = stablehlo.broadcast_in_dim %increment, dims = [] : (tensor<i32>) -> tensor<1000xi32>
  %y = stablehlo.add %x, %all : tensor<1000xi32>
  %sum = stablehlo.reduce(%y init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<1000xi32>, tensor<i32>) -> tensor<i32>
  return %y, %sum : tensor<1000xi32>, tensor<i32>
}
