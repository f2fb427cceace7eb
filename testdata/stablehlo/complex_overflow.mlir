// No intermediate value overflows where the result is finite. The values are NumPy's, in long double.
// run: '(1.7e308+1.7e308i)' '(710.6+0.9i)'
// out: (1+0i)
// out: (710.0734+0.7853982i)
// out: (0.7853982+710.76654i)
// out: (0.70710677+0.70710677i)
// out: (710.0734+0.7853982i)
// out: (709.90686+0.9i)
!z = tensor<complex<f64>>
!c = tensor<complex<f32>>
func.func @main(%z: !z, %w: !z) -> (!c, !c, !c, !c, !c, !c) {
  %0 = stablehlo.divide %z, %z : !z
  %1 = stablehlo.log %z : !z
  %2 = chlo.asin %z : !z -> !z
  %3 = stablehlo.sign %z : !z
  %root = stablehlo.sqrt %z : !z
  %half = stablehlo.log %root : !z
  %4 = stablehlo.add %half, %half : !z
  %cosh = chlo.cosh %w : !z -> !z
  %5 = stablehlo.log %cosh : !z
  %r0 = stablehlo.convert %0 : (!z) -> !c
  %r1 = stablehlo.convert %1 : (!z) -> !c
  %r2 = stablehlo.convert %2 : (!z) -> !c
  %r3 = stablehlo.convert %3 : (!z) -> !c
  %r4 = stablehlo.convert %4 : (!z) -> !c
  %r5 = stablehlo.convert %5 : (!z) -> !c
  return %r0, %r1, %r2, %r3, %r4, %r5 : !c, !c, !c, !c, !c, !c
}
