package p

func first() {
	x := [3]int{1, 2 // ERROR expected a comma
	}
}

func fine() { undefined() }

var second = 0x // ERROR no digits

func third() {
	if x := 1 { // ERROR statement as a value
	}
}

const fourth = "open // ERROR not terminated
