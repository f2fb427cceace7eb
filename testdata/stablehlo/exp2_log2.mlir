// Powers of two are exact, down to subnormal numbers.
// run: '[1, 8, -149, 127, 128, -Inf, NaN, -126]'
// out: [2 256 1e-45 1.7014118e+38 +Inf 0 NaN 1.1754944e-38]
// out: [1 8 -149 127 +Inf -Inf NaN -126]
// out: [0 3 NaN 6.9886847 7 NaN NaN NaN]
!v = tensor<8xf32>
func.func @main(%x: !v) -> (!v, !v, !v) {
  %up = stablehlo.exp2 %x : !v
  %down = stablehlo.log2 %up : !v
  %accurate = stablehlo.log2 %x {result_accuracy = #stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<HIGHEST>>} : !v
  return %up, %down, %accurate : !v, !v, !v
}
