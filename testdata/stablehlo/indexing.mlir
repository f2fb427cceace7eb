// Gather, scatter and order. XLA gave the answers; floats are in units of 0.0001.
// run: '[[1.67,0.76,0.0,-1.69],[-0.05,-1.15,-1.47,0.02],[1.14,-0.82,1.08,0.1]]' '[[3,9],[0,0],[2,1]]'
// out: [1 1 1 0 2 2 0 1 0 0 2 2]
// out: [0 1 3 0 0 2]
// out: [3 2 2 1 1 3]
// out: [-16900 -16900 -500 -500 10800 -8200 16700 -500 11400 7600 -11500 -8200 0 -14700 10800 -200 -300 12400 16700 7600 200 -500 11400 10800 -16900 0 -14700 -11500 -8200 1000]
module @jit_g {
  func.func @top_k_lt_f32_comparator(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<i32>, %arg3: tensor<i32>) -> tensor<i1> {
    %0 = stablehlo.compare LT, %arg0, %arg1 : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %0 : tensor<i1>
  }
  func.func public @main(%arg0: tensor<3x4xf64>, %arg1: tensor<3x2xi32>) -> (tensor<12xi64>, tensor<6xi32>, tensor<6xi32>, tensor<30xi64>) {
    %0 = call @take_along_axis(%arg0, %arg1) : (tensor<3x4xf64>, tensor<3x2xi32>) -> tensor<3x2xf64>
    %1 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<3x4xf64>) -> tensor<4x3xf64>
    %2 = stablehlo.slice %arg1 [0:1, 0:2] : (tensor<3x2xi32>) -> tensor<1x2xi32>
    %3 = stablehlo.reshape %2 : (tensor<1x2xi32>) -> tensor<2xi32>
    %4 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<3x4xf64>) -> tensor<4x3xf64>
    %5 = stablehlo.slice %4 [0:2, 0:3] : (tensor<4x3xf64>) -> tensor<2x3xf64>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %6 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %7 = stablehlo.compare LT, %3, %6, SIGNED : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
    %c_0 = stablehlo.constant dense<4> : tensor<i32>
    %8 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %9 = stablehlo.add %3, %8 : tensor<2xi32>
    %10 = stablehlo.select %7, %9, %3 : tensor<2xi1>, tensor<2xi32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0] : (tensor<2xi32>) -> tensor<2x1xi32>
    %12 = "stablehlo.scatter"(%1, %11, %5) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>, unique_indices = false}> ({
    ^bb0(%arg2: tensor<f64>, %arg3: tensor<f64>):
      %30 = stablehlo.add %arg2, %arg3 : tensor<f64>
      stablehlo.return %30 : tensor<f64>
    }) : (tensor<4x3xf64>, tensor<2x1xi32>, tensor<2x3xf64>) -> tensor<4x3xf64>
    %13 = call @argsort(%arg0) : (tensor<3x4xf64>) -> tensor<3x4xi64>
    %values, %indices = chlo.top_k(%arg0, k = 2) : tensor<3x4xf64> -> (tensor<3x2xf64>, tensor<3x2xi32>)
    %14 = stablehlo.convert %arg0 : (tensor<3x4xf64>) -> tensor<3x4xf32>
    %15 = stablehlo.iota dim = 1 : tensor<3x4xi32>
    %c_1 = stablehlo.constant dense<-1> : tensor<i32>
    %cst = stablehlo.constant dense<0x7F800000> : tensor<f32>
    %16:2 = stablehlo.custom_call @ApproxTopK(%14, %15, %cst, %c_1) {backend_config = "", called_computations = [@top_k_lt_f32_comparator], mhlo.backend_config = {aggregate_to_topk = true, is_fallback = true, recall_target = 0.949999988 : f32, reduction_dim = 1 : i64, reduction_input_size_override = -1 : i64, top_k = 2 : i64}} : (tensor<3x4xf32>, tensor<3x4xi32>, tensor<f32>, tensor<i32>) -> (tensor<3x2xf32>, tensor<3x2xi32>)
    %17 = stablehlo.reshape %0 : (tensor<3x2xf64>) -> tensor<6xf64>
    %18 = stablehlo.reshape %12 : (tensor<4x3xf64>) -> tensor<12xf64>
    %19 = stablehlo.reshape %13 : (tensor<3x4xi64>) -> tensor<12xi64>
    %20 = stablehlo.reshape %values : (tensor<3x2xf64>) -> tensor<6xf64>
    %21 = stablehlo.reshape %indices : (tensor<3x2xi32>) -> tensor<6xi32>
    %22 = stablehlo.reshape %16#0 : (tensor<3x2xf32>) -> tensor<6xf32>
    %23 = stablehlo.reshape %16#1 : (tensor<3x2xi32>) -> tensor<6xi32>
    %24 = stablehlo.convert %22 : (tensor<6xf32>) -> tensor<6xf64>
    %25 = stablehlo.concatenate %17, %18, %20, %24, dim = 0 : (tensor<6xf64>, tensor<12xf64>, tensor<6xf64>, tensor<6xf64>) -> tensor<30xf64>
    %cst_2 = stablehlo.constant dense<1.000000e+04> : tensor<f64>
    %26 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f64>) -> tensor<30xf64>
    %27 = stablehlo.multiply %25, %26 : tensor<30xf64>
    %28 = stablehlo.round_nearest_even %27 : tensor<30xf64>
    %29 = stablehlo.convert %28 : (tensor<30xf64>) -> tensor<30xi64>
    return %19, %21, %23, %29 : tensor<12xi64>, tensor<6xi32>, tensor<6xi32>, tensor<30xi64>
  }
  func.func private @take_along_axis(%arg0: tensor<3x4xf64>, %arg1: tensor<3x2xi32>) -> tensor<3x2xf64> {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<3x2xi32>
    %1 = stablehlo.compare LT, %arg1, %0, SIGNED : (tensor<3x2xi32>, tensor<3x2xi32>) -> tensor<3x2xi1>
    %c_0 = stablehlo.constant dense<4> : tensor<i32>
    %2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<3x2xi32>
    %3 = stablehlo.add %arg1, %2 : tensor<3x2xi32>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<3x2xi1>, tensor<3x2xi32>
    %5 = stablehlo.reshape %4 : (tensor<3x2xi32>) -> tensor<3x2x1xi32>
    %6 = "stablehlo.gather"(%arg0, %5) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1>}> : (tensor<3x4xf64>, tensor<3x2x1xi32>) -> tensor<3x2xf64>
    return %6 : tensor<3x2xf64>
  }
  func.func private @argsort(%arg0: tensor<3x4xf64>) -> tensor<3x4xi64> {
    %0 = stablehlo.iota dim = 0 : tensor<3x4xi64>
    %1:2 = "stablehlo.sort"(%arg0, %0) <{dimension = 0 : i64, is_stable = true}> ({
    ^bb0(%arg1: tensor<f64>, %arg2: tensor<f64>, %arg3: tensor<i64>, %arg4: tensor<i64>):
      %cst = stablehlo.constant dense<0.000000e+00> : tensor<f64>
      %2 = stablehlo.compare EQ, %arg1, %cst, FLOAT : (tensor<f64>, tensor<f64>) -> tensor<i1>
      %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
      %3 = stablehlo.select %2, %cst_0, %arg1 : tensor<i1>, tensor<f64>
      %4 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f64>, tensor<f64>) -> tensor<i1>
      %cst_1 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
      %5 = stablehlo.select %4, %cst_1, %3 : tensor<i1>, tensor<f64>
      %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
      %6 = stablehlo.compare EQ, %arg2, %cst_2, FLOAT : (tensor<f64>, tensor<f64>) -> tensor<i1>
      %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
      %7 = stablehlo.select %6, %cst_3, %arg2 : tensor<i1>, tensor<f64>
      %8 = stablehlo.compare NE, %arg2, %arg2, FLOAT : (tensor<f64>, tensor<f64>) -> tensor<i1>
      %cst_4 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
      %9 = stablehlo.select %8, %cst_4, %7 : tensor<i1>, tensor<f64>
      %10 = stablehlo.compare LT, %5, %9, TOTALORDER : (tensor<f64>, tensor<f64>) -> tensor<i1>
      stablehlo.return %10 : tensor<i1>
    }) : (tensor<3x4xf64>, tensor<3x4xi64>) -> (tensor<3x4xf64>, tensor<3x4xi64>)
    return %1#1 : tensor<3x4xi64>
  }
}
