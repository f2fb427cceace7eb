func.func @main(%x: tensor<256x64xf32>, %w: tensor<64x128xf32>) -> tensor<128x256xf32> {
  %product = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<256x64xf32>, tensor<64x128xf32>) -> tensor<256x128xf32>
  %turned = stablehlo.transpose %product, dims = [1, 0] : (tensor<256x128xf32>) -> tensor<128x256xf32>
  %reversed = stablehlo.reverse %turned, dims = [0, 1] : tensor<128x256xf32>
  %sum = stablehlo.add %turned, %reversed : tensor<128x256xf32>
  return %sum : tensor<128x256xf32>
}
