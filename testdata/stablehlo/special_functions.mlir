// CHLO. XLA gave the answers; floats are in units of 0.0001.
// run: '[-1.93,-0.31,0.5,1.62]'
// out: [-13054 -1556 2527 9442 28762 17264 13181 6266 -20139 -1563 2554 11270 -8564 -1544 2475 7405 -11219 -1556 2526 9015 15029 10120 10314 13464 -8277 -1735 2763 7480 18277 11735 7237 2520 -14908 -1382 2253 9267 9312 240 625 6561 2759 4613 5622 6921 -10000 -10000 10000 10000 -561244 1820 56715 425659 120297 316159 17937 30242 -784 -1782 1469 853 17377 7684 9624 16177 5842 8737 8165 6178 444 21303 13415 949 -4676 4492 -1082 278 -2500 -625 1250 2500 -990000 -30000 40000 140000 -20000 0 10000 20000]
module @jit_g {
  func.func public @main(%arg0: tensor<4xf64>) -> (tensor<88xi64>) {
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %1 = stablehlo.divide %arg0, %0 : tensor<4xf64>
    %2 = chlo.asin %1 : tensor<4xf64> -> tensor<4xf64>
    %3 = chlo.acos %1 : tensor<4xf64> -> tensor<4xf64>
    %4 = chlo.atanh %1 : tensor<4xf64> -> tensor<4xf64>
    %5 = chlo.asinh %1 : tensor<4xf64> -> tensor<4xf64>
    %6 = chlo.sinh %1 : tensor<4xf64> -> tensor<4xf64>
    %7 = chlo.cosh %1 : tensor<4xf64> -> tensor<4xf64>
    %8 = chlo.erf %1 : tensor<4xf64> -> tensor<4xf64>
    %9 = chlo.erfc %1 : tensor<4xf64> -> tensor<4xf64>
    %10 = chlo.erf_inv %1 : tensor<4xf64> -> tensor<4xf64>
    %11 = chlo.square %1 : tensor<4xf64> -> tensor<4xf64>
    %12 = stablehlo.negate %1 : tensor<4xf64>
    %13 = stablehlo.exponential %12 : tensor<4xf64>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f64>
    %14 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %15 = stablehlo.add %14, %13 : tensor<4xf64>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f64>
    %16 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %17 = stablehlo.divide %16, %15 : tensor<4xf64>
    %18 = stablehlo.sign %1 : tensor<4xf64>
    %cst_2 = stablehlo.constant dense<1.301000e+01> : tensor<f64>
    %19 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %20 = stablehlo.multiply %arg0, %19 : tensor<4xf64>
    %21 = chlo.lgamma %20 : tensor<4xf64> -> tensor<4xf64>
    %22 = chlo.digamma %20 : tensor<4xf64> -> tensor<4xf64>
    %23 = chlo.bessel_i1e %20 : tensor<4xf64> -> tensor<4xf64>
    %24 = stablehlo.abs %arg0 : tensor<4xf64>
    %cst_3 = stablehlo.constant dense<1.000000e+00> : tensor<f64>
    %25 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %26 = stablehlo.add %24, %25 : tensor<4xf64>
    %27 = chlo.acosh %26 : tensor<4xf64> -> tensor<4xf64>
    %28 = stablehlo.rsqrt %26 : tensor<4xf64>
    %29 = stablehlo.abs %arg0 : tensor<4xf64>
    %cst_4 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %30 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %31 = stablehlo.add %29, %30 : tensor<4xf64>
    %32 = stablehlo.abs %arg0 : tensor<4xf64>
    %cst_5 = stablehlo.constant dense<5.000000e-01> : tensor<f64>
    %33 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %34 = stablehlo.add %32, %33 : tensor<4xf64>
    %35 = chlo.zeta %31, %34 : tensor<4xf64>, tensor<4xf64> -> tensor<4xf64>
    %36 = stablehlo.iota dim = 0 : tensor<4xf64>
    %cst_6 = stablehlo.constant dense<3.000000e+00> : tensor<f64>
    %37 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %38 = stablehlo.add %arg0, %37 : tensor<4xf64>
    %39 = chlo.polygamma %36, %38 : tensor<4xf64>, tensor<4xf64> -> tensor<4xf64>
    %cst_7 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %40 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %41 = stablehlo.multiply %arg0, %40 : tensor<4xf64>
    %42 = chlo.next_after %arg0, %41 : tensor<4xf64>, tensor<4xf64> -> tensor<4xf64>
    %43 = stablehlo.subtract %42, %arg0 : tensor<4xf64>
    %cst_8 = stablehlo.constant dense<0x4310000000000000> : tensor<f64>
    %44 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %45 = stablehlo.multiply %43, %44 : tensor<4xf64>
    %cst_9 = stablehlo.constant dense<9.000000e+00> : tensor<f64>
    %46 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %47 = stablehlo.multiply %arg0, %46 : tensor<4xf64>
    %48 = stablehlo.reduce_precision %47, format = e3m2 : tensor<4xf64>
    %c = stablehlo.constant dense<99> : tensor<i64>
    %c_10 = stablehlo.constant dense<-99> : tensor<i64>
    %49 = call @clip(%48, %c, %c_10) : (tensor<4xf64>, tensor<i64>, tensor<i64>) -> tensor<4xf64>
    %50 = stablehlo.round_nearest_afz %arg0 : tensor<4xf64>
    %51 = stablehlo.concatenate %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %17, %18, %21, %22, %23, %27, dim = 0 : (tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>) -> tensor<64xf64>
    %52 = stablehlo.concatenate %28, %35, %39, %45, %49, %50, dim = 0 : (tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>) -> tensor<24xf64>
    %53 = stablehlo.concatenate %51, %52, dim = 0 : (tensor<64xf64>, tensor<24xf64>) -> tensor<88xf64>
    %cst_11 = stablehlo.constant dense<1.000000e+04> : tensor<f64>
    %54 = stablehlo.broadcast_in_dim %cst_11, dims = [] : (tensor<f64>) -> tensor<88xf64>
    %55 = stablehlo.multiply %53, %54 : tensor<88xf64>
    %56 = stablehlo.round_nearest_even %55 : tensor<88xf64>
    %57 = stablehlo.convert %56 : (tensor<88xf64>) -> tensor<88xi64>
    return %57 : tensor<88xi64>
  }
  func.func private @clip(%arg0: tensor<4xf64>, %arg1: tensor<i64>, %arg2: tensor<i64>) -> tensor<4xf64> {
    %0 = stablehlo.convert %arg2 : (tensor<i64>) -> tensor<f64>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %2 = stablehlo.maximum %1, %arg0 : tensor<4xf64>
    %3 = stablehlo.convert %arg1 : (tensor<i64>) -> tensor<f64>
    %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %5 = stablehlo.minimum %4, %2 : tensor<4xf64>
    return %5 : tensor<4xf64>
  }
}
