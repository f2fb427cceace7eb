// Each item turns a block in its registers; the last blocks are ragged.
// CHECK: unroll_and_jam(loop 0, 8)
module {
  func.func public @main(%arg0: tensor<52x70xi32>) -> (tensor<70x52xi32>) {
    %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<52x70xi32>) -> tensor<70x52xi32>
    %c = stablehlo.constant dense<1> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<70x52xi32>
    %2 = stablehlo.add %0, %1 : tensor<70x52xi32>
    return %2 : tensor<70x52xi32>
  }
}
