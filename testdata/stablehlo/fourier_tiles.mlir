// Real 2-D transforms by rows and by columns: several tiles, a large prime radix, and a long row.
// XLA gave the answers, which are weighted sums in units of 0.01.
// run: 0.125
// out: [173956 -3180 45002 2835 -975702 2086]
module @jit_f {
  func.func public @main(%arg0: tensor<f64>) -> (tensor<6xi64>) {
    %0 = stablehlo.iota dim = 0 : tensor<5760xf64>
    %1 = stablehlo.reshape %0 : (tensor<5760xf64>) -> tensor<3x48x40xf64>
    %2 = stablehlo.multiply %1, %1 : tensor<3x48x40xf64>
    %3 = stablehlo.convert %arg0 : tensor<f64>
    %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<f64>) -> tensor<3x48x40xf64>
    %5 = stablehlo.multiply %2, %4 : tensor<3x48x40xf64>
    %6 = stablehlo.sine %5 : tensor<3x48x40xf64>
    %7 = call @fft(%6) : (tensor<3x48x40xf64>) -> tensor<3x48x21xcomplex<f64>>
    %8 = stablehlo.iota dim = 0 : tensor<3024xf64>
    %9 = stablehlo.reshape %8 : (tensor<3024xf64>) -> tensor<3x48x21xf64>
    %10 = stablehlo.cosine %9 : tensor<3x48x21xf64>
    %11 = stablehlo.real %7 : (tensor<3x48x21xcomplex<f64>>) -> tensor<3x48x21xf64>
    %12 = stablehlo.multiply %11, %10 : tensor<3x48x21xf64>
    %13 = stablehlo.imag %7 : (tensor<3x48x21xcomplex<f64>>) -> tensor<3x48x21xf64>
    %14 = stablehlo.multiply %13, %10 : tensor<3x48x21xf64>
    %15 = stablehlo.complex %12, %14 : tensor<3x48x21xcomplex<f64>>
    %16 = call @fft_0(%15) : (tensor<3x48x21xcomplex<f64>>) -> tensor<3x48x40xf64>
    %17 = stablehlo.imag %7 : (tensor<3x48x21xcomplex<f64>>) -> tensor<3x48x21xf64>
    %18 = stablehlo.multiply %17, %10 : tensor<3x48x21xf64>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %19 = stablehlo.reduce(%18 init: %cst) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<3x48x21xf64>, tensor<f64>) -> tensor<f64>
    %20 = stablehlo.broadcast_in_dim %19, dims = [] : (tensor<f64>) -> tensor<1xf64>
    %21 = stablehlo.multiply %16, %6 : tensor<3x48x40xf64>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %22 = stablehlo.reduce(%21 init: %cst_0) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<3x48x40xf64>, tensor<f64>) -> tensor<f64>
    %23 = stablehlo.broadcast_in_dim %22, dims = [] : (tensor<f64>) -> tensor<1xf64>
    %24 = stablehlo.iota dim = 0 : tensor<5476xf64>
    %25 = stablehlo.reshape %24 : (tensor<5476xf64>) -> tensor<2x37x74xf64>
    %26 = stablehlo.multiply %25, %25 : tensor<2x37x74xf64>
    %27 = stablehlo.convert %arg0 : tensor<f64>
    %28 = stablehlo.broadcast_in_dim %27, dims = [] : (tensor<f64>) -> tensor<2x37x74xf64>
    %29 = stablehlo.multiply %26, %28 : tensor<2x37x74xf64>
    %30 = stablehlo.sine %29 : tensor<2x37x74xf64>
    %31 = call @fft_1(%30) : (tensor<2x37x74xf64>) -> tensor<2x37x38xcomplex<f64>>
    %32 = stablehlo.iota dim = 0 : tensor<2812xf64>
    %33 = stablehlo.reshape %32 : (tensor<2812xf64>) -> tensor<2x37x38xf64>
    %34 = stablehlo.cosine %33 : tensor<2x37x38xf64>
    %35 = stablehlo.real %31 : (tensor<2x37x38xcomplex<f64>>) -> tensor<2x37x38xf64>
    %36 = stablehlo.multiply %35, %34 : tensor<2x37x38xf64>
    %37 = stablehlo.imag %31 : (tensor<2x37x38xcomplex<f64>>) -> tensor<2x37x38xf64>
    %38 = stablehlo.multiply %37, %34 : tensor<2x37x38xf64>
    %39 = stablehlo.complex %36, %38 : tensor<2x37x38xcomplex<f64>>
    %40 = call @fft_2(%39) : (tensor<2x37x38xcomplex<f64>>) -> tensor<2x37x74xf64>
    %41 = stablehlo.imag %31 : (tensor<2x37x38xcomplex<f64>>) -> tensor<2x37x38xf64>
    %42 = stablehlo.multiply %41, %34 : tensor<2x37x38xf64>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %43 = stablehlo.reduce(%42 init: %cst_1) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x37x38xf64>, tensor<f64>) -> tensor<f64>
    %44 = stablehlo.broadcast_in_dim %43, dims = [] : (tensor<f64>) -> tensor<1xf64>
    %45 = stablehlo.multiply %40, %30 : tensor<2x37x74xf64>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %46 = stablehlo.reduce(%45 init: %cst_2) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<2x37x74xf64>, tensor<f64>) -> tensor<f64>
    %47 = stablehlo.broadcast_in_dim %46, dims = [] : (tensor<f64>) -> tensor<1xf64>
    %48 = stablehlo.iota dim = 0 : tensor<20790xf64>
    %49 = stablehlo.reshape %48 : (tensor<20790xf64>) -> tensor<1x9x2310xf64>
    %50 = stablehlo.multiply %49, %49 : tensor<1x9x2310xf64>
    %51 = stablehlo.convert %arg0 : tensor<f64>
    %52 = stablehlo.broadcast_in_dim %51, dims = [] : (tensor<f64>) -> tensor<1x9x2310xf64>
    %53 = stablehlo.multiply %50, %52 : tensor<1x9x2310xf64>
    %54 = stablehlo.sine %53 : tensor<1x9x2310xf64>
    %55 = call @fft_3(%54) : (tensor<1x9x2310xf64>) -> tensor<1x9x1156xcomplex<f64>>
    %56 = stablehlo.iota dim = 0 : tensor<10404xf64>
    %57 = stablehlo.reshape %56 : (tensor<10404xf64>) -> tensor<1x9x1156xf64>
    %58 = stablehlo.cosine %57 : tensor<1x9x1156xf64>
    %59 = stablehlo.real %55 : (tensor<1x9x1156xcomplex<f64>>) -> tensor<1x9x1156xf64>
    %60 = stablehlo.multiply %59, %58 : tensor<1x9x1156xf64>
    %61 = stablehlo.imag %55 : (tensor<1x9x1156xcomplex<f64>>) -> tensor<1x9x1156xf64>
    %62 = stablehlo.multiply %61, %58 : tensor<1x9x1156xf64>
    %63 = stablehlo.complex %60, %62 : tensor<1x9x1156xcomplex<f64>>
    %64 = call @fft_4(%63) : (tensor<1x9x1156xcomplex<f64>>) -> tensor<1x9x2310xf64>
    %65 = stablehlo.imag %55 : (tensor<1x9x1156xcomplex<f64>>) -> tensor<1x9x1156xf64>
    %66 = stablehlo.multiply %65, %58 : tensor<1x9x1156xf64>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %67 = stablehlo.reduce(%66 init: %cst_3) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<1x9x1156xf64>, tensor<f64>) -> tensor<f64>
    %68 = stablehlo.broadcast_in_dim %67, dims = [] : (tensor<f64>) -> tensor<1xf64>
    %69 = stablehlo.multiply %64, %54 : tensor<1x9x2310xf64>
    %cst_4 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %70 = stablehlo.reduce(%69 init: %cst_4) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<1x9x2310xf64>, tensor<f64>) -> tensor<f64>
    %71 = stablehlo.broadcast_in_dim %70, dims = [] : (tensor<f64>) -> tensor<1xf64>
    %72 = stablehlo.concatenate %20, %23, %44, %47, %68, %71, dim = 0 : (tensor<1xf64>, tensor<1xf64>, tensor<1xf64>, tensor<1xf64>, tensor<1xf64>, tensor<1xf64>) -> tensor<6xf64>
    %cst_5 = stablehlo.constant dense<1.000000e+02> : tensor<f64>
    %73 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f64>) -> tensor<6xf64>
    %74 = stablehlo.multiply %72, %73 : tensor<6xf64>
    %75 = stablehlo.convert %74 : (tensor<6xf64>) -> tensor<6xi64>
    return %75 : tensor<6xi64>
  }
  func.func private @fft(%arg0: tensor<3x48x40xf64>) -> tensor<3x48x21xcomplex<f64>> {
    %0 = stablehlo.fft %arg0, type = RFFT, length = [48, 40] : (tensor<3x48x40xf64>) -> tensor<3x48x21xcomplex<f64>>
    return %0 : tensor<3x48x21xcomplex<f64>>
  }
  func.func private @fft_0(%arg0: tensor<3x48x21xcomplex<f64>>) -> tensor<3x48x40xf64> {
    %0 = stablehlo.fft %arg0, type = IRFFT, length = [48, 40] : (tensor<3x48x21xcomplex<f64>>) -> tensor<3x48x40xf64>
    return %0 : tensor<3x48x40xf64>
  }
  func.func private @fft_1(%arg0: tensor<2x37x74xf64>) -> tensor<2x37x38xcomplex<f64>> {
    %0 = stablehlo.fft %arg0, type = RFFT, length = [37, 74] : (tensor<2x37x74xf64>) -> tensor<2x37x38xcomplex<f64>>
    return %0 : tensor<2x37x38xcomplex<f64>>
  }
  func.func private @fft_2(%arg0: tensor<2x37x38xcomplex<f64>>) -> tensor<2x37x74xf64> {
    %0 = stablehlo.fft %arg0, type = IRFFT, length = [37, 74] : (tensor<2x37x38xcomplex<f64>>) -> tensor<2x37x74xf64>
    return %0 : tensor<2x37x74xf64>
  }
  func.func private @fft_3(%arg0: tensor<1x9x2310xf64>) -> tensor<1x9x1156xcomplex<f64>> {
    %0 = stablehlo.fft %arg0, type = RFFT, length = [9, 2310] : (tensor<1x9x2310xf64>) -> tensor<1x9x1156xcomplex<f64>>
    return %0 : tensor<1x9x1156xcomplex<f64>>
  }
  func.func private @fft_4(%arg0: tensor<1x9x1156xcomplex<f64>>) -> tensor<1x9x2310xf64> {
    %0 = stablehlo.fft %arg0, type = IRFFT, length = [9, 2310] : (tensor<1x9x1156xcomplex<f64>>) -> tensor<1x9x2310xf64>
    return %0 : tensor<1x9x2310xf64>
  }
}
