package parts

type Point struct {
	X int8
	Y float64
}

var labels = map[int]func() string{1: func() string { return "one" }, 2: func() string { return "two" }}
var count int

func Keep(points []Point, class int) (kept []Point, label string, calls int) {
	for _, p := range points[:class+1] {
		kept = append(kept, p)
	}
	count++
	return kept, labels[class](), count
}
