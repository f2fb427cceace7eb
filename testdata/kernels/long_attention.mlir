// Grouped causal attention on whole numbers, whose scores are never stored whole.
// CHECK: fusion group kernels=4
// CHECK: (Dot), tile-local
module {
  func.func public @main(%arg0: tensor<100x2x2x40xi8>, %arg1: tensor<1700x2x40xi8>, %arg2: tensor<1700x2x40xi8>) -> (tensor<100x2x2x40xf32>) {
    %0 = stablehlo.convert %arg0 : (tensor<100x2x2x40xi8>) -> tensor<100x2x2x40xf32>
    %cst = stablehlo.constant dense<3.200000e+01> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<100x2x2x40xf32>
    %2 = stablehlo.divide %0, %1 : tensor<100x2x2x40xf32>
    %3 = stablehlo.floor %2 : tensor<100x2x2x40xf32>
    %4 = stablehlo.convert %arg1 : (tensor<1700x2x40xi8>) -> tensor<1700x2x40xf32>
    %cst_0 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<1700x2x40xf32>
    %6 = stablehlo.divide %4, %5 : tensor<1700x2x40xf32>
    %7 = stablehlo.floor %6 : tensor<1700x2x40xf32>
    %8 = stablehlo.convert %arg2 : (tensor<1700x2x40xi8>) -> tensor<1700x2x40xf32>
    %cst_1 = stablehlo.constant dense<3.200000e+01> : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<1700x2x40xf32>
    %10 = stablehlo.divide %8, %9 : tensor<1700x2x40xf32>
    %11 = stablehlo.floor %10 : tensor<1700x2x40xf32>
    %12 = stablehlo.dot_general %7, %3, batching_dims = [1] x [1], contracting_dims = [2] x [3], precision = [DEFAULT, DEFAULT] : (tensor<1700x2x40xf32>, tensor<100x2x2x40xf32>) -> tensor<2x1700x100x2xf32>
    %13 = stablehlo.transpose %12, dims = [0, 3, 2, 1] : (tensor<2x1700x100x2xf32>) -> tensor<2x2x100x1700xf32>
    %14 = stablehlo.iota dim = 0 : tensor<100x1700xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %15 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<100x1700xi32>
    %16 = stablehlo.add %14, %15 : tensor<100x1700xi32>
    %17 = stablehlo.iota dim = 1 : tensor<100x1700xi32>
    %18 = stablehlo.compare GE, %16, %17, SIGNED : (tensor<100x1700xi32>, tensor<100x1700xi32>) -> tensor<100x1700xi1>
    %cst_2 = stablehlo.constant dense<-5.000000e+01> : tensor<f32>
    %19 = call @_where(%18, %13, %cst_2) : (tensor<100x1700xi1>, tensor<2x2x100x1700xf32>, tensor<f32>) -> tensor<2x2x100x1700xf32>
    %cst_3 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %20 = stablehlo.reduce(%19 init: %cst_3) applies stablehlo.maximum across dimensions = [3] : (tensor<2x2x100x1700xf32>, tensor<f32>) -> tensor<2x2x100xf32>
    %21 = stablehlo.broadcast_in_dim %20, dims = [0, 1, 2] : (tensor<2x2x100xf32>) -> tensor<2x2x100x1xf32>
    %22 = stablehlo.broadcast_in_dim %21, dims = [0, 1, 2, 3] : (tensor<2x2x100x1xf32>) -> tensor<2x2x100x1700xf32>
    %23 = stablehlo.subtract %19, %22 : tensor<2x2x100x1700xf32>
    %cst_4 = stablehlo.constant dense<3.000000e+00> : tensor<f32>
    %24 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<2x2x100x1700xf32>
    %25 = stablehlo.add %23, %24 : tensor<2x2x100x1700xf32>
    %cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %26 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<2x2x100x1700xf32>
    %27 = stablehlo.maximum %25, %26 : tensor<2x2x100x1700xf32>
    %28 = stablehlo.dot_general %11, %27, batching_dims = [1] x [0], contracting_dims = [0] x [3], precision = [DEFAULT, DEFAULT] : (tensor<1700x2x40xf32>, tensor<2x2x100x1700xf32>) -> tensor<2x40x2x100xf32>
    %29 = stablehlo.transpose %28, dims = [3, 0, 2, 1] : (tensor<2x40x2x100xf32>) -> tensor<100x2x2x40xf32>
    return %29 : tensor<100x2x2x40xf32>
  }
  func.func private @_where(%arg0: tensor<100x1700xi1>, %arg1: tensor<2x2x100x1700xf32>, %arg2: tensor<f32>) -> tensor<2x2x100x1700xf32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %arg0, dims = [2, 3] : (tensor<100x1700xi1>) -> tensor<2x2x100x1700xi1>
    %2 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<2x2x100x1700xf32>
    %3 = stablehlo.select %1, %arg1, %2 : tensor<2x2x100x1700xi1>, tensor<2x2x100x1700xf32>
    return %3 : tensor<2x2x100x1700xf32>
  }
}
