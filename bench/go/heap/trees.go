// Binary trees: one that stays live, and many that die young.
package main

type node struct{ left, right *node }

func build(depth int) *node {
	if depth == 0 {
		return &node{}
	}
	return &node{build(depth - 1), build(depth - 1)}
}

func (n *node) count() int {
	if n.left == nil {
		return 1
	}
	return 1 + n.left.count() + n.right.count()
}

func main() {
	const maxDepth = 21
	println(build(maxDepth + 1).count())
	kept := build(maxDepth)
	for depth := 4; depth <= maxDepth; depth += 4 {
		total := 0
		for range 1 << (maxDepth - depth + 4) {
			total += build(depth).count()
		}
		println(depth, total)
	}
	println(kept.count())
}
