package p

import "unsafe"

type Loop struct{ next Loop } // ERROR invalid recursive type
type Alias = []Alias          // ERROR invalid cycle
type Sized [unsafe.Sizeof(Back{})]byte
type Back struct{ p *Sized }
type Keyed map[[]int]bool          // ERROR invalid map key type []int
type Twice struct{ a, a int }      // ERROR duplicate field a
type Large [1 << 50]byte           // ERROR too large
type Grows[T any] struct{ *Wraps } // no cascade from the next line
type Wraps Missing                 // ERROR undefined: Missing
type Number interface{ ~int | ~float64 }
type Box[T Number] struct{ v T }

const small int8 = 200  // ERROR overflows
const ratio = 1 / 0     // ERROR division by zero
const uses = ratio + 1  // no cascade
const called = len(f()) // ERROR is not constant

var box Box[string] // ERROR string does not satisfy Number
var loose Number    // ERROR outside a type constraint

func f() []int { return nil }

func (Back) p() {} // ERROR both named p
func (int) m()  {} // ERROR cannot define methods
