// Factorizations by LAPACK. XLA gave the answers; floats are in units of 0.0001.
// run: '[[-1.36,1.88,0.06,-1.54,0.49,1.11,0.45,1.67,-1.84],[0.11,-0.16,-1.75,0.57,1.41,0.37,-0.96,1.36,0.04],[0.04,1.01,-1.41,1.28,0.73,1.15,-1.23,1.21,-1.23],[-1.67,1.42,1.45,1.51,-0.11,-0.9,-1.97,0.58,0.88],[1.34,-0.87,-1.14,0.56,1.22,1.85,-1.4,-0.07,1.58],[-0.31,0.36,-1.9,0.69,1.68,1.31,1.54,0.64,-1.02],[1.07,-1.15,1.33,-1.75,1.3,-1.34,-0.5,-0.73,0.77],[-1.29,-0.41,-1.98,-0.95,-0.32,-1.58,0.53,-0.48,0.9],[0.62,-0.28,1.47,0.53,1.24,-0.63,0.17,-1.21,1.98]]'
// out: [-19082 -5606 -8255 8835 9578 7069 11704 -4531 16860 -11679 23463 350 -18138 4539 11512 5559 18854 -15841 -65966 -48022 -24431 -20562 -15454 14175 52959 69659 79842 46594 38752 33868 13151 -4358 4507 -38 38166 0]
module @jit_g {
  func.func public @main(%arg0: tensor<9x9xf64>) -> (tensor<36xi64>) {
    %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<9x9xf64>) -> tensor<9x9xf64>
    %1 = stablehlo.dot_general %arg0, %0, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<9x9xf64>, tensor<9x9xf64>) -> tensor<9x9xf64>
    %2 = stablehlo.iota dim = 0 : tensor<9x9xi64>
    %3 = stablehlo.iota dim = 1 : tensor<9x9xi64>
    %c = stablehlo.constant dense<0> : tensor<i64>
    %4 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i64>) -> tensor<9x9xi64>
    %5 = stablehlo.add %2, %4 : tensor<9x9xi64>
    %6 = stablehlo.compare EQ, %5, %3, SIGNED : (tensor<9x9xi64>, tensor<9x9xi64>) -> tensor<9x9xi1>
    %7 = stablehlo.convert %6 : (tensor<9x9xi1>) -> tensor<9x9xf64>
    %8 = stablehlo.add %1, %7 : tensor<9x9xf64>
    %9 = call @cholesky(%8) : (tensor<9x9xf64>) -> tensor<9x9xf64>
    %10 = stablehlo.slice %9 [8:9, 0:9] : (tensor<9x9xf64>) -> tensor<1x9xf64>
    %11 = stablehlo.reshape %10 : (tensor<1x9xf64>) -> tensor<9xf64>
    %12 = stablehlo.slice %8 [0:1, 0:9] : (tensor<9x9xf64>) -> tensor<1x9xf64>
    %13 = stablehlo.reshape %12 : (tensor<1x9xf64>) -> tensor<9xf64>
    %14 = call @solve(%arg0, %13) : (tensor<9x9xf64>, tensor<9xf64>) -> tensor<9xf64>
    %15 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<9x9xf64>) -> tensor<9x9xf64>
    %16 = stablehlo.add %arg0, %15 : tensor<9x9xf64>
    %17 = call @eigvalsh(%16) : (tensor<9x9xf64>) -> tensor<9xf64>
    %18 = stablehlo.slice %arg0 [0:4, 0:9] : (tensor<9x9xf64>) -> tensor<4x9xf64>
    %19 = call @svd(%18) : (tensor<4x9xf64>) -> tensor<4xf64>
    %20 = stablehlo.slice %arg0 [0:9, 0:3] : (tensor<9x9xf64>) -> tensor<9x3xf64>
    %21 = call @qr(%20) : (tensor<9x3xf64>) -> tensor<9x3xf64>
    %22 = stablehlo.slice %21 [0:1, 0:3] : (tensor<9x3xf64>) -> tensor<1x3xf64>
    %23 = stablehlo.reshape %22 : (tensor<1x3xf64>) -> tensor<3xf64>
    %24:5 = stablehlo.custom_call @lapack_dgeev_ffi(%arg0) {backend_config = "", mhlo.backend_config = {compute_left = 78 : ui8, compute_right = 86 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], result_layouts = [dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>]} : (tensor<9x9xf64>) -> (tensor<9xf64>, tensor<9xf64>, tensor<9x9xcomplex<f64>>, tensor<9x9xcomplex<f64>>, tensor<i32>)
    %25 = stablehlo.complex %24#0, %24#1 : tensor<9xcomplex<f64>>
    %c_0 = stablehlo.constant dense<0> : tensor<i32>
    %26 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<i32>
    %27 = stablehlo.compare EQ, %24#4, %26, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %28 = stablehlo.broadcast_in_dim %27, dims = [] : (tensor<i1>) -> tensor<1xi1>
    %cst = stablehlo.constant dense<(0x7FF8000000000000,0x7FF8000000000000)> : tensor<complex<f64>>
    %29 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<complex<f64>>) -> tensor<9xcomplex<f64>>
    %30 = stablehlo.broadcast_in_dim %28, dims = [0] : (tensor<1xi1>) -> tensor<9xi1>
    %31 = stablehlo.select %30, %25, %29 : tensor<9xi1>, tensor<9xcomplex<f64>>
    %32 = stablehlo.broadcast_in_dim %27, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_1 = stablehlo.constant dense<(0x7FF8000000000000,0x7FF8000000000000)> : tensor<complex<f64>>
    %33 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<complex<f64>>) -> tensor<9x9xcomplex<f64>>
    %34 = stablehlo.broadcast_in_dim %32, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<9x9xi1>
    %35 = stablehlo.select %34, %24#3, %33 : tensor<9x9xi1>, tensor<9x9xcomplex<f64>>
    %36 = stablehlo.abs %31 : (tensor<9xcomplex<f64>>) -> tensor<9xf64>
    %cst_2 = stablehlo.constant dense<0xFFF0000000000000> : tensor<f64>
    %37 = stablehlo.reduce(%36 init: %cst_2) applies stablehlo.maximum across dimensions = [0] : (tensor<9xf64>, tensor<f64>) -> tensor<f64>
    %38 = stablehlo.convert %arg0 : (tensor<9x9xf64>) -> tensor<9x9xcomplex<f64>>
    %39 = stablehlo.convert %35 : tensor<9x9xcomplex<f64>>
    %40 = stablehlo.dot_general %38, %39, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<9x9xcomplex<f64>>, tensor<9x9xcomplex<f64>>) -> tensor<9x9xcomplex<f64>>
    %41 = stablehlo.broadcast_in_dim %31, dims = [1] : (tensor<9xcomplex<f64>>) -> tensor<1x9xcomplex<f64>>
    %42 = stablehlo.broadcast_in_dim %41, dims = [0, 1] : (tensor<1x9xcomplex<f64>>) -> tensor<9x9xcomplex<f64>>
    %43 = stablehlo.multiply %35, %42 : tensor<9x9xcomplex<f64>>
    %44 = stablehlo.subtract %40, %43 : tensor<9x9xcomplex<f64>>
    %45 = stablehlo.abs %44 : (tensor<9x9xcomplex<f64>>) -> tensor<9x9xf64>
    %cst_3 = stablehlo.constant dense<0xFFF0000000000000> : tensor<f64>
    %46 = stablehlo.reduce(%45 init: %cst_3) applies stablehlo.maximum across dimensions = [0, 1] : (tensor<9x9xf64>, tensor<f64>) -> tensor<f64>
    %47 = stablehlo.reshape %37 : (tensor<f64>) -> tensor<1xf64>
    %48 = stablehlo.reshape %46 : (tensor<f64>) -> tensor<1xf64>
    %49 = stablehlo.concatenate %11, %14, %17, %19, %23, %47, %48, dim = 0 : (tensor<9xf64>, tensor<9xf64>, tensor<9xf64>, tensor<4xf64>, tensor<3xf64>, tensor<1xf64>, tensor<1xf64>) -> tensor<36xf64>
    %cst_4 = stablehlo.constant dense<1.000000e+04> : tensor<f64>
    %50 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f64>) -> tensor<36xf64>
    %51 = stablehlo.multiply %49, %50 : tensor<36xf64>
    %52 = stablehlo.round_nearest_even %51 : tensor<36xf64>
    %53 = stablehlo.convert %52 : (tensor<36xf64>) -> tensor<36xi64>
    return %53 : tensor<36xi64>
  }
  func.func private @cholesky(%arg0: tensor<9x9xf64>) -> tensor<9x9xf64> {
    %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<9x9xf64>) -> tensor<9x9xf64>
    %1 = stablehlo.add %arg0, %0 : tensor<9x9xf64>
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f64>) -> tensor<9x9xf64>
    %3 = stablehlo.divide %1, %2 : tensor<9x9xf64>
    %4:2 = stablehlo.custom_call @lapack_dpotrf_ffi(%3) {backend_config = "", mhlo.backend_config = {uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>]} : (tensor<9x9xf64>) -> (tensor<9x9xf64>, tensor<i32>)
    %c = stablehlo.constant dense<0> : tensor<i32>
    %5 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<i32>
    %6 = stablehlo.compare EQ, %4#1, %5, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %7 = stablehlo.broadcast_in_dim %6, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_0 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %8 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f64>) -> tensor<9x9xf64>
    %9 = stablehlo.broadcast_in_dim %7, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<9x9xi1>
    %10 = stablehlo.select %9, %4#0, %8 : tensor<9x9xi1>, tensor<9x9xf64>
    %11 = stablehlo.iota dim = 0 : tensor<9x9xi64>
    %c_1 = stablehlo.constant dense<0> : tensor<i64>
    %12 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i64>) -> tensor<9x9xi64>
    %13 = stablehlo.add %11, %12 : tensor<9x9xi64>
    %14 = stablehlo.iota dim = 1 : tensor<9x9xi64>
    %15 = stablehlo.compare GE, %13, %14, SIGNED : (tensor<9x9xi64>, tensor<9x9xi64>) -> tensor<9x9xi1>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %16 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f64>) -> tensor<9x9xf64>
    %17 = stablehlo.select %15, %10, %16 : tensor<9x9xi1>, tensor<9x9xf64>
    return %17 : tensor<9x9xf64>
  }
  func.func private @solve(%arg0: tensor<9x9xf64>, %arg1: tensor<9xf64>) -> tensor<9xf64> {
    %0:3 = stablehlo.custom_call @lapack_dgetrf_ffi(%arg0) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>]} : (tensor<9x9xf64>) -> (tensor<9x9xf64>, tensor<9xi32>, tensor<i32>)
    %c = stablehlo.constant dense<1> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<9xi32>
    %2 = stablehlo.subtract %0#1, %1 : tensor<9xi32>
    %c_0 = stablehlo.constant dense<0> : tensor<i32>
    %3 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<i32>
    %4 = stablehlo.compare GE, %0#2, %3, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %5 = stablehlo.broadcast_in_dim %4, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %6 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f64>) -> tensor<9x9xf64>
    %7 = stablehlo.broadcast_in_dim %5, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<9x9xi1>
    %8 = stablehlo.select %7, %0#0, %6 : tensor<9x9xi1>, tensor<9x9xf64>
    %9 = stablehlo.iota dim = 0 : tensor<9xi32>
    %c_1 = stablehlo.constant dense<0> : tensor<i64>
    %c_2 = stablehlo.constant dense<0> : tensor<i64>
    %10:4 = stablehlo.while(%iterArg = %2, %iterArg_3 = %c_2, %iterArg_4 = %c_1, %iterArg_5 = %9) : tensor<9xi32>, tensor<i64>, tensor<i64>, tensor<9xi32>
    cond {
      %c_6 = stablehlo.constant dense<9> : tensor<i64>
      %12 = stablehlo.compare LT, %iterArg_3, %c_6, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %12 : tensor<i1>
    } do {
      %12:2 = func.call @closed_call(%iterArg, %iterArg_4, %iterArg_5) : (tensor<9xi32>, tensor<i64>, tensor<9xi32>) -> (tensor<i64>, tensor<9xi32>)
      %c_6 = stablehlo.constant dense<1> : tensor<i64>
      %13 = stablehlo.add %iterArg_3, %c_6 : tensor<i64>
      stablehlo.return %iterArg, %13, %12#0, %12#1 : tensor<9xi32>, tensor<i64>, tensor<i64>, tensor<9xi32>
    }
    %11 = call @_lu_solve(%8, %10#3, %arg1) : (tensor<9x9xf64>, tensor<9xi32>, tensor<9xf64>) -> tensor<9xf64>
    return %11 : tensor<9xf64>
  }
  func.func private @closed_call(%arg0: tensor<9xi32>, %arg1: tensor<i64>, %arg2: tensor<9xi32>) -> (tensor<i64>, tensor<9xi32>) {
    %c = stablehlo.constant dense<1> : tensor<i64>
    %0 = stablehlo.add %arg1, %c : tensor<i64>
    %c_0 = stablehlo.constant dense<0> : tensor<i64>
    %1 = stablehlo.compare LT, %arg1, %c_0, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %2 = stablehlo.convert %arg1 : tensor<i64>
    %c_1 = stablehlo.constant dense<9> : tensor<i64>
    %3 = stablehlo.add %2, %c_1 : tensor<i64>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<i1>, tensor<i64>
    %5 = stablehlo.dynamic_slice %arg0, %4, sizes = [1] : (tensor<9xi32>, tensor<i64>) -> tensor<1xi32>
    %6 = stablehlo.reshape %5 : (tensor<1xi32>) -> tensor<i32>
    %c_2 = stablehlo.constant dense<0> : tensor<i64>
    %7 = stablehlo.compare LT, %arg1, %c_2, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %8 = stablehlo.convert %arg1 : tensor<i64>
    %c_3 = stablehlo.constant dense<9> : tensor<i64>
    %9 = stablehlo.add %8, %c_3 : tensor<i64>
    %10 = stablehlo.select %7, %9, %arg1 : tensor<i1>, tensor<i64>
    %11 = stablehlo.dynamic_slice %arg2, %10, sizes = [1] : (tensor<9xi32>, tensor<i64>) -> tensor<1xi32>
    %12 = stablehlo.reshape %11 : (tensor<1xi32>) -> tensor<i32>
    %c_4 = stablehlo.constant dense<0> : tensor<i32>
    %13 = stablehlo.compare LT, %6, %c_4, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_5 = stablehlo.constant dense<9> : tensor<i32>
    %14 = stablehlo.add %6, %c_5 : tensor<i32>
    %15 = stablehlo.select %13, %14, %6 : tensor<i1>, tensor<i32>
    %16 = stablehlo.dynamic_slice %arg2, %15, sizes = [1] : (tensor<9xi32>, tensor<i32>) -> tensor<1xi32>
    %17 = stablehlo.reshape %16 : (tensor<1xi32>) -> tensor<i32>
    %c_6 = stablehlo.constant dense<0> : tensor<i64>
    %18 = stablehlo.compare LT, %arg1, %c_6, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %c_7 = stablehlo.constant dense<9> : tensor<i64>
    %19 = stablehlo.add %arg1, %c_7 : tensor<i64>
    %20 = stablehlo.select %18, %19, %arg1 : tensor<i1>, tensor<i64>
    %21 = stablehlo.convert %20 : (tensor<i64>) -> tensor<i32>
    %22 = stablehlo.broadcast_in_dim %21, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %23 = "stablehlo.scatter"(%arg2, %22, %17) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<9xi32>, tensor<1xi32>, tensor<i32>) -> tensor<9xi32>
    %c_8 = stablehlo.constant dense<0> : tensor<i32>
    %24 = stablehlo.compare LT, %6, %c_8, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_9 = stablehlo.constant dense<9> : tensor<i32>
    %25 = stablehlo.add %6, %c_9 : tensor<i32>
    %26 = stablehlo.select %24, %25, %6 : tensor<i1>, tensor<i32>
    %27 = stablehlo.broadcast_in_dim %26, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %28 = "stablehlo.scatter"(%23, %27, %12) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<9xi32>, tensor<1xi32>, tensor<i32>) -> tensor<9xi32>
    return %0, %28 : tensor<i64>, tensor<9xi32>
  }
  func.func private @_lu_solve(%arg0: tensor<9x9xf64>, %arg1: tensor<9xi32>, %arg2: tensor<9xf64>) -> tensor<9xf64> {
    %0 = stablehlo.broadcast_in_dim %arg2, dims = [0] : (tensor<9xf64>) -> tensor<9x1xf64>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<9xi32>
    %2 = stablehlo.compare LT, %arg1, %1, SIGNED : (tensor<9xi32>, tensor<9xi32>) -> tensor<9xi1>
    %c_0 = stablehlo.constant dense<9> : tensor<i32>
    %3 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<9xi32>
    %4 = stablehlo.add %arg1, %3 : tensor<9xi32>
    %5 = stablehlo.select %2, %4, %arg1 : tensor<9xi1>, tensor<9xi32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0] : (tensor<9xi32>) -> tensor<9x1xi32>
    %7 = "stablehlo.gather"(%0, %6) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1>}> : (tensor<9x1xf64>, tensor<9x1xi32>) -> tensor<9x1xf64>
    %8 = stablehlo.custom_call @lapack_dtrsm_ffi(%arg0, %7) {backend_config = "", mhlo.backend_config = {diag = 85 : ui8, side = 76 : ui8, trans_x = 78 : ui8, uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>]} : (tensor<9x9xf64>, tensor<9x1xf64>) -> tensor<9x1xf64>
    %9 = stablehlo.custom_call @lapack_dtrsm_ffi(%arg0, %8) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 76 : ui8, trans_x = 78 : ui8, uplo = 85 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>]} : (tensor<9x9xf64>, tensor<9x1xf64>) -> tensor<9x1xf64>
    %10 = stablehlo.reshape %9 : (tensor<9x1xf64>) -> tensor<9xf64>
    return %10 : tensor<9xf64>
  }
  func.func private @eigvalsh(%arg0: tensor<9x9xf64>) -> tensor<9xf64> {
    %0 = call @eigh(%arg0) : (tensor<9x9xf64>) -> tensor<9xf64>
    return %0 : tensor<9xf64>
  }
  func.func private @eigh(%arg0: tensor<9x9xf64>) -> tensor<9xf64> {
    %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<9x9xf64>) -> tensor<9x9xf64>
    %1 = stablehlo.add %arg0, %0 : tensor<9x9xf64>
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f64>) -> tensor<9x9xf64>
    %3 = stablehlo.divide %1, %2 : tensor<9x9xf64>
    %4:3 = stablehlo.custom_call @lapack_dsyevd_ffi(%3) {backend_config = "", mhlo.backend_config = {mode = 86 : ui8, uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>]} : (tensor<9x9xf64>) -> (tensor<9x9xf64>, tensor<9xf64>, tensor<i32>)
    %c = stablehlo.constant dense<0> : tensor<i32>
    %5 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<i32>
    %6 = stablehlo.compare EQ, %4#2, %5, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %7 = stablehlo.broadcast_in_dim %6, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_0 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %8 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f64>) -> tensor<9x9xf64>
    %9 = stablehlo.broadcast_in_dim %7, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<9x9xi1>
    %10 = stablehlo.select %9, %4#0, %8 : tensor<9x9xi1>, tensor<9x9xf64>
    %11 = stablehlo.broadcast_in_dim %6, dims = [] : (tensor<i1>) -> tensor<1xi1>
    %cst_1 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %12 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f64>) -> tensor<9xf64>
    %13 = stablehlo.broadcast_in_dim %11, dims = [0] : (tensor<1xi1>) -> tensor<9xi1>
    %14 = stablehlo.select %13, %4#1, %12 : tensor<9xi1>, tensor<9xf64>
    return %14 : tensor<9xf64>
  }
  func.func private @svd(%arg0: tensor<4x9xf64>) -> tensor<4xf64> {
    %0:5 = stablehlo.custom_call @lapack_dgesdd_ffi(%arg0) {backend_config = "", mhlo.backend_config = {mode = 78 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>]} : (tensor<4x9xf64>) -> (tensor<4x9xf64>, tensor<4xf64>, tensor<4x4xf64>, tensor<9x9xf64>, tensor<i32>)
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<i32>
    %2 = stablehlo.compare EQ, %0#4, %1, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %3 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<i1>) -> tensor<1xi1>
    %cst = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %4 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %5 = stablehlo.broadcast_in_dim %3, dims = [0] : (tensor<1xi1>) -> tensor<4xi1>
    %6 = stablehlo.select %5, %0#1, %4 : tensor<4xi1>, tensor<4xf64>
    return %6 : tensor<4xf64>
  }
  func.func private @qr(%arg0: tensor<9x3xf64>) -> tensor<9x3xf64> {
    %0:2 = stablehlo.custom_call @lapack_dgeqrf_ffi(%arg0) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>]} : (tensor<9x3xf64>) -> (tensor<9x3xf64>, tensor<3xf64>)
    %1 = stablehlo.custom_call @lapack_dorgqr_ffi(%0#0, %0#1) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>]} : (tensor<9x3xf64>, tensor<3xf64>) -> tensor<9x3xf64>
    %2 = stablehlo.slice %0#0 [0:3, 0:3] : (tensor<9x3xf64>) -> tensor<3x3xf64>
    %3 = stablehlo.iota dim = 0 : tensor<3x3xi64>
    %c = stablehlo.constant dense<-1> : tensor<i64>
    %4 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i64>) -> tensor<3x3xi64>
    %5 = stablehlo.add %3, %4 : tensor<3x3xi64>
    %6 = stablehlo.iota dim = 1 : tensor<3x3xi64>
    %7 = stablehlo.compare GE, %5, %6, SIGNED : (tensor<3x3xi64>, tensor<3x3xi64>) -> tensor<3x3xi1>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %8 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f64>) -> tensor<3x3xf64>
    %9 = stablehlo.select %7, %8, %2 : tensor<3x3xi1>, tensor<3x3xf64>
    return %1 : tensor<9x3xf64>
  }
}
