// Convolutions, pooling and its gradient. XLA gave the answers; floats are in units of 0.0001.
// run: '[[[-1.03,-0.97,-1.71,-0.97,1.05],[0.79,-1.49,-0.5,-0.32,0.66]],[[-0.18,0.35,1.36,0.91,-0.54],[-0.21,-0.53,-1.56,-1.19,-0.86]]]' '[[[-0.74,-0.75],[0.31,1.89]],[[1.1,1.16],[1.04,0.39]]]'
// out: [22656 -20886 3375 1227 4599 0 -8867 -17063 -21786 -12500 14754 0 -2619 -12642 -39684 -29316 -12204 0 -2907 1993 9692 5915 -9618 0 14897 20003 19929 -697 -8594 -22190 -9212 4136 -1293 -12790 -16889 -2684 -8458 -23926 -30964 -23066 13446 3786 15703 5528 4253 -10882 0 -38800 0 0 21000 15800 0 0 -6400 13200 0 7000 27200 18200 0 -4200 -10600 0 0 -17200 14240 13341 12289 11746 10500 17398 12507 11840 9787 6600]
module @jit_g {
  func.func public @main(%arg0: tensor<2x2x5xf64>, %arg1: tensor<2x2x2xf64>) -> (tensor<76xi64>) {
    %0 = stablehlo.convolution(%arg0, %arg1) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {stride = [2], pad = [[1, 2]], lhs_dilate = [2], rhs_dilate = [1], reverse = [false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x2x5xf64>, tensor<2x2x2xf64>) -> tensor<2x2x6xf64>
    %1 = stablehlo.slice %arg1 [0:2, 0:1, 0:2] : (tensor<2x2x2xf64>) -> tensor<2x1x2xf64>
    %2 = stablehlo.convolution(%arg0, %1) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {stride = [1], pad = [[0, 0]], lhs_dilate = [1], rhs_dilate = [1], reverse = [false]} {batch_group_count = 1 : i64, feature_group_count = 2 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x2x5xf64>, tensor<2x1x2xf64>) -> tensor<2x2x4xf64>
    %3 = stablehlo.convolution(%arg0, %arg1) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {stride = [1], pad = [[0, 0]], lhs_dilate = [1], rhs_dilate = [2], reverse = [false]} {batch_group_count = 2 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x2x5xf64>, tensor<2x2x2xf64>) -> tensor<1x2x3xf64>
    %cst = stablehlo.constant dense<0xFFF0000000000000> : tensor<f64>
    %4 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f64>) -> tensor<f64>
    %5 = "stablehlo.reduce_window"(%arg0, %4) <{base_dilations = array<i64: 1, 1, 1>, padding = dense<[[0, 0], [0, 0], [1, 1]]> : tensor<3x2xi64>, window_dilations = array<i64: 1, 1, 1>, window_dimensions = array<i64: 1, 1, 3>, window_strides = array<i64: 1, 1, 2>}> ({
    ^bb0(%arg2: tensor<f64>, %arg3: tensor<f64>):
      %26 = stablehlo.maximum %arg2, %arg3 : tensor<f64>
      stablehlo.return %26 : tensor<f64>
    }) : (tensor<2x2x5xf64>, tensor<f64>) -> tensor<2x2x3xf64>
    %cst_0 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %6 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f64>) -> tensor<2x2x3xf64>
    %7 = stablehlo.multiply %6, %5 : tensor<2x2x3xf64>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f64>
    %8 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f64>) -> tensor<2x2x3xf64>
    %9 = stablehlo.multiply %8, %7 : tensor<2x2x3xf64>
    %cst_2 = stablehlo.constant dense<0xFFF0000000000000> : tensor<f64>
    %10 = stablehlo.pad %arg0, %cst_2, low = [0, 0, 1], high = [0, 0, 1], interior = [0, 0, 0] : (tensor<2x2x5xf64>, tensor<f64>) -> tensor<2x2x7xf64>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %11 = "stablehlo.select_and_scatter"(%10, %9, %cst_3) <{padding = dense<0> : tensor<3x2xi64>, window_dimensions = array<i64: 1, 1, 3>, window_strides = array<i64: 1, 1, 2>}> ({
    ^bb0(%arg2: tensor<f64>, %arg3: tensor<f64>):
      %26 = stablehlo.compare GE, %arg2, %arg3, FLOAT : (tensor<f64>, tensor<f64>) -> tensor<i1>
      stablehlo.return %26 : tensor<i1>
    }, {
    ^bb0(%arg2: tensor<f64>, %arg3: tensor<f64>):
      %26 = stablehlo.add %arg2, %arg3 : tensor<f64>
      stablehlo.return %26 : tensor<f64>
    }) : (tensor<2x2x7xf64>, tensor<2x2x3xf64>, tensor<f64>) -> tensor<2x2x7xf64>
    %12 = stablehlo.slice %11 [0:2, 0:2, 1:6] : (tensor<2x2x7xf64>) -> tensor<2x2x5xf64>
    %13 = stablehlo.slice %arg0 [0:1, 0:2, 0:5] : (tensor<2x2x5xf64>) -> tensor<1x2x5xf64>
    %14 = stablehlo.reshape %13 : (tensor<1x2x5xf64>) -> tensor<2x5xf64>
    %15 = call @cumlogsumexp(%14) : (tensor<2x5xf64>) -> tensor<2x5xf64>
    %16 = stablehlo.reshape %0 : (tensor<2x2x6xf64>) -> tensor<24xf64>
    %17 = stablehlo.reshape %2 : (tensor<2x2x4xf64>) -> tensor<16xf64>
    %18 = stablehlo.reshape %3 : (tensor<1x2x3xf64>) -> tensor<6xf64>
    %19 = stablehlo.reshape %12 : (tensor<2x2x5xf64>) -> tensor<20xf64>
    %20 = stablehlo.reshape %15 : (tensor<2x5xf64>) -> tensor<10xf64>
    %21 = stablehlo.concatenate %16, %17, %18, %19, %20, dim = 0 : (tensor<24xf64>, tensor<16xf64>, tensor<6xf64>, tensor<20xf64>, tensor<10xf64>) -> tensor<76xf64>
    %cst_4 = stablehlo.constant dense<1.000000e+04> : tensor<f64>
    %22 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f64>) -> tensor<76xf64>
    %23 = stablehlo.multiply %21, %22 : tensor<76xf64>
    %24 = stablehlo.round_nearest_even %23 : tensor<76xf64>
    %25 = stablehlo.convert %24 : (tensor<76xf64>) -> tensor<76xi64>
    return %25 : tensor<76xi64>
  }
  func.func private @cumlogsumexp(%arg0: tensor<2x5xf64>) -> tensor<2x5xf64> {
    %cst = stablehlo.constant dense<0xFFF0000000000000> : tensor<f64>
    %0 = "stablehlo.reduce_window"(%arg0, %cst) <{base_dilations = array<i64: 1, 1>, padding = dense<[[0, 0], [0, 4]]> : tensor<2x2xi64>, window_dilations = array<i64: 1, 1>, window_dimensions = array<i64: 1, 5>, window_strides = array<i64: 1, 1>}> ({
    ^bb0(%arg1: tensor<f64>, %arg2: tensor<f64>):
      %1 = stablehlo.maximum %arg1, %arg2 : tensor<f64>
      %2 = stablehlo.subtract %arg1, %arg2 : tensor<f64>
      %3 = stablehlo.compare NE, %2, %2, FLOAT : (tensor<f64>, tensor<f64>) -> tensor<i1>
      %4 = stablehlo.add %arg1, %arg2 : tensor<f64>
      %5 = stablehlo.abs %2 : tensor<f64>
      %6 = stablehlo.negate %5 : tensor<f64>
      %7 = stablehlo.exponential %6 : tensor<f64>
      %8 = stablehlo.log_plus_one %7 : tensor<f64>
      %9 = stablehlo.add %1, %8 : tensor<f64>
      %10 = stablehlo.select %3, %4, %9 : tensor<i1>, tensor<f64>
      stablehlo.return %10 : tensor<f64>
    }) : (tensor<2x5xf64>, tensor<f64>) -> tensor<2x5xf64>
    return %0 : tensor<2x5xf64>
  }
}
