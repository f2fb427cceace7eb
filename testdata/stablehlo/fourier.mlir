// Transforms of composite, small prime and large prime length. XLA gave the answers; floats are in units of 0.0001.
// run: '[[-1.89,1.01,0.15,-0.68,1.15],[-0.79,-0.19,-1.46,-0.39,-1.19]]'
// out: [-2068 15216 -14820 10369 -8698 7710 -5287 -650 2534 -4308 -267300 15703 17429 0 -806 -1665 69 69 68 1 1 0]
module @jit_g {
  func.func public @main(%arg0: tensor<2x5xf64>) -> (tensor<22xi64>) {
    %0 = call @fft(%arg0) : (tensor<2x5xf64>) -> tensor<2x3xcomplex<f64>>
    %cst = stablehlo.constant dense<(0.000000e+00,1.000000e+00)> : tensor<complex<f64>>
    %1 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<complex<f64>>) -> tensor<2x3xcomplex<f64>>
    %2 = stablehlo.multiply %0, %1 : tensor<2x3xcomplex<f64>>
    %c = stablehlo.constant dense<0> : tensor<i64>
    %3 = call @_pad(%2, %c) : (tensor<2x3xcomplex<f64>>, tensor<i64>) -> tensor<2x3xcomplex<f64>>
    %4 = call @fft_0(%3) : (tensor<2x3xcomplex<f64>>) -> tensor<2x5xf64>
    %5 = call @resize(%arg0) : (tensor<2x5xf64>) -> tensor<66xf64>
    %6 = call @fft_1(%5) : (tensor<66xf64>) -> tensor<66xcomplex<f64>>
    %7 = stablehlo.slice %6 [0:3] : (tensor<66xcomplex<f64>>) -> tensor<3xcomplex<f64>>
    %8 = call @resize_2(%arg0) : (tensor<2x5xf64>) -> tensor<257xf64>
    %9 = call @fft_3(%8) : (tensor<257xf64>) -> tensor<257xcomplex<f64>>
    %10 = stablehlo.slice %9 [254:257] : (tensor<257xcomplex<f64>>) -> tensor<3xcomplex<f64>>
    %11 = stablehlo.reshape %4 : (tensor<2x5xf64>) -> tensor<10xf64>
    %12 = stablehlo.real %7 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %13 = stablehlo.imag %7 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %14 = stablehlo.real %10 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %15 = stablehlo.imag %10 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %16 = stablehlo.concatenate %11, %12, %13, %14, %15, dim = 0 : (tensor<10xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>) -> tensor<22xf64>
    %cst_0 = stablehlo.constant dense<1.000000e+04> : tensor<f64>
    %17 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f64>) -> tensor<22xf64>
    %18 = stablehlo.multiply %16, %17 : tensor<22xf64>
    %19 = stablehlo.round_nearest_even %18 : tensor<22xf64>
    %20 = stablehlo.convert %19 : (tensor<22xf64>) -> tensor<22xi64>
    return %20 : tensor<22xi64>
  }
  func.func private @fft(%arg0: tensor<2x5xf64>) -> tensor<2x3xcomplex<f64>> {
    %0 = stablehlo.fft %arg0, type = RFFT, length = [2, 5] : (tensor<2x5xf64>) -> tensor<2x3xcomplex<f64>>
    return %0 : tensor<2x3xcomplex<f64>>
  }
  func.func private @_pad(%arg0: tensor<2x3xcomplex<f64>>, %arg1: tensor<i64>) -> tensor<2x3xcomplex<f64>> {
    %0 = stablehlo.convert %arg1 : (tensor<i64>) -> tensor<complex<f64>>
    %1 = stablehlo.pad %arg0, %0, low = [0, 0], high = [0, 0], interior = [0, 0] : (tensor<2x3xcomplex<f64>>, tensor<complex<f64>>) -> tensor<2x3xcomplex<f64>>
    return %1 : tensor<2x3xcomplex<f64>>
  }
  func.func private @fft_0(%arg0: tensor<2x3xcomplex<f64>>) -> tensor<2x5xf64> {
    %0 = stablehlo.fft %arg0, type = IRFFT, length = [2, 5] : (tensor<2x3xcomplex<f64>>) -> tensor<2x5xf64>
    return %0 : tensor<2x5xf64>
  }
  func.func private @resize(%arg0: tensor<2x5xf64>) -> tensor<66xf64> {
    %0 = stablehlo.reshape %arg0 : (tensor<2x5xf64>) -> tensor<10xf64>
    %1 = stablehlo.reshape %0 : (tensor<10xf64>) -> tensor<1x10xf64>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<1x10xf64>) -> tensor<7x10xf64>
    %3 = stablehlo.reshape %2 : (tensor<7x10xf64>) -> tensor<70xf64>
    %4 = stablehlo.slice %3 [0:66] : (tensor<70xf64>) -> tensor<66xf64>
    return %4 : tensor<66xf64>
  }
  func.func private @fft_1(%arg0: tensor<66xf64>) -> tensor<66xcomplex<f64>> {
    %0 = stablehlo.convert %arg0 : (tensor<66xf64>) -> tensor<66xcomplex<f64>>
    %1 = stablehlo.fft %0, type = FFT, length = [66] : (tensor<66xcomplex<f64>>) -> tensor<66xcomplex<f64>>
    return %1 : tensor<66xcomplex<f64>>
  }
  func.func private @resize_2(%arg0: tensor<2x5xf64>) -> tensor<257xf64> {
    %0 = stablehlo.reshape %arg0 : (tensor<2x5xf64>) -> tensor<10xf64>
    %1 = stablehlo.reshape %0 : (tensor<10xf64>) -> tensor<1x10xf64>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<1x10xf64>) -> tensor<26x10xf64>
    %3 = stablehlo.reshape %2 : (tensor<26x10xf64>) -> tensor<260xf64>
    %4 = stablehlo.slice %3 [0:257] : (tensor<260xf64>) -> tensor<257xf64>
    return %4 : tensor<257xf64>
  }
  func.func private @fft_3(%arg0: tensor<257xf64>) -> tensor<257xcomplex<f64>> {
    %0 = stablehlo.convert %arg0 : (tensor<257xf64>) -> tensor<257xcomplex<f64>>
    %1 = stablehlo.fft %0, type = IFFT, length = [257] : (tensor<257xcomplex<f64>>) -> tensor<257xcomplex<f64>>
    return %1 : tensor<257xcomplex<f64>>
  }
}
