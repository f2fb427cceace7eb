// As in the gradient of attention, two products sum over the rows of intermediates of 34 MB.
module {
  func.func public @main(%arg0: tensor<1100x3xi64>, %arg1: tensor<3900x3xi64>, %arg2: tensor<1100x3xi64>) -> (tensor<3900x3xi64>, tensor<1100x3xi64>, tensor<3900x3xi64>) {
    %0 = stablehlo.transpose %arg1, dims = [1, 0] : (tensor<3900x3xi64>) -> tensor<3x3900xi64>
    %1 = stablehlo.dot_general %arg0, %0, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<1100x3xi64>, tensor<3x3900xi64>) -> tensor<1100x3900xi64>
    %c = stablehlo.constant dense<-9223372036854775808> : tensor<i64>
    %2 = stablehlo.reduce(%1 init: %c) applies stablehlo.maximum across dimensions = [1] : (tensor<1100x3900xi64>, tensor<i64>) -> tensor<1100xi64>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<1100xi64>) -> tensor<1100x1xi64>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<1100x1xi64>) -> tensor<1100x3900xi64>
    %5 = stablehlo.subtract %1, %4 : tensor<1100x3900xi64>
    %c_0 = stablehlo.constant dense<255> : tensor<i64>
    %6 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i64>) -> tensor<1100x3900xi64>
    %7 = stablehlo.and %5, %6 : tensor<1100x3900xi64>
    %8 = stablehlo.dot_general %7, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<1100x3900xi64>, tensor<3900x3xi64>) -> tensor<1100x3xi64>
    %9 = stablehlo.add %arg2, %8 : tensor<1100x3xi64>
    %10 = stablehlo.transpose %arg1, dims = [1, 0] : (tensor<3900x3xi64>) -> tensor<3x3900xi64>
    %11 = stablehlo.dot_general %9, %10, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<1100x3xi64>, tensor<3x3900xi64>) -> tensor<1100x3900xi64>
    %12 = stablehlo.multiply %11, %7 : tensor<1100x3900xi64>
    %c_1 = stablehlo.constant dense<0> : tensor<i64>
    %13 = stablehlo.reduce(%12 init: %c_1) applies stablehlo.add across dimensions = [1] : (tensor<1100x3900xi64>, tensor<i64>) -> tensor<1100xi64>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0] : (tensor<1100xi64>) -> tensor<1100x1xi64>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1] : (tensor<1100x1xi64>) -> tensor<1100x3900xi64>
    %16 = stablehlo.subtract %12, %15 : tensor<1100x3900xi64>
    %17 = stablehlo.transpose %7, dims = [1, 0] : (tensor<1100x3900xi64>) -> tensor<3900x1100xi64>
    %18 = stablehlo.add %arg2, %8 : tensor<1100x3xi64>
    %19 = stablehlo.dot_general %17, %18, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3900x1100xi64>, tensor<1100x3xi64>) -> tensor<3900x3xi64>
    %20 = stablehlo.dot_general %16, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<1100x3900xi64>, tensor<3900x3xi64>) -> tensor<1100x3xi64>
    %21 = stablehlo.transpose %16, dims = [1, 0] : (tensor<1100x3900xi64>) -> tensor<3900x1100xi64>
    %22 = stablehlo.dot_general %21, %arg0, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3900x1100xi64>, tensor<1100x3xi64>) -> tensor<3900x3xi64>
    return %19, %20, %22 : tensor<3900x3xi64>, tensor<1100x3xi64>, tensor<3900x3xi64>
  }
}
