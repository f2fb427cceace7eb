// Complex arithmetic. XLA gave the answers; floats are in units of 0.0001.
// run: '[[0.05,1.8,-1.42],[1.79,-0.75,-0.31],[1.31,-0.36,0.2]]'
// out: [false false false]
// out: [-2286 44265 2302 10261 -41237 -737 -12286 34265 -7698 10261 -41237 -737 5826 6678 3739 15429 -3948 -29267 7301 10643 -6501 10403 -2617 -25058 9593 13693 1293 9329 -2739 -11986 5357 7022 890 -5210 1404 8247 1538 12608 -10365 29076 1868 -473 30744 -2942 1575 -1455 8008 -3114 53 -3040 -12195 9460 -14628 -27117 10059 9947 -9072 -42631 -543 -618 5319 8832 1900 6227 -888 -485 244 11222 -12830 13458 -13156 -9451 15464 4486 28538 -13458 13156 9451 15482 11161 -9721 6300 -1616 -1009 -109 21528 -18549 9773 -21182 -6679 -2177 22737 20851 488 -20055 5942 11869 14068 -11625 15371 -3539 -1775 13458 13156 9451 15464 -4486 -28538 119 4860 -7710 10616 -13251 -13166 -32016 26775 19203 1790 -27000 8804 279 9231 -9770 9996 -3846 -2133 17907 19500 14534 -4584 -23407 36899 6645 -1235 -13806 -88825 6004 3338 194844 3571 3668 -6039 19737 -18059 5558 -190 -844 24344 -10800 3782 31386 12105 3801 17900 18000 -3100 -13100 -7500 -2000 17326 47292 4300 7300]
module @jit_g {
  func.func public @main(%arg0: tensor<3x3xf64>) -> (tensor<3xi1>, tensor<163xi64>) {
    %0 = stablehlo.slice %arg0 [0:1, 0:3] : (tensor<3x3xf64>) -> tensor<1x3xf64>
    %1 = stablehlo.reshape %0 : (tensor<1x3xf64>) -> tensor<3xf64>
    %2 = stablehlo.slice %arg0 [1:2, 0:3] : (tensor<3x3xf64>) -> tensor<1x3xf64>
    %3 = stablehlo.reshape %2 : (tensor<1x3xf64>) -> tensor<3xf64>
    %4 = stablehlo.complex %1, %3 : tensor<3xcomplex<f64>>
    %5 = stablehlo.slice %arg0 [1:2, 0:3] : (tensor<3x3xf64>) -> tensor<1x3xf64>
    %6 = stablehlo.reshape %5 : (tensor<1x3xf64>) -> tensor<3xf64>
    %7 = stablehlo.slice %arg0 [2:3, 0:3] : (tensor<3x3xf64>) -> tensor<1x3xf64>
    %8 = stablehlo.reshape %7 : (tensor<1x3xf64>) -> tensor<3xf64>
    %9 = stablehlo.negate %8 : tensor<3xf64>
    %10 = stablehlo.complex %6, %9 : tensor<3xcomplex<f64>>
    %11 = stablehlo.exponential %4 : tensor<3xcomplex<f64>>
    %12 = stablehlo.exponential_minus_one %4 : tensor<3xcomplex<f64>>
    %13 = stablehlo.log %4 : tensor<3xcomplex<f64>>
    %14 = stablehlo.log_plus_one %4 : tensor<3xcomplex<f64>>
    %15 = stablehlo.sqrt %4 : tensor<3xcomplex<f64>>
    %16 = stablehlo.rsqrt %4 : tensor<3xcomplex<f64>>
    %17 = stablehlo.real %4 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %18 = stablehlo.imag %4 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %19 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %20 = stablehlo.compare EQ, %17, %19, FLOAT : (tensor<3xf64>, tensor<3xf64>) -> tensor<3xi1>
    %21 = stablehlo.sine %17 : tensor<3xf64>
    %22 = stablehlo.cosine %17 : tensor<3xf64>
    %23 = stablehlo.exponential_minus_one %18 : tensor<3xf64>
    %24 = stablehlo.negate %18 : tensor<3xf64>
    %25 = stablehlo.exponential_minus_one %24 : tensor<3xf64>
    %26 = stablehlo.subtract %23, %25 : tensor<3xf64>
    %cst_0 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %27 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %28 = stablehlo.divide %26, %27 : tensor<3xf64>
    %29 = stablehlo.add %23, %25 : tensor<3xf64>
    %cst_1 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %30 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %31 = stablehlo.add %29, %30 : tensor<3xf64>
    %cst_2 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %32 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %33 = stablehlo.divide %31, %32 : tensor<3xf64>
    %34 = stablehlo.multiply %21, %33 : tensor<3xf64>
    %35 = stablehlo.multiply %22, %28 : tensor<3xf64>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %36 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %37 = stablehlo.complex %36, %35 : tensor<3xcomplex<f64>>
    %38 = stablehlo.complex %34, %35 : tensor<3xcomplex<f64>>
    %39 = stablehlo.select %20, %37, %38 : tensor<3xi1>, tensor<3xcomplex<f64>>
    %40 = stablehlo.real %4 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %41 = stablehlo.imag %4 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %cst_4 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %42 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %43 = stablehlo.compare EQ, %40, %42, FLOAT : (tensor<3xf64>, tensor<3xf64>) -> tensor<3xi1>
    %44 = stablehlo.sine %40 : tensor<3xf64>
    %45 = stablehlo.cosine %40 : tensor<3xf64>
    %46 = stablehlo.exponential_minus_one %41 : tensor<3xf64>
    %47 = stablehlo.negate %41 : tensor<3xf64>
    %48 = stablehlo.exponential_minus_one %47 : tensor<3xf64>
    %49 = stablehlo.subtract %46, %48 : tensor<3xf64>
    %cst_5 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %50 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %51 = stablehlo.divide %49, %50 : tensor<3xf64>
    %52 = stablehlo.add %46, %48 : tensor<3xf64>
    %cst_6 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %53 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %54 = stablehlo.add %52, %53 : tensor<3xf64>
    %cst_7 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %55 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %56 = stablehlo.divide %54, %55 : tensor<3xf64>
    %57 = stablehlo.multiply %45, %56 : tensor<3xf64>
    %58 = stablehlo.negate %44 : tensor<3xf64>
    %59 = stablehlo.multiply %58, %51 : tensor<3xf64>
    %cst_8 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %60 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %61 = stablehlo.complex %57, %60 : tensor<3xcomplex<f64>>
    %62 = stablehlo.complex %57, %59 : tensor<3xcomplex<f64>>
    %63 = stablehlo.select %43, %61, %62 : tensor<3xi1>, tensor<3xcomplex<f64>>
    %64 = stablehlo.tan %4 : tensor<3xcomplex<f64>>
    %65 = stablehlo.tanh %4 : tensor<3xcomplex<f64>>
    %66 = stablehlo.negate %4 : tensor<3xcomplex<f64>>
    %67 = stablehlo.exponential %66 : tensor<3xcomplex<f64>>
    %cst_9 = stablehlo.constant dense<(1.000000e+00,0.000000e+00)> : tensor<complex<f64>>
    %68 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<complex<f64>>) -> tensor<3xcomplex<f64>>
    %69 = stablehlo.add %68, %67 : tensor<3xcomplex<f64>>
    %cst_10 = stablehlo.constant dense<(1.000000e+00,0.000000e+00)> : tensor<complex<f64>>
    %70 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<complex<f64>>) -> tensor<3xcomplex<f64>>
    %71 = stablehlo.divide %70, %69 : tensor<3xcomplex<f64>>
    %72 = chlo.asin %4 : tensor<3xcomplex<f64>> -> tensor<3xcomplex<f64>>
    %73 = chlo.acos %4 : tensor<3xcomplex<f64>> -> tensor<3xcomplex<f64>>
    %74 = chlo.atan %4 : tensor<3xcomplex<f64>> -> tensor<3xcomplex<f64>>
    %75 = chlo.sinh %4 : tensor<3xcomplex<f64>> -> tensor<3xcomplex<f64>>
    %76 = chlo.cosh %4 : tensor<3xcomplex<f64>> -> tensor<3xcomplex<f64>>
    %77 = chlo.asinh %4 : tensor<3xcomplex<f64>> -> tensor<3xcomplex<f64>>
    %78 = chlo.acosh %4 : tensor<3xcomplex<f64>> -> tensor<3xcomplex<f64>>
    %79 = chlo.atanh %4 : tensor<3xcomplex<f64>> -> tensor<3xcomplex<f64>>
    %80 = chlo.square %4 : tensor<3xcomplex<f64>> -> tensor<3xcomplex<f64>>
    %81 = stablehlo.sign %4 : tensor<3xcomplex<f64>>
    %82 = stablehlo.abs %4 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %83 = stablehlo.divide %4, %10 : tensor<3xcomplex<f64>>
    %84 = stablehlo.power %4, %10 : tensor<3xcomplex<f64>>
    %85 = stablehlo.atan2 %4, %10 : tensor<3xcomplex<f64>>
    %86 = stablehlo.multiply %4, %10 : tensor<3xcomplex<f64>>
    %87 = stablehlo.real %4 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %88 = stablehlo.real %10 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %89 = stablehlo.compare EQ, %87, %88, FLOAT : (tensor<3xf64>, tensor<3xf64>) -> tensor<3xi1>
    %90 = stablehlo.compare GT, %87, %88, FLOAT : (tensor<3xf64>, tensor<3xf64>) -> tensor<3xi1>
    %91 = stablehlo.imag %4 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %92 = stablehlo.imag %10 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %93 = stablehlo.compare GT, %91, %92, FLOAT : (tensor<3xf64>, tensor<3xf64>) -> tensor<3xi1>
    %94 = stablehlo.select %89, %93, %90 : tensor<3xi1>, tensor<3xi1>
    %95 = stablehlo.select %94, %4, %10 : tensor<3xi1>, tensor<3xcomplex<f64>>
    %96 = stablehlo.dot_general %4, %10, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3xcomplex<f64>>, tensor<3xcomplex<f64>>) -> tensor<complex<f64>>
    %cst_11 = stablehlo.constant dense<(0.000000e+00,0.000000e+00)> : tensor<complex<f64>>
    %97 = stablehlo.reduce(%4 init: %cst_11) applies stablehlo.add across dimensions = [0] : (tensor<3xcomplex<f64>>, tensor<complex<f64>>) -> tensor<complex<f64>>
    %98 = stablehlo.compare EQ, %4, %10, FLOAT : (tensor<3xcomplex<f64>>, tensor<3xcomplex<f64>>) -> tensor<3xi1>
    %99 = stablehlo.reshape %96 : (tensor<complex<f64>>) -> tensor<1xcomplex<f64>>
    %100 = stablehlo.reshape %97 : (tensor<complex<f64>>) -> tensor<1xcomplex<f64>>
    %101 = stablehlo.real %11 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %102 = stablehlo.imag %11 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %103 = stablehlo.real %12 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %104 = stablehlo.imag %12 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %105 = stablehlo.real %13 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %106 = stablehlo.imag %13 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %107 = stablehlo.real %14 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %108 = stablehlo.imag %14 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %109 = stablehlo.real %15 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %110 = stablehlo.imag %15 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %111 = stablehlo.real %16 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %112 = stablehlo.imag %16 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %113 = stablehlo.real %39 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %114 = stablehlo.imag %39 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %115 = stablehlo.real %63 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %116 = stablehlo.imag %63 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %117 = stablehlo.real %64 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %118 = stablehlo.imag %64 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %119 = stablehlo.real %65 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %120 = stablehlo.imag %65 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %121 = stablehlo.real %71 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %122 = stablehlo.imag %71 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %123 = stablehlo.real %72 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %124 = stablehlo.imag %72 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %125 = stablehlo.real %73 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %126 = stablehlo.imag %73 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %127 = stablehlo.real %74 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %128 = stablehlo.imag %74 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %129 = stablehlo.real %75 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %130 = stablehlo.imag %75 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %131 = stablehlo.real %76 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %132 = stablehlo.imag %76 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %133 = stablehlo.real %77 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %134 = stablehlo.imag %77 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %135 = stablehlo.real %78 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %136 = stablehlo.imag %78 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %137 = stablehlo.real %79 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %138 = stablehlo.imag %79 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %139 = stablehlo.real %80 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %140 = stablehlo.imag %80 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %141 = stablehlo.real %81 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %142 = stablehlo.imag %81 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %143 = stablehlo.real %83 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %144 = stablehlo.imag %83 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %145 = stablehlo.real %84 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %146 = stablehlo.imag %84 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %147 = stablehlo.real %85 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %148 = stablehlo.imag %85 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %149 = stablehlo.real %86 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %150 = stablehlo.imag %86 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %151 = stablehlo.real %95 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %152 = stablehlo.imag %95 : (tensor<3xcomplex<f64>>) -> tensor<3xf64>
    %153 = stablehlo.real %99 : (tensor<1xcomplex<f64>>) -> tensor<1xf64>
    %154 = stablehlo.imag %99 : (tensor<1xcomplex<f64>>) -> tensor<1xf64>
    %155 = stablehlo.real %100 : (tensor<1xcomplex<f64>>) -> tensor<1xf64>
    %156 = stablehlo.imag %100 : (tensor<1xcomplex<f64>>) -> tensor<1xf64>
    %157 = stablehlo.concatenate %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, dim = 0 : (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>) -> tensor<48xf64>
    %158 = stablehlo.concatenate %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127, %128, %129, %130, %131, %132, dim = 0 : (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>) -> tensor<48xf64>
    %159 = stablehlo.concatenate %133, %134, %135, %136, %137, %138, %139, %140, %141, %142, %82, %143, %144, %145, %146, %147, dim = 0 : (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>) -> tensor<48xf64>
    %160 = stablehlo.concatenate %148, %149, %150, %151, %152, %153, %154, %155, %156, dim = 0 : (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<3xf64>, tensor<1xf64>, tensor<1xf64>, tensor<1xf64>, tensor<1xf64>) -> tensor<19xf64>
    %161 = stablehlo.concatenate %157, %158, %159, %160, dim = 0 : (tensor<48xf64>, tensor<48xf64>, tensor<48xf64>, tensor<19xf64>) -> tensor<163xf64>
    %cst_12 = stablehlo.constant dense<1.000000e+04> : tensor<f64>
    %162 = stablehlo.broadcast_in_dim %cst_12, dims = [] : (tensor<f64>) -> tensor<163xf64>
    %163 = stablehlo.multiply %161, %162 : tensor<163xf64>
    %164 = stablehlo.round_nearest_even %163 : tensor<163xf64>
    %165 = stablehlo.convert %164 : (tensor<163xf64>) -> tensor<163xi64>
    return %98, %165 : tensor<3xi1>, tensor<163xi64>
  }
}
