// arith.constant beside StableHLO, as torch-mlir leaves it.
// run: '[1, 2, 3]' '[4, 5, 6]'
// out: [-11 -13 -15]
module {
  func.func @main(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
    %k = arith.constant dense<3> : tensor<1xi64>
    %f = stablehlo.convert %k : (tensor<1xi64>) -> tensor<1xf32>
    %s = stablehlo.reshape %f : (tensor<1xf32>) -> tensor<f32>
    %b = stablehlo.broadcast_in_dim %s, dims = [] : (tensor<f32>) -> tensor<3xf32>
    %m = stablehlo.multiply %y, %b : tensor<3xf32>
    %r = stablehlo.subtract %x, %m : tensor<3xf32>
    return %r : tensor<3xf32>
  }
}
