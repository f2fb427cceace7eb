func.func @main(%x: tensor<5x7x9xf32>, %y: tensor<9x7xf32>, %at: tensor<5x3xi32>)
    -> (tensor<9x9xf32>, tensor<7x5xf32>, tensor<5x7x3xf32>, tensor<2x3x9x7xf32>, tensor<5x7x9xf32>, tensor<5x9x7xf32>) {
  %t = stablehlo.transpose %y, dims = [1, 0] : (tensor<9x7xf32>) -> tensor<7x9xf32>
  %0 = stablehlo.dot %y, %t : (tensor<9x7xf32>, tensor<7x9xf32>) -> tensor<9x9xf32>
  %1 = stablehlo.einsum %x, %y, config = "abc,cb->ba" : (tensor<5x7x9xf32>, tensor<9x7xf32>) -> tensor<7x5xf32>
  %2 = "stablehlo.torch_index_select"(%x, %at) <{dim = 2 : i64, batch_dims = 1 : i64}> : (tensor<5x7x9xf32>, tensor<5x3xi32>) -> tensor<5x7x3xf32>
  %3 = stablehlo.broadcast %y, sizes = [2, 3] : (tensor<9x7xf32>) -> tensor<2x3x9x7xf32>
  %4 = chlo.broadcast_subtract %x, %t : (tensor<5x7x9xf32>, tensor<7x9xf32>) -> tensor<5x7x9xf32>
  %w = stablehlo.slice %3 [0:2, 0:1, 0:9, 0:7] : (tensor<2x3x9x7xf32>) -> tensor<2x1x9x7xf32>
  %k = stablehlo.reshape %w : (tensor<2x1x9x7xf32>) -> tensor<2x9x7xf32>
  %5 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[2, 1]], reverse = [true]}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<5x7x9xf32>, tensor<2x9x7xf32>) -> tensor<5x9x7xf32>
  return %0, %1, %2, %3, %4, %5 : tensor<9x9xf32>, tensor<7x5xf32>, tensor<5x7x3xf32>, tensor<2x3x9x7xf32>, tensor<5x7x9xf32>, tensor<5x9x7xf32>
}
