// In the weak order the zeros are equal, and every NaN equals the others and is above infinity.
// run: '[-0, NaN, Inf, -1]' '[0, NaN, NaN, -2]'
// out: [true true false false]
// out: [false false true false]
!v = tensor<4xf32>
!b = tensor<4xi1>
func.func @main(%x: !v, %given: !v) -> (!b, !b) {
  %negative = stablehlo.negate %given : !v
  %is_nan = stablehlo.compare NE, %given, %given : (!v, !v) -> !b
  %y = stablehlo.select %is_nan, %negative, %given : !b, !v
  %equal = stablehlo.compare EQ, %x, %y, WEAKORDER : (!v, !v) -> !b
  %less = stablehlo.compare LT, %x, %y, WEAKORDER : (!v, !v) -> !b
  return %equal, %less : !b, !b
}
