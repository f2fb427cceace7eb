// A short loop that the largest operand does not depend on is unrolled, and so must not be tiled.
// CHECK: unroll(loop 0)
module {
  func.func public @main(%arg0: tensor<4x300x3xi32>, %arg1: tensor<300x700xi32>) -> (tensor<300x3xi64>, tensor<i64>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x300x3xi32>
    %c = stablehlo.constant dense<1> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<4x300x3xi32>
    %2 = stablehlo.shift_right_arithmetic %arg0, %1 : tensor<4x300x3xi32>
    %3 = stablehlo.xor %0, %2 : tensor<4x300x3xi32>
    %4 = stablehlo.convert %3 : (tensor<4x300x3xi32>) -> tensor<4x300x3xi64>
    %c_0 = stablehlo.constant dense<0> : tensor<i64>
    %5 = stablehlo.reduce(%4 init: %c_0) applies stablehlo.add across dimensions = [0] : (tensor<4x300x3xi64>, tensor<i64>) -> tensor<300x3xi64>
    %6 = stablehlo.convert %arg0 : (tensor<4x300x3xi32>) -> tensor<4x300x3xi64>
    %c_1 = stablehlo.constant dense<0> : tensor<i64>
    %7 = stablehlo.reduce(%6 init: %c_1) applies stablehlo.add across dimensions = [2] : (tensor<4x300x3xi64>, tensor<i64>) -> tensor<4x300xi64>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1] : (tensor<4x300xi64>) -> tensor<4x300x1xi64>
    %c_2 = stablehlo.constant dense<1> : tensor<i32>
    %9 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<1x1x1xi32>
    %10 = stablehlo.convert %9 : (tensor<1x1x1xi32>) -> tensor<1x1x1xi64>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2] : (tensor<1x1x1xi64>) -> tensor<4x300x1xi64>
    %12 = stablehlo.multiply %8, %11 : tensor<4x300x1xi64>
    %c_3 = stablehlo.constant dense<0> : tensor<i32>
    %13 = stablehlo.broadcast_in_dim %c_3, dims = [] : (tensor<i32>) -> tensor<1x1x700xi32>
    %14 = stablehlo.convert %13 : (tensor<1x1x700xi32>) -> tensor<1x1x700xi64>
    %15 = stablehlo.broadcast_in_dim %12, dims = [0, 1, 2] : (tensor<4x300x1xi64>) -> tensor<4x300x700xi64>
    %16 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2] : (tensor<1x1x700xi64>) -> tensor<4x300x700xi64>
    %17 = stablehlo.add %15, %16 : tensor<4x300x700xi64>
    %18 = stablehlo.broadcast_in_dim %arg1, dims = [1, 2] : (tensor<300x700xi32>) -> tensor<4x300x700xi32>
    %19 = stablehlo.convert %17 : tensor<4x300x700xi64>
    %20 = stablehlo.convert %18 : (tensor<4x300x700xi32>) -> tensor<4x300x700xi64>
    %21 = stablehlo.dot_general %19, %20, contracting_dims = [0, 1, 2] x [0, 1, 2], precision = [DEFAULT, DEFAULT] : (tensor<4x300x700xi64>, tensor<4x300x700xi64>) -> tensor<i64>
    return %5, %21 : tensor<300x3xi64>, tensor<i64>
  }
}
