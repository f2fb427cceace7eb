// Ragged tiles of a product whose sum is cut, and a convolution.
// CHECK: GEMM tiles=
// CHECK: split_reduction=
module {
  func.func public @main(%arg0: tensor<70x515xi32>, %arg1: tensor<33x515xi32>, %arg2: tensor<2x9x9x3xi32>, %arg3: tensor<3x3x3x20xi32>) -> (tensor<70x33xi32>, tensor<2x7x7x20xi32>) {
    %0 = stablehlo.transpose %arg1, dims = [1, 0] : (tensor<33x515xi32>) -> tensor<515x33xi32>
    %1 = stablehlo.dot_general %arg0, %0, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<70x515xi32>, tensor<515x33xi32>) -> tensor<70x33xi32>
    %2 = stablehlo.convolution(%arg2, %arg3) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [1, 1], pad = [[0, 0], [0, 0]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x9x9x3xi32>, tensor<3x3x3x20xi32>) -> tensor<2x7x7x20xi32>
    return %1, %2 : tensor<70x33xi32>, tensor<2x7x7x20xi32>
  }
}
