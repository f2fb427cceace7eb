// A regular system has its solution. A singular one gives a multiple of its null vector, (1, -1).
// run: '[[0, 1], [0, 1]]' '[[2, 3], [1, 1]]' '[[1, 0], [1, 0]]' '[[[4], [7]], [[1], [0]]]'
// out: [[[0.5]] [[-1]]]
!d = tensor<2x2xf32>
!b = tensor<2x2x1xf32>
!r = tensor<2x1x1xf32>
func.func @main(%lower: !d, %diagonal: !d, %upper: !d, %b: !b) -> !r {
  %x = stablehlo.custom_call @tridiagonal_solve_perturbed_ffi(%lower, %diagonal, %upper, %b) : (!d, !d, !d, !b) -> !b
  %first = stablehlo.slice %x [0:2, 0:1, 0:1] : (!b) -> !r
  %second = stablehlo.slice %x [0:2, 1:2, 0:1] : (!b) -> !r
  %ratio = stablehlo.divide %first, %second : !r
  %rounded = stablehlo.reduce_precision %ratio, format = e8m10 : !r
  return %rounded : !r
}
