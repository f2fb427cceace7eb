package p

import "unsafe" // ERROR imported and not used

var a = f() // ERROR initialization cycle

func f() int { return a }

func grow[T any](x T) { grow([]T{x}) } // ERROR instantiation cycle
