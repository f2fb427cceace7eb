// What Go writes in assembly, by the package's own portable code. archExp is an op.

package math

func archFloor(x float64) float64    { return Floor(x) }
func archCeil(x float64) float64     { return Ceil(x) }
func archTrunc(x float64) float64    { return Trunc(x) }
func archExp2(x float64) float64     { return exp2(x) }
func archLog(x float64) float64      { return log(x) }
func archHypot(p, q float64) float64 { return hypot(p, q) }
func archMax(x, y float64) float64   { return max(x, y) }
func archMin(x, y float64) float64   { return min(x, y) }
