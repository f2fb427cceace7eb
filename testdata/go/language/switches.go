// Switches that become jump tables and binary searches.
package main

func dense(x int8) int {
	switch x {
	case -128, 127:
		return 1
	case -3:
		return 2
	case -2:
		fallthrough
	case -1:
		return 3
	case 0:
		return 4
	case 1, 3, 5:
		return 5
	case 2:
		return 6
	default:
		return 7
	case 4:
		return 8
	case 7:
		return 9
	case 40, 41, 42, 43:
		return 10
	}
}

func sparse(x uint64) int {
	switch x {
	case 0:
		return 1
	case 1 << 63:
		return 2
	case 1<<64 - 1:
		return 3
	case 1<<63 - 1:
		return 4
	case 1000, 1002, 1004, 1006, 1008, 1010, 1012, 1014, 1016:
		return 5
	}
	return 0
}

var calls int

func probe(x int) int { calls++; return x }

// Cases that are not constant are evaluated in order, and only if those before them fail.
func mixed(x int) int {
	switch x {
	case 1, 2, 3, 4:
		return 1
	case probe(6):
		return 2
	case 5, 6, 7, 8:
		return 3
	}
	return 4
}

func keyword(s string) int {
	switch s {
	case "":
		return 1
	case "for", "fox", "fix", "var":
		return 2
	case "far":
		return 3
	case "func", "f\xffnc":
		return 4
	case "fallthrough":
		return 5
	}
	return 0
}

type named int

func (named) String() string { return "named" }

func kind[T any](x any) int {
	switch v := x.(type) {
	case T:
		return 1
	case int:
		return v
	case int8, int16:
		return 3
	case string:
		return len(v)
	case []int:
		return 5
	case *named:
		return 6
	case interface{ String() string }:
		return 7
	case named:
		return 8
	case nil:
		return 9
	}
	return 0
}

func main() {
	hash := 0
	for x := -128; x < 128; x++ {
		hash = hash*31 + dense(int8(x))
	}
	println(hash)
	for _, x := range []uint64{0, 1, 999, 1000, 1001, 1016, 1017, 1<<63 - 1, 1 << 63, 1<<63 + 1, 1<<64 - 1} {
		print(sparse(x), " ")
	}
	for x := range 10 {
		print(mixed(x), ":", calls, " ")
	}
	for _, s := range []string{"", "f", "for", "fox", "fix", "fax", "far", "var", "vor", "func", "f\xffnc", "fanc", "fallthrough"} {
		print(keyword(s), " ")
	}
	for _, x := range []any{20, int8(1), int16(1), "four", []int{}, new(named), named(1), nil, 1.5} {
		print(kind[float64](x), kind[int](x), " ")
	}
	println()
}
