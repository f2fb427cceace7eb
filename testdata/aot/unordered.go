package main

// In each function x is +Inf or NaN. Where it is NaN, no comparison with y tells anything about y.

func infiniteOrNaN(c float64) float64 {
	var zero float64
	return float64(uint8(int(c))) / zero
}

func AfterMin(c, y float64, out []float64) int {
	out[0] = min(infiniteOrNaN(c), y)
	if y < 1 {
		return 1
	}
	out[1] = 5
	return 2
}

func AfterLessOrGreater(c, y float64, out []float64) int {
	x := infiniteOrNaN(c)
	if x < y || x > y {
		out[0] = 3
		return 0
	}
	if y < 1 {
		return 1
	}
	out[1] = 5
	return 2
}
