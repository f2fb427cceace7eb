package p

type T struct{ x int }

func (*T) M() {}

func two() (int, string)   { return 1 } // ERROR want 2, have 1
func Pick[E any](a, b E) E { return a }

func unused() {
	x := 1 // ERROR declared and not used: x
}

func falls(ok bool) int {
	for ok {
	}
} // ERROR missing return

func jumps() {
	goto end // ERROR jumps over
	y := 1
end:
	_ = y
	break // ERROR not in a loop
}

func mistakes(s []int, m map[string]T, e interface{ M() }, n uint8) {
	a, b, c := two() // ERROR 3 variables but 2 values
	_, _, _ = a.field, b+1, c()
	s[1.5] = 0             // ERROR must be an integer
	m["k"].x = 1           // ERROR cannot assign
	e = T{}                // ERROR pointer receiver
	_ = n + 256            // ERROR overflows
	_ = s == s             // ERROR operator == is not defined
	_ = Pick(1, "a")       // ERROR mismatched types
	_ = e.(string)         // ERROR impossible type assertion
	var _ float64 = 1 << n // ERROR cannot use
	len(s)                 // ERROR is not used
	switch n {
	case 1, 1: // ERROR duplicate
	}
}
