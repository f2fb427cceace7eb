// The text of each run-time error, and who may recover.
package main

type Shape interface{ Area() int }
type Square struct{ side int }

func (s Square) Area() int { return s.side * s.side }
func (s Square) rescue()   { println("method", recover() != nil) }

func try(f func()) {
	defer func() {
		switch cause := recover().(type) {
		case interface {
			error
			RuntimeError()
		}:
			println("error:", cause.Error())
		case string:
			println("string:", cause)
		case int:
			println("int:", cause)
		}
	}()
	f()
}

func helper() any { return recover() }

func patched() (result int) {
	defer func() { result += recover().(int) }()
	defer func() { println("indirect", helper() == nil) }()
	defer func() { panic(2) }()
	result = 40
	panic(1)
}

func main() {
	s, text, zero, minus := make([]int, 2, 4), "abc", 0, -1
	var m map[any]int
	var shape Shape
	var square *Square
	var f func()
	var x any = Square{2}
	try(func() { _ = s[zero+2] })
	try(func() { _ = s[minus] })
	try(func() { _ = s[uint64(minus)] })
	try(func() { _ = s[:zero+5] })
	try(func() { _ = s[zero+3:] })
	try(func() { _ = s[1 : zero+3 : zero+2] })
	try(func() { _ = text[:zero+4] })
	try(func() { _ = [3]int(s) })
	try(func() { _ = 1 / zero })
	try(func() { _ = 1 << minus })
	try(func() { _ = make([]int, minus) })
	try(func() { _ = make([]int, 2, zero) })
	try(func() { m[1] = 1 })
	try(func() { _ = map[any]int{s: 1} })
	try(func() { _ = any(s) == any(s) })
	try(func() { shape.Area() })
	try(func() { []Shape{square}[zero].Area() })
	try(func() { _ = square.side })
	try(func() { defer f() })
	try(func() { _ = x.(int) })
	try(func() { _ = x.(error) })
	try(func() { _ = shape.(Square) })
	try(func() { panic("runtime error: only a string") })
	try(func() { panic(7) })
	try(func() { panic(nil) })
	try(func() {
		for range func(yield func() bool) { yield(); yield() } {
			break
		}
	})
	println(patched())
	bound := Square{}.rescue
	try(func() { defer bound(); panic(1) })
	try(func() { defer x.(interface{ rescue() }).rescue(); panic(1) })
}
