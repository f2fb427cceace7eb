// Four-bit weights are decoded as they are read: the loop over the fields of a byte is unrolled.
// CHECK: loops=[144, reduce 128, reduce 2]
// CHECK: unroll(loop 2)
module {
  func.func public @main(%arg0: tensor<256xi32>, %arg1: tensor<128x144xui8>) -> (tensor<144xi32>) {
    %c = stablehlo.constant dense<15> : tensor<ui8>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<ui8>) -> tensor<128x144xui8>
    %1 = stablehlo.and %arg1, %0 : tensor<128x144xui8>
    %c_0 = stablehlo.constant dense<4> : tensor<ui8>
    %2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<ui8>) -> tensor<128x144xui8>
    %3 = stablehlo.shift_right_logical %arg1, %2 : tensor<128x144xui8>
    %4 = stablehlo.broadcast_in_dim %1, dims = [0, 2] : (tensor<128x144xui8>) -> tensor<128x1x144xui8>
    %5 = stablehlo.broadcast_in_dim %3, dims = [0, 2] : (tensor<128x144xui8>) -> tensor<128x1x144xui8>
    %6 = stablehlo.concatenate %4, %5, dim = 1 : (tensor<128x1x144xui8>, tensor<128x1x144xui8>) -> tensor<128x2x144xui8>
    %7 = stablehlo.reshape %6 : (tensor<128x2x144xui8>) -> tensor<256x144xui8>
    %8 = stablehlo.convert %7 : (tensor<256x144xui8>) -> tensor<256x144xi32>
    %9 = stablehlo.dot_general %arg0, %8, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<256xi32>, tensor<256x144xi32>) -> tensor<144xi32>
    return %9 : tensor<144xi32>
  }
}
