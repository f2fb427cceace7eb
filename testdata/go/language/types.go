// Methods, embedding, interfaces, maps and generics.
package main

type Namer interface{ Name() string }
type Counter interface {
	Namer
	Add(int) int
}
type Base struct{ count int }

func (Base) Name() string     { return "base" }
func (b *Base) Add(n int) int { b.count += n; return b.count }

type Middle struct{ *Base }
type Top struct {
	Middle
	id [2]string
}

func (t Top) Name() string { return "top of " + t.Middle.Name() }

type Number interface{ ~int | ~float64 }
type Meters float64

func Sum[T Number](xs ...T) (total T) {
	for _, x := range xs {
		total += x * 2 / 2
	}
	return
}

func Map[S ~[]E, E, R any](s S, f func(E) R) (out []R) {
	for _, x := range s {
		out = append(out, f(x))
	}
	return
}

func Same[T any](x T) T { return x }

type List[T any] struct {
	head T
	rest *List[T]
}

func (l *List[T]) Push(x T) *List[T] { return &List[T]{x, l} }

func Fresh[T any, P interface {
	*T
	Add(int) int
}]() int {
	var x T
	return P(&x).Add(3)
}

func Local[T any]() any {
	type hidden struct{ _ T }
	return hidden{}
}

func kind(x any) string {
	switch x := x.(type) {
	case nil:
		return "nil"
	case int, bool:
		return "word"
	case Counter:
		return "counter " + x.Name()
	case Namer:
		return "namer " + x.Name()
	case [2]float32:
		return "array"
	}
	return "other"
}

func main() {
	top := Top{Middle{&Base{}}, [2]string{"a", "b"}}
	var c Counter = top
	add, name := c.Add, Namer.Name
	println(add(2), top.Add(3), (*Top).Add(&top, 1), name(c), c == any(top), c != Counter(top.Base))
	println(kind(nil), kind(true), kind(top), kind(Base{}), kind([2]float32{}), kind(1.5))
	println(Sum(1, 2.5), Sum[Meters](), Map([]string{"x"}, Same)[0], (*List[int])(nil).Push(1).Push(2).rest.head, Fresh[Base]())
	println(Local[int]() == Local[int](), Local[int]() == Local[uint]())

	type key struct {
		name string
		at   float64
		tag  any
	}
	zero := 0.0
	m := map[key][]int{{"a", 0, 1}: {1}}
	m[key{"a", -zero, 1}] = append(m[key{"a", 0, 1}], 2)
	m[key{at: zero / zero}], m[key{at: zero / zero}] = nil, nil
	_, ok := m[key{"a", 0, int8(1)}]
	println(len(m), len(m[key{"a", 0, 1}]), ok)

	squares, total := map[int]int{}, 0
	for i := range 1000 {
		squares[i%700] += i
	}
	for k := range squares {
		delete(squares, k^1)
	}
	for k := range squares {
		total += k / 2
	}
	println(len(squares), total)
	clear(squares)
	println(len(squares), squares[3])
}
