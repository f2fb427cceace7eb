// Long rows of integer keys, and of floats ordered as integers, are sorted by their digits.
// CHECK: writes rows of
module {
  func.func public @main(%arg0: tensor<2x2100xi32>, %arg1: tensor<300xui8>, %arg2: tensor<5000xf32>, %arg3: tensor<4100xi64>) -> (tensor<2x2100xi32>, tensor<2x2100xi32>, tensor<300xui8>, tensor<300xi32>, tensor<5000xi64>, tensor<4100xi64>) {
    %c = stablehlo.constant dense<-1640531527> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<2x2100xi32>
    %1 = stablehlo.multiply %arg0, %0 : tensor<2x2100xi32>
    %2 = stablehlo.iota dim = 1 : tensor<2x2100xi32>
    %3:2 = "stablehlo.sort"(%1, %2) <{dimension = 1 : i64, is_stable = true}> ({
    ^bb0(%arg4: tensor<i32>, %arg5: tensor<i32>, %arg6: tensor<i32>, %arg7: tensor<i32>):
      %15 = stablehlo.compare LT, %arg4, %arg5, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %15 : tensor<i1>
    }) : (tensor<2x2100xi32>, tensor<2x2100xi32>) -> (tensor<2x2100xi32>, tensor<2x2100xi32>)
    %c_0 = stablehlo.constant dense<77> : tensor<ui8>
    %4 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<ui8>) -> tensor<300xui8>
    %5 = stablehlo.multiply %arg1, %4 : tensor<300xui8>
    %6 = stablehlo.iota dim = 0 : tensor<300xi32>
    %7:2 = "stablehlo.sort"(%5, %6) <{dimension = 0 : i64, is_stable = true}> ({
    ^bb0(%arg4: tensor<ui8>, %arg5: tensor<ui8>, %arg6: tensor<i32>, %arg7: tensor<i32>):
      %15 = stablehlo.compare LT, %arg4, %arg5, UNSIGNED : (tensor<ui8>, tensor<ui8>) -> tensor<i1>
      stablehlo.return %15 : tensor<i1>
    }) : (tensor<300xui8>, tensor<300xi32>) -> (tensor<300xui8>, tensor<300xi32>)
    %8 = call @argsort(%arg2) : (tensor<5000xf32>) -> tensor<5000xi64>
    %c_1 = stablehlo.constant dense<-1640531527> : tensor<i64>
    %9 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i64>) -> tensor<4100xi64>
    %10 = stablehlo.multiply %arg3, %9 : tensor<4100xi64>
    %c_2 = stablehlo.constant dense<-1640531527> : tensor<i64>
    %11 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i64>) -> tensor<4100xi64>
    %12 = stablehlo.multiply %arg3, %11 : tensor<4100xi64>
    %13 = stablehlo.multiply %10, %12 : tensor<4100xi64>
    %14 = call @sort(%13) : (tensor<4100xi64>) -> tensor<4100xi64>
    return %3#0, %3#1, %7#0, %7#1, %8, %14 : tensor<2x2100xi32>, tensor<2x2100xi32>, tensor<300xui8>, tensor<300xi32>, tensor<5000xi64>, tensor<4100xi64>
  }
  func.func private @argsort(%arg0: tensor<5000xf32>) -> tensor<5000xi64> {
    %0 = stablehlo.iota dim = 0 : tensor<5000xi64>
    %1:2 = "stablehlo.sort"(%arg0, %0) <{dimension = 0 : i64, is_stable = true}> ({
    ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>, %arg3: tensor<i64>, %arg4: tensor<i64>):
      %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %2 = stablehlo.compare EQ, %arg1, %cst, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %3 = stablehlo.select %2, %cst_0, %arg1 : tensor<i1>, tensor<f32>
      %4 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_1 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
      %5 = stablehlo.select %4, %cst_1, %3 : tensor<i1>, tensor<f32>
      %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %6 = stablehlo.compare EQ, %arg2, %cst_2, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %7 = stablehlo.select %6, %cst_3, %arg2 : tensor<i1>, tensor<f32>
      %8 = stablehlo.compare NE, %arg2, %arg2, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_4 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
      %9 = stablehlo.select %8, %cst_4, %7 : tensor<i1>, tensor<f32>
      %10 = stablehlo.compare LT, %5, %9, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %10 : tensor<i1>
    }) : (tensor<5000xf32>, tensor<5000xi64>) -> (tensor<5000xf32>, tensor<5000xi64>)
    return %1#1 : tensor<5000xi64>
  }
  func.func private @sort(%arg0: tensor<4100xi64>) -> tensor<4100xi64> {
    %0 = "stablehlo.sort"(%arg0) <{dimension = 0 : i64, is_stable = true}> ({
    ^bb0(%arg1: tensor<i64>, %arg2: tensor<i64>):
      %1 = stablehlo.compare LT, %arg1, %arg2, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %1 : tensor<i1>
    }) : (tensor<4100xi64>) -> tensor<4100xi64>
    return %0 : tensor<4100xi64>
  }
}
