package m

type Counter struct { // stays here
	// a is first.
	a, b bool `json:"a"` // two flags

	/* hits counts. */
	hits uint64
	next *Counter // a pointer
	c    bool
}

type Short struct{ p bool; n int64; q bool }

type Unkeyed struct {
	a bool
	n int64
	b bool
}

type Converted struct {
	x bool
	n int64
	y bool
}

type Tested struct {
	t bool
	n int64
	u bool
}

func use(c Converted) (Counter, []Unkeyed, any) {
	return Counter{hits: 1}, []Unkeyed{{true, 1, false}}, (struct {
		x bool
		n int64
		y bool
	})(c)
}
