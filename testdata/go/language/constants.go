// Constant expressions, tables, comparisons of aggregates, and inference by assignment.
package main

import "unsafe"

const (
	huge  = 1 << 200
	third = 1.0 / 3
	z     = (1 + 2i) / (3 - 4i)
)

type record struct {
	flag  bool
	name  string
	parts [3]float32
	any   any
}

var names = [...]string{2: "two", 9: "nine", "ten"}
var nested = []record{{name: "a", any: 1}, {true, "b", [3]float32{1: 2.5}, "x"}}

func identity[T any](x T) T { return x }

func widen[T ~int8 | ~uint16](x T) (T, float64) { return x + 100, float64(x) }

func lookup(i int) int {
	return []int{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71}[i]
}

func main() {
	println(huge>>198, huge > huge-1, third*3 == 1, float32(third) == 1.0/3, "ab" < "b", z == z*1)
	println(real(z) < 0, int(imag(z)*10), min(3, 2.5) == 2.5, max("a", "b"), len(names), 7&^5, -7/2, -7%2)
	println(0x1p-2 == 0.25, 0b101, 0o17, 1_000, 'a'+1, huge/(huge>>3), ^0, len("é\u00e9\xff"))

	var r record
	println(unsafe.Sizeof(r), unsafe.Alignof(r.parts), unsafe.Offsetof(r.any))
	println(r == record{}, nested[0] == nested[1], nested[1] == record{true, "b", [3]float32{0, 2.5}, "x"})
	println(names[2], names[3] == "", names[10], lookup(0), lookup(19))

	var f func(string) string = identity
	p := new(len(f("four")))
	sum, wide := widen(int8(100))
	println(*p, sum, int(wide))
}
