// A program with one of each kind of type and function that a binary can describe.
package main

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"sync/atomic"
)

type Record struct {
	ok          bool
	count       int64
	events      <-chan int
	index       map[string]*Record
	callback    func(int, ...string) (error, bool)
	value       interface{}
	printer     fmt.Stringer
	codes       [3]uint16
	http.Header `json:"header"`
	_           int32
	shared      atomic.Value
	empty       struct{}
}

//go:noinline
func Handle(r *Record, name string, _ int, scale float64, at [2]int32) (n int, err error) {
	defer func() { n++ }()
	return len(name) + int(at[1]) + int(scale), nil
}

func main() {
	type Local struct{ q int }
	var r Record
	fmt.Println(r, Local{}, math.Hypot(1, float64(len(os.Args))))
	Handle(&r, "x", 1, 2, [2]int32{})
	if len(os.Args) > 5 {
		http.Get(os.Args[1])
	}
}
