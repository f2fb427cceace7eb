// Every verb with a range of flags, on values of every kind.
package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
)

type Celsius float64

func (c Celsius) String() string { return fmt.Sprintf("%.1f°C", float64(c)) }

type Point struct{ X, Y int }
type inner struct {
	Heat Celsius
	cold Celsius
}
type Outer struct {
	inner
	Name  string
	Tags  []string
	Bytes []byte
	Next  *Outer
	Any   any
	Err   error
	Table map[string]int
	small [2]uint8
}
type Flags struct{}

func (Flags) Format(s fmt.State, verb rune) {
	w, hasW := s.Width()
	p, hasP := s.Precision()
	fmt.Fprint(s, string(verb), w, hasW, p, hasP, s.Flag('+'), s.Flag('-'), s.Flag('#'), s.Flag('0'))
}

type Source int

func (Source) GoString() string { return "source!" }

type Fragile struct{ text string }

func (f *Fragile) String() string { return f.text[1:] }

type Pair[K comparable, V any] struct {
	Key   K
	Value V
}
type Blob []byte

func values() []any {
	return []any{
		nil, true, 0, 42, -42, int8(-128), uint8(200), uint64(math.MaxUint64), int64(math.MinInt64), 'é', uintptr(255), 0x110000,
		0.0, math.Copysign(0, -1), 1.0, 1.5, -1234.5678, 1e21, 1e20, 1e6, 1e-7, float32(0.1), math.Inf(1), math.Inf(-1), math.NaN(),
		complex(1, -2.5), complex64(complex(0.1, 3)), "", "héllo", "a`b\n\xff", []byte("hi"), []byte(nil), Blob{1, 2}, [2]byte{1, 171},
		[]int{1, -2}, []int(nil), []string{"a", "b c"}, []any{1, nil, "x"}, [0]int{}, map[int]string{2: "b", -1: "a"},
		map[string]int(nil), map[Point]bool{{1, 2}: true, {1, 1}: false}, map[any]int{2: 1, 1: 2}, Point{1, 2}, struct{}{},
		Outer{inner{1, 2}, "n", []string{"t"}, []byte{7}, nil, 2.5, nil, map[string]int{"k": 1}, [2]uint8{1, 2}},
		Celsius(21.55), []Celsius{1, 2}, Flags{}, Source(3), (*Fragile)(nil), (*int)(nil), (func())(nil),
		Pair[string, Point]{"k", Point{3, 4}},
	}
}

func main() {
	// The table is long, so a line has only the checksum of its row.
	for _, flags := range []string{"", "+", "#", " ", "8", "-8", "08", "+08", "#08", ".0", ".3", "9.2", "# ", "-#12.4", "+#"} {
		for _, verb := range "vTtdbcoOqxXUeEfFgGsz" {
			format := "%" + flags + string(verb)
			var row strings.Builder
			for _, value := range values() {
				fmt.Fprintf(&row, format+"|", value)
			}
			show(format, row.String())
		}
	}
	fmt.Printf("%v %+v %#v %v %d\n", &Point{1, 2}, &[]int{1}, &Point{}, &Fragile{}, &map[int]int{1: 2})
	for _, format := range []string{"%", "%!", "%%", "%[2]d %[1]d", "%[3]d", "%[0]d", "%[x]d", "%[", "%*d", "%-*d", "%.*d", "%[2]*[1]d",
		"%d", "%d %d %d", "%[1]2d", "%[1].2d", "%.", "%.[2]d", "%w", "%99999999d", "%5%", "%é", "%p"} {
		fmt.Printf(format+"\n", 7, 3)
	}
	fmt.Printf("%*d %.*f\n", "w", 1, -1, 2.5)
	fmt.Print(1, 2, "a", "b", 3, nil, 4.5, "\n")
	fmt.Fprintln(os.Stdout, "to", 1, errors.New("stdout"))
	base := errors.New("base")
	for _, err := range []error{fmt.Errorf("plain %d", 1), fmt.Errorf("one: %w", base), fmt.Errorf("%w and %w", base, base), fmt.Errorf("%w", 1)} {
		fmt.Printf("%T %v %t %v\n", err, err, errors.Is(err, base), errors.Unwrap(err))
	}
	fmt.Println(string(fmt.Appendf([]byte("x"), "%03d", 5)), fmt.Sprintln(), fmt.Sprint("a", 1, 2, "b"))
}

func show(format, row string) {
	sum := uint32(0)
	for _, c := range []byte(row) {
		sum = sum*31 + uint32(c)
	}
	fmt.Printf("%s %08x\n", format, sum)
}
