// An infinity over a finite number is an infinity, and the reverse is zero, as in C and in XLA.
// run: '[(NaN+Infi), (Inf+NaNi), (1+1i), (Inf+Infi), (NaN+1i)]' '[(1-2i), (2+1i), (NaN+Infi), (Inf+1i), (1+1i)]'
// out: [(-Inf+Infi) (+Inf-Infi) (0-0i) (NaN+NaNi) (NaN+NaNi)]
!z = tensor<5xcomplex<f32>>
func.func @main(%x: !z, %y: !z) -> !z {
  %0 = stablehlo.divide %x, %y : !z
  return %0 : !z
}
