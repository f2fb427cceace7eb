// Each case keeps objects alive in one way while garbage is made. The tests also run this with a
// collection at every allocation, which overwrites dead objects.
package main

import "unsafe"

var garbage []byte

func makeGarbage() {
	for i := range 20 {
		garbage = make([]byte, 8+i*i)
	}
}

type node struct {
	left, right *node
	value       int
}

func buildTree(depth int) *node {
	if depth == 0 {
		return &node{value: 1}
	}
	return &node{buildTree(depth - 1), buildTree(depth - 1), depth}
}

func (n *node) sum() int {
	if n == nil {
		return 0
	}
	return n.left.sum() + n.right.sum() + n.value
}

func box(value int) *int { return &value }

// Its pointer mask does not fit a word.
type wide struct {
	before [70]int
	first  *int
	middle [3]int
	second *int
	after  [10]int
}

type holder struct {
	field    *int
	tail     []*int
	raw      unsafe.Pointer
	function func() int
	value    any
	text     string
	table    map[string]*node
	wides    []wide
}

var global *holder

func fill() {
	global = new(holder)
	global.field = &buildTree(2).value
	items := make([]*int, 3000)
	items[2999] = box(7)
	global.tail = items[2998:]
	global.raw = unsafe.Add(unsafe.Pointer(&[40]int{39: 11}), 39*8)
	count := box(100)
	global.function = func() int { *count++; return *count }
	global.value = node{right: buildTree(1)}
	for i := range 30 {
		global.text += string(rune('a'+i%26)) + "..."
	}
	global.table = map[string]*node{}
	for i := range 20 {
		global.table[global.text[:i]+"!"] = buildTree(i % 3)
		global.wides = append(global.wides, wide{first: box(i), second: box(2 * i)})
	}
}

type failure struct{ detail *int }

func deferred() (total int) {
	defer func() {
		makeGarbage()
		total += *recover().(failure).detail
	}()
	for i := range 5 {
		defer func(p *int) { makeGarbage(); total += *p }(box(i))
	}
	panic(failure{box(1000)})
}

// The array is too large for the machine stack.
func largeFrame(index int) int {
	var slots [5000]*int
	slots[index] = box(5)
	makeGarbage()
	return *slots[index]
}

func main() {
	local := buildTree(5)
	fill()
	makeGarbage()
	println(local.sum(), *global.field, *global.tail[1], *(*int)(global.raw), global.function())
	println(global.value.(node).right.sum(), global.text)
	total := 0
	for key, tree := range global.table {
		total += len(key) * tree.sum()
	}
	for _, w := range global.wides {
		total += *w.first + *w.second
	}
	println(total, deferred(), largeFrame(total%5000))
}
