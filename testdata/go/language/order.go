// The order of evaluation and of initialisation, assignments, and loops.
package main

var (
	second = trace("second", first+1)
	first  = trace("first", 1)
	a, b   = both()
	table  = [...]string{2: "two", "three"}
)

func trace(name string, x int) int { print(name, " "); return x }
func both() (int, string)          { return trace("both", second), "b" }
func init()                        { println("init", a, b, len(table)) }

type stack struct{ items []int }

func (s *stack) grow() int { s.items = append(s.items, 0, 0, 0); return len(s.items) }

func each(limit int) func(func(int, string) bool) {
	return func(yield func(int, string) bool) {
		defer print("| ")
		for i := 0; i < limit && yield(i, table[i%4]); i++ {
		}
	}
}

func search() (found int) {
	defer func() { found *= 10 }()
outer:
	for i := range each(5) {
		for j, name := range each(4) {
			defer print("d", i, j, " ")
			switch {
			case j > i:
				continue outer
			case name == "two":
				return i + j
			}
		}
	}
	return -1
}

func main() {
	x := 1
	bump := func() int { x *= 10; return x }
	println(x, bump(), x+1)
	s := &stack{[]int{0}}
	s.items[0] = s.grow()
	println(s.items[0], cap(s.items))

	i, v := 0, []int{5, 6, 7}
	i, v[i] = 2, 9
	v[0], v[2] = v[2], v[0]
	println(i, v[0], v[1], v[2])

	var funcs []func() int
	for n := 0; n < 3; n++ {
		funcs = append(funcs, func() int { n += 10; return n })
	}
	println(funcs[0](), funcs[0](), funcs[2]())

	array := [3]int{1, 2, 3}
	for i, x := range array {
		array[2] = 100
		print(i, x, " ")
	}
	for i, r := range "aé\xff世" {
		print(i, ":", r, " ")
	}
	println(search())

	n := 0
again:
	switch n++; {
	case n < 3:
		goto again
	case n == 3:
		fallthrough
	default:
		println("fell", n)
	}
}
