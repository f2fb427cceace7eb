// Tiles that a mask empties are skipped, and so are the zeros that it leaves, unless they meet an
// infinity.
// CHECK: skips_masked_tiles
// CHECK: skips_zero_terms
module {
  func.func public @main(%arg0: tensor<150x32xi32>, %arg1: tensor<200x32xi32>, %arg2: tensor<200x20xi32>, %arg3: tensor<200xi1>) -> (tensor<150x20xf32>, tensor<150x20xf32>, tensor<150x20xf32>) {
    %c = stablehlo.constant dense<3> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<150x32xi32>
    %1 = stablehlo.and %arg0, %0 : tensor<150x32xi32>
    %c_0 = stablehlo.constant dense<1> : tensor<i32>
    %2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<150x32xi32>
    %3 = stablehlo.subtract %1, %2 : tensor<150x32xi32>
    %4 = stablehlo.convert %3 : (tensor<150x32xi32>) -> tensor<150x32xf32>
    %c_1 = stablehlo.constant dense<3> : tensor<i32>
    %5 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i32>) -> tensor<200x32xi32>
    %6 = stablehlo.and %arg1, %5 : tensor<200x32xi32>
    %c_2 = stablehlo.constant dense<1> : tensor<i32>
    %7 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<200x32xi32>
    %8 = stablehlo.subtract %6, %7 : tensor<200x32xi32>
    %9 = stablehlo.convert %8 : (tensor<200x32xi32>) -> tensor<200x32xf32>
    %c_3 = stablehlo.constant dense<3> : tensor<i32>
    %10 = stablehlo.broadcast_in_dim %c_3, dims = [] : (tensor<i32>) -> tensor<200x20xi32>
    %11 = stablehlo.and %arg2, %10 : tensor<200x20xi32>
    %c_4 = stablehlo.constant dense<1> : tensor<i32>
    %12 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i32>) -> tensor<200x20xi32>
    %13 = stablehlo.subtract %11, %12 : tensor<200x20xi32>
    %14 = stablehlo.convert %13 : (tensor<200x20xi32>) -> tensor<200x20xf32>
    %15 = stablehlo.iota dim = 0 : tensor<150x200xi32>
    %16 = stablehlo.iota dim = 1 : tensor<150x200xi32>
    %17 = stablehlo.compare LE, %16, %15, SIGNED : (tensor<150x200xi32>, tensor<150x200xi32>) -> tensor<150x200xi1>
    %18 = stablehlo.transpose %9, dims = [1, 0] : (tensor<200x32xf32>) -> tensor<32x200xf32>
    %19 = stablehlo.dot_general %4, %18, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<150x32xf32>, tensor<32x200xf32>) -> tensor<150x200xf32>
    %c_5 = stablehlo.constant dense<0> : tensor<i64>
    %20 = call @_where(%17, %19, %c_5) : (tensor<150x200xi1>, tensor<150x200xf32>, tensor<i64>) -> tensor<150x200xf32>
    %21 = stablehlo.subtract %15, %16 : tensor<150x200xi32>
    %22 = stablehlo.abs %21 : tensor<150x200xi32>
    %c_6 = stablehlo.constant dense<20> : tensor<i32>
    %23 = stablehlo.broadcast_in_dim %c_6, dims = [] : (tensor<i32>) -> tensor<150x200xi32>
    %24 = stablehlo.compare GT, %22, %23, SIGNED : (tensor<150x200xi32>, tensor<150x200xi32>) -> tensor<150x200xi1>
    %25 = stablehlo.broadcast_in_dim %arg3, dims = [1] : (tensor<200xi1>) -> tensor<1x200xi1>
    %26 = stablehlo.broadcast_in_dim %25, dims = [0, 1] : (tensor<1x200xi1>) -> tensor<150x200xi1>
    %27 = stablehlo.or %24, %26 : tensor<150x200xi1>
    %28 = stablehlo.negate %9 : tensor<200x32xf32>
    %29 = stablehlo.transpose %28, dims = [1, 0] : (tensor<200x32xf32>) -> tensor<32x200xf32>
    %30 = stablehlo.dot_general %4, %29, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<150x32xf32>, tensor<32x200xf32>) -> tensor<150x200xf32>
    %c_7 = stablehlo.constant dense<0> : tensor<i64>
    %31 = call @_where_0(%27, %c_7, %30) : (tensor<150x200xi1>, tensor<i64>, tensor<150x200xf32>) -> tensor<150x200xf32>
    %32 = stablehlo.dot_general %20, %14, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<150x200xf32>, tensor<200x20xf32>) -> tensor<150x20xf32>
    %33 = stablehlo.dot_general %31, %14, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<150x200xf32>, tensor<200x20xf32>) -> tensor<150x20xf32>
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %34 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<150x200xf32>
    %35 = stablehlo.multiply %20, %34 : tensor<150x200xf32>
    %36 = stablehlo.iota dim = 0 : tensor<200x20xi32>
    %37 = stablehlo.iota dim = 1 : tensor<200x20xi32>
    %c_8 = stablehlo.constant dense<200> : tensor<i32>
    %38 = stablehlo.broadcast_in_dim %c_8, dims = [] : (tensor<i32>) -> tensor<200x20xi32>
    %39 = stablehlo.multiply %37, %38 : tensor<200x20xi32>
    %40 = stablehlo.add %36, %39 : tensor<200x20xi32>
    %c_9 = stablehlo.constant dense<790> : tensor<i32>
    %41 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i32>) -> tensor<200x20xi32>
    %42 = stablehlo.compare EQ, %40, %41, SIGNED : (tensor<200x20xi32>, tensor<200x20xi32>) -> tensor<200x20xi1>
    %cst_10 = stablehlo.constant dense<0x7FF0000000000000> : tensor<f64>
    %43 = call @_where_1(%42, %cst_10, %14) : (tensor<200x20xi1>, tensor<f64>, tensor<200x20xf32>) -> tensor<200x20xf32>
    %44 = stablehlo.dot_general %35, %43, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<150x200xf32>, tensor<200x20xf32>) -> tensor<150x20xf32>
    return %32, %33, %44 : tensor<150x20xf32>, tensor<150x20xf32>, tensor<150x20xf32>
  }
  func.func private @_where(%arg0: tensor<150x200xi1>, %arg1: tensor<150x200xf32>, %arg2: tensor<i64>) -> tensor<150x200xf32> {
    %0 = stablehlo.convert %arg2 : (tensor<i64>) -> tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<150x200xf32>
    %2 = stablehlo.select %arg0, %arg1, %1 : tensor<150x200xi1>, tensor<150x200xf32>
    return %2 : tensor<150x200xf32>
  }
  func.func private @_where_0(%arg0: tensor<150x200xi1>, %arg1: tensor<i64>, %arg2: tensor<150x200xf32>) -> tensor<150x200xf32> {
    %0 = stablehlo.convert %arg1 : (tensor<i64>) -> tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<150x200xf32>
    %2 = stablehlo.select %arg0, %1, %arg2 : tensor<150x200xi1>, tensor<150x200xf32>
    return %2 : tensor<150x200xf32>
  }
  func.func private @_where_1(%arg0: tensor<200x20xi1>, %arg1: tensor<f64>, %arg2: tensor<200x20xf32>) -> tensor<200x20xf32> {
    %0 = stablehlo.convert %arg1 : (tensor<f64>) -> tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<200x20xf32>
    %2 = stablehlo.select %arg0, %1, %arg2 : tensor<200x20xi1>, tensor<200x20xf32>
    return %2 : tensor<200x20xf32>
  }
}
