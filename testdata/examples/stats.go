// Package main has a function of several results; `make demo` dumps and runs it.
package main

// Summary returns the extremes and the mean of xs, and whether it had any elements.
func Summary(xs []float64) (lo, hi, mean float64, ok bool) {
	if len(xs) == 0 {
		return 0, 0, 0, false
	}
	lo, hi = xs[0], xs[0]
	for _, x := range xs {
		lo, hi = min(lo, x), max(hi, x)
		mean += x
	}
	return lo, hi, mean / float64(len(xs)), true
}

func main() {
	println(Summary([]float64{3, -1, 4, 1.5}))
}
