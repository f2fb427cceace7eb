// Only the chunks with the largest maxima are sorted.
// CHECK: reduce 8
module {
  func.func public @main(%arg0: tensor<5x1001xf32>) -> (tensor<5x3xf32>, tensor<5x3xi32>) {
    %values, %indices = chlo.top_k(%arg0, k = 3) : tensor<5x1001xf32> -> (tensor<5x3xf32>, tensor<5x3xi32>)
    return %values, %indices : tensor<5x3xf32>, tensor<5x3xi32>
  }
}
