// The rows of a large result are prefetched while an earlier kernel of their group computes.
// CHECK: fusion group kernels=2
module {
  func.func public @main(%arg0: tensor<270x1001xi64>) -> (tensor<270x1001xi64>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<270x1001xi64>
    %c = stablehlo.constant dense<3> : tensor<i64>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i64>) -> tensor<270x1001xi64>
    %2 = stablehlo.shift_right_arithmetic %arg0, %1 : tensor<270x1001xi64>
    %3 = stablehlo.xor %0, %2 : tensor<270x1001xi64>
    %c_0 = stablehlo.constant dense<7> : tensor<i64>
    %4 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i64>) -> tensor<270x1001xi64>
    %5 = stablehlo.multiply %3, %4 : tensor<270x1001xi64>
    %c_1 = stablehlo.constant dense<11> : tensor<i64>
    %6 = call @remainder(%5, %c_1) : (tensor<270x1001xi64>, tensor<i64>) -> tensor<270x1001xi64>
    %c_2 = stablehlo.constant dense<0> : tensor<i64>
    %7 = stablehlo.reduce(%6 init: %c_2) applies stablehlo.add across dimensions = [1] : (tensor<270x1001xi64>, tensor<i64>) -> tensor<270xi64>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0] : (tensor<270xi64>) -> tensor<270x1xi64>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1] : (tensor<270x1xi64>) -> tensor<270x1001xi64>
    %10 = stablehlo.subtract %arg0, %9 : tensor<270x1001xi64>
    return %10 : tensor<270x1001xi64>
  }
  func.func private @remainder(%arg0: tensor<270x1001xi64>, %arg1: tensor<i64>) -> tensor<270x1001xi64> {
    %0 = stablehlo.convert %arg1 : tensor<i64>
    %c = stablehlo.constant dense<0> : tensor<i64>
    %1 = stablehlo.compare EQ, %0, %c, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %c_0 = stablehlo.constant dense<1> : tensor<i64>
    %2 = call @_where(%1, %c_0, %0) : (tensor<i1>, tensor<i64>, tensor<i64>) -> tensor<i64>
    %3 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<i64>) -> tensor<270x1001xi64>
    %4 = stablehlo.remainder %arg0, %3 : tensor<270x1001xi64>
    %c_1 = stablehlo.constant dense<0> : tensor<i64>
    %5 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i64>) -> tensor<270x1001xi64>
    %6 = stablehlo.compare NE, %4, %5, SIGNED : (tensor<270x1001xi64>, tensor<270x1001xi64>) -> tensor<270x1001xi1>
    %c_2 = stablehlo.constant dense<0> : tensor<i64>
    %7 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i64>) -> tensor<270x1001xi64>
    %8 = stablehlo.compare LT, %4, %7, SIGNED : (tensor<270x1001xi64>, tensor<270x1001xi64>) -> tensor<270x1001xi1>
    %c_3 = stablehlo.constant dense<0> : tensor<i64>
    %9 = stablehlo.compare LT, %2, %c_3, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %10 = stablehlo.broadcast_in_dim %9, dims = [] : (tensor<i1>) -> tensor<270x1001xi1>
    %11 = stablehlo.compare NE, %8, %10, UNSIGNED : (tensor<270x1001xi1>, tensor<270x1001xi1>) -> tensor<270x1001xi1>
    %12 = stablehlo.and %11, %6 : tensor<270x1001xi1>
    %13 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<i64>) -> tensor<270x1001xi64>
    %14 = stablehlo.add %4, %13 : tensor<270x1001xi64>
    %15 = stablehlo.select %12, %14, %4 : tensor<270x1001xi1>, tensor<270x1001xi64>
    return %15 : tensor<270x1001xi64>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<i64>, %arg2: tensor<i64>) -> tensor<i64> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<i64>
    return %0 : tensor<i64>
  }
}
