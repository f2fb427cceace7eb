// Writes testdata/ssa/go-vectors.txt: what Go itself gives for each scalar op at its edge values.
//
//	go run bench/ssa/vectors.go > testdata/ssa/go-vectors.txt
//
// A line `edges TYPE bits...` gives a type's ten values. A line `OP FROM TO bits...` has one result
// for each x, or for each (x, y); a third argument is the edge (i+j)%10. A result is `-` where Go
// panics or leaves it to the machine. `OP.N` is member N of a tuple.
package main

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"reflect"
)

type integer interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
}
type float interface{ float32 | float64 }
type number interface{ integer | float }

func show(value any) string {
	switch v := reflect.ValueOf(value); {
	case value == nil:
		return "-"
	case v.Kind() == reflect.Bool && v.Bool():
		return "1"
	case v.Kind() == reflect.Bool:
		return "0"
	case v.Kind() == reflect.Float32:
		return fmt.Sprintf("%x", math.Float32bits(value.(float32)))
	case v.CanFloat():
		return fmt.Sprintf("%x", math.Float64bits(v.Float()))
	}
	return fmt.Sprintf("%x", value)
}

func line(op string, from any, results []any) {
	text, to := "", any(nil)
	for _, result := range results {
		text += " " + show(result)
		if result != nil {
			to = result
		}
	}
	fmt.Printf("%s %T %T%s\n", op, from, to, text)
}

func unary[T number](edges []T, op string, f func(x T) any) {
	var results []any
	for _, x := range edges {
		results = append(results, f(x))
	}
	line(op, edges[0], results)
}

func ternary[T number](edges []T, op string, f func(x, y, z T) any) {
	var results []any
	for i, x := range edges {
		for j, y := range edges {
			results = append(results, func() any {
				defer func() { _ = recover() }()
				return f(x, y, edges[(i+j)%len(edges)])
			}())
		}
	}
	line(op, edges[0], results)
}

func binary[T number](edges []T, op string, f func(x, y T) any) {
	ternary(edges, op, func(x, y, _ T) any { return f(x, y) })
}

func convert[To, From number](edges []From) {
	unary(edges, "Convert", func(x From) any {
		if From(1)/2 != 0 && To(1)/2 == 0 && float64(To(x)) != math.Trunc(float64(x)) {
			return nil
		}
		return To(x)
	})
}

func numbers[T number](edges []T) {
	fmt.Printf("edges %T", edges[0])
	for _, x := range edges {
		fmt.Print(" ", show(x))
	}
	fmt.Println()
	binary(edges, "Add", func(x, y T) any { return x + y })
	binary(edges, "Sub", func(x, y T) any { return x - y })
	binary(edges, "Mul", func(x, y T) any { return x * y })
	binary(edges, "Div", func(x, y T) any { return x / y })
	binary(edges, "Min", func(x, y T) any { return min(x, y) })
	binary(edges, "Max", func(x, y T) any { return max(x, y) })
	binary(edges, "Eq", func(x, y T) any { return x == y })
	binary(edges, "Neq", func(x, y T) any { return x != y })
	binary(edges, "Less", func(x, y T) any { return x < y })
	binary(edges, "Leq", func(x, y T) any { return x <= y })
	unary(edges, "Neg", func(x T) any { return -x })
	for _, to := range []func([]T){convert[int8, T], convert[uint8, T], convert[int16, T],
		convert[uint16, T], convert[int32, T], convert[uint32, T], convert[int64, T],
		convert[uint64, T], convert[float32, T], convert[float64, T]} {
		to(edges)
	}
}

func exact[T integer](x T) *big.Int {
	n, _ := new(big.Int).SetString(fmt.Sprint(x), 10)
	return n
}

func integers[T integer](width int) []T {
	top, odd := T(1)<<(width-1), uint64(0x4000_0040_0000_0001)
	edges := []T{0, 1, 7, T(width - 1), T(width), T(odd >> (64 - width)), top - 1, top, top + 1, ^T(0)}
	unsigned := func(x T) uint64 { return uint64(x) << (64 - width) >> (64 - width) }
	numbers(edges)
	binary(edges, "Mod", func(x, y T) any { return x % y })
	binary(edges, "And", func(x, y T) any { return x & y })
	binary(edges, "Or", func(x, y T) any { return x | y })
	binary(edges, "Xor", func(x, y T) any { return x ^ y })
	binary(edges, "Shl", func(x, y T) any { return x << unsigned(y) })
	binary(edges, "Shr", func(x, y T) any { return x >> unsigned(y) })
	binary(edges, "RotateLeft", func(x, y T) any {
		return map[int]T{8: T(bits.RotateLeft8(uint8(x), int(y))), 16: T(bits.RotateLeft16(uint16(x), int(y))),
			32: T(bits.RotateLeft32(uint32(x), int(y))), 64: T(bits.RotateLeft64(uint64(x), int(y)))}[width]
	})
	unary(edges, "Not", func(x T) any { return ^x })
	unary(edges, "Abs", func(x T) any { return map[bool]T{true: -x, false: x}[x < 0] })
	unary(edges, "PopCount", func(x T) any { return T(bits.OnesCount64(unsigned(x))) })
	unary(edges, "Clz", func(x T) any { return T(width - bits.Len64(unsigned(x))) })
	unary(edges, "Ctz", func(x T) any { return T(min(width, bits.TrailingZeros64(unsigned(x)))) })
	var n big.Int
	binary(edges, "AddOverflow.1", func(x, y T) any { return n.Add(exact(x), exact(y)).Cmp(exact(x+y)) != 0 })
	binary(edges, "SubOverflow.1", func(x, y T) any { return n.Sub(exact(x), exact(y)).Cmp(exact(x-y)) != 0 })
	binary(edges, "MulOverflow.1", func(x, y T) any { return n.Mul(exact(x), exact(y)).Cmp(exact(x*y)) != 0 })
	binary(edges, "MulWide.0", func(x, y T) any {
		high := n.Rsh(n.Mul(exact(x), exact(y)), uint(width))
		return T(high.And(high, exact(^uint64(0))).Uint64())
	})
	return edges
}

func pairs[T uint32 | uint64](edges []T, add, sub, div func(x, y, z T) (T, T)) {
	for i := range 2 {
		pick := func(first, second T) any { return []T{first, second}[i] }
		ternary(edges, fmt.Sprint("AddCarry.", i), func(x, y, z T) any { return pick(add(x, y, z&1)) })
		ternary(edges, fmt.Sprint("SubBorrow.", i), func(x, y, z T) any { return pick(sub(x, y, z&1)) })
		ternary(edges, fmt.Sprint("DivWide.", i), func(x, y, z T) any { return pick(div(x, y, z)) })
	}
}

func floats[T float](least, greatest T) []T {
	edges := []T{0, T(math.Copysign(0, -1)), least, 0.1, 2.5, -127.5, 3e9, greatest, T(math.Inf(-1)), T(math.NaN())}
	numbers(edges)
	binary(edges, "Mod", func(x, y T) any { return T(math.Mod(float64(x), float64(y))) })
	binary(edges, "Copysign", func(x, y T) any { return T(math.Copysign(float64(x), float64(y))) })
	for i, f := range []func(float64) float64{math.Abs, math.Floor, math.Ceil, math.Trunc, math.RoundToEven, math.Sqrt} {
		op := []string{"Abs", "Floor", "Ceil", "Trunc", "RoundEven", "Sqrt"}[i]
		unary(edges, op, func(x T) any { return T(f(float64(x))) })
	}
	return edges
}

func main() {
	integers[int8](8)
	integers[uint8](8)
	integers[int16](16)
	integers[uint16](16)
	integers[int32](32)
	pairs(integers[uint32](32), bits.Add32, bits.Sub32, bits.Div32)
	integers[int64](64)
	pairs(integers[uint64](64), bits.Add64, bits.Sub64, bits.Div64)
	floats[float32](math.SmallestNonzeroFloat32, math.MaxFloat32)
	ternary(floats[float64](math.SmallestNonzeroFloat64, math.MaxFloat64), "Fma",
		func(x, y, z float64) any { return math.FMA(x, y, z) })
}
