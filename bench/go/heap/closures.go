// Closures that escape: a compiled expression tree, counters, and a pipeline of iterators.
package main

import "iter"

type expression func(x int) int

func compile(depth, seed int) expression {
	if depth == 0 {
		return func(x int) int { return x + seed }
	}
	left, right := compile(depth-1, seed*3+1), compile(depth-1, seed*5+2)
	if seed%2 == 0 {
		return func(x int) int { return left(x) + right(x) }
	}
	return func(x int) int { return left(x) ^ right(x+1) }
}

func makeCounter(step int) func() int {
	count := 0
	return func() int { count += step; return count }
}

func upTo(limit int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < limit && yield(i); i++ {
		}
	}
}

func transform(source iter.Seq[int], f func(int) int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for x := range source {
			if !yield(f(x)) {
				return
			}
		}
	}
}

func main() {
	total := 0
	for i := range 10_000 {
		total += compile(10, i)(i)
	}
	counters := make([]func() int, 100_000)
	for round := range 100 {
		for i := range counters {
			counters[i] = makeCounter(i + round)
		}
		for _, next := range counters {
			total += next() + next()
		}
	}
	for i := range 500_000 {
		sequence := upTo(10)
		for stage := range 1 + i%4 {
			sequence = transform(sequence, func(x int) int { return x*3 + stage })
		}
		for x := range sequence {
			total += x
		}
	}
	println(total)
}
