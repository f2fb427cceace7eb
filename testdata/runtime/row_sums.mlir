// Needs a workspace and several threads: the row sums are stored, and read by a second pass.
func.func @main(%x: tensor<512x512xi32>) -> tensor<512x512xi32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<512x512xi32>, tensor<i32>) -> tensor<512xi32>
  %columns = stablehlo.broadcast_in_dim %sums, dims = [1] : (tensor<512xi32>) -> tensor<512x512xi32>
  %y = stablehlo.add %x, %columns : tensor<512x512xi32>
  return %y : tensor<512x512xi32>
}
