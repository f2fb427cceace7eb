package main

import (
	"example.com/app/shapes"
	other "example.com/local"
)

func init() { print("main ") }

func main() {
	// The module says go 1.21, so the iterations share i.
	var last func() int
	for i := 0; i < 3; i++ {
		last = func() int { return i }
	}
	println(last(), shapes.Count, other.Ready)
}
