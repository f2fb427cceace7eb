package main

import (
	"example.test/m/fast"
)

// Scale has nothing to do with fast.Scale.
func Scale(x int64) int64 { return x * 1000 }

func main() { println(Scale(21), fast.Scale(21)) }
