// Products of whole numbers in each layout and type that cuBLAS takes.
// CHECK: cuBLAS GEMM
// CHECK: cuBLAS GEMM
// CHECK: cuBLAS GEMM
// CHECK: cuBLAS GEMM
// CHECK-NOT: GEMM tiles=
module {
  func.func public @main(%arg0: tensor<264x256xi8>, %arg1: tensor<260x256xi8>) -> (tensor<264x260xf32>, tensor<264x260xf32>, tensor<264x260xf64>, tensor<2x264x130xf32>) {
    %0 = stablehlo.convert %arg0 : (tensor<264x256xi8>) -> tensor<264x256xf32>
    %1 = stablehlo.reshape %0 : (tensor<264x256xf32>) -> tensor<2x132x256xf32>
    %2 = stablehlo.convert %arg1 : (tensor<260x256xi8>) -> tensor<260x256xf32>
    %3 = stablehlo.reshape %2 : (tensor<260x256xf32>) -> tensor<2x130x256xf32>
    %4 = stablehlo.convert %arg0 : (tensor<264x256xi8>) -> tensor<264x256xf32>
    %5 = stablehlo.convert %arg1 : (tensor<260x256xi8>) -> tensor<260x256xf32>
    %6 = stablehlo.dot_general %4, %5, contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<264x256xf32>, tensor<260x256xf32>) -> tensor<264x260xf32>
    %7 = stablehlo.convert %arg0 : (tensor<264x256xi8>) -> tensor<264x256xbf16>
    %8 = stablehlo.convert %arg1 : (tensor<260x256xi8>) -> tensor<260x256xbf16>
    %9 = stablehlo.reshape %8 : (tensor<260x256xbf16>) -> tensor<256x260xbf16>
    %10 = stablehlo.dot_general %7, %9, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<264x256xbf16>, tensor<256x260xbf16>) -> tensor<264x260xf32>
    %11 = stablehlo.convert %arg0 : (tensor<264x256xi8>) -> tensor<264x256xf64>
    %12 = stablehlo.reshape %11 : (tensor<264x256xf64>) -> tensor<256x264xf64>
    %13 = stablehlo.convert %arg1 : (tensor<260x256xi8>) -> tensor<260x256xf64>
    %14 = stablehlo.dot_general %12, %13, contracting_dims = [0] x [1], precision = [DEFAULT, DEFAULT] : (tensor<256x264xf64>, tensor<260x256xf64>) -> tensor<264x260xf64>
    %15 = stablehlo.reshape %1 : (tensor<2x132x256xf32>) -> tensor<1x2x1x132x1x256xf32>
    %16 = stablehlo.broadcast_in_dim %15, dims = [0, 1, 2, 3, 4, 5] : (tensor<1x2x1x132x1x256xf32>) -> tensor<1x2x2x132x1x256xf32>
    %17 = stablehlo.reshape %16 : (tensor<1x2x2x132x1x256xf32>) -> tensor<2x264x256xf32>
    %18 = stablehlo.dot_general %17, %3, batching_dims = [0] x [0], contracting_dims = [2] x [2], precision = [DEFAULT, DEFAULT] : (tensor<2x264x256xf32>, tensor<2x130x256xf32>) -> tensor<2x264x130xf32>
    return %6, %10, %14, %18 : tensor<264x260xf32>, tensor<264x260xf32>, tensor<264x260xf64>, tensor<2x264x130xf32>
  }
}
