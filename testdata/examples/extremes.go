package main

func Extremes(xs []float64) (lo, hi float64, at int) {
	lo, hi = xs[0], xs[0]
	for i, x := range xs {
		if x < lo {
			lo, at = x, i
		}
		hi = max(hi, x)
	}
	return
}

func main() {}
