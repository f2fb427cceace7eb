// A complex arctangent near the largest float64, in thousandths.
// run: 1e+308 1e+308
// out: 1571
// out: 0
// out: false
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<f64>, %arg1: tensor<f64>) -> (tensor<i32> {jax.result_info = "result[0]"}, tensor<i32> {jax.result_info = "result[1]"}, tensor<i1> {jax.result_info = "result[2]"}) {
    %0 = stablehlo.complex %arg0, %arg1 : tensor<complex<f64>>
    %1 = chlo.atan %0 : tensor<complex<f64>> -> tensor<complex<f64>>
    %2 = stablehlo.real %1 : (tensor<complex<f64>>) -> tensor<f64>
    %cst = stablehlo.constant dense<1.000000e+03> : tensor<f64>
    %3 = stablehlo.multiply %2, %cst : tensor<f64>
    %4 = call @round(%3) : (tensor<f64>) -> tensor<f64>
    %5 = stablehlo.convert %4 : (tensor<f64>) -> tensor<i32>
    %6 = stablehlo.imag %1 : (tensor<complex<f64>>) -> tensor<f64>
    %cst_0 = stablehlo.constant dense<1.000000e+03> : tensor<f64>
    %7 = stablehlo.multiply %6, %cst_0 : tensor<f64>
    %8 = call @round(%7) : (tensor<f64>) -> tensor<f64>
    %9 = stablehlo.convert %8 : (tensor<f64>) -> tensor<i32>
    %10 = stablehlo.compare NE, %1, %1, FLOAT : (tensor<complex<f64>>, tensor<complex<f64>>) -> tensor<i1>
    return %5, %9, %10 : tensor<i32>, tensor<i32>, tensor<i1>
  }
  func.func private @round(%arg0: tensor<f64>) -> tensor<f64> {
    %0 = stablehlo.round_nearest_even %arg0 : tensor<f64>
    return %0 : tensor<f64>
  }
}
