// Takes an amount from each element, and reverses them.
func.func @main(%from: tensor<999xi32>, %amount: tensor<i32>) -> tensor<999xi32> {
  %each = stablehlo.broadcast %amount, sizes = [999] : (tensor<i32>) -> tensor<999xi32>
  %turned = stablehlo.reverse %from, dims = [0] : tensor<999xi32>
  %0 = stablehlo.subtract %turned, %each : tensor<999xi32>
  return %0 : tensor<999xi32>
}
