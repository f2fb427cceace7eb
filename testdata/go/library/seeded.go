// The supported packages, on inputs from a seeded generator.
package main

import (
	"bufio"
	"bytes"
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/bits"
	"math/rand"
	"os"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"
)

var random = rand.New(rand.NewSource(7))

func word() string {
	var b strings.Builder
	for range random.Intn(12) {
		b.WriteRune([]rune("abcAB ,é世\t\"ß")[random.Intn(12)])
	}
	return b.String()
}

type queue struct{ sort.IntSlice }

func (q *queue) Push(x any) { q.IntSlice = append(q.IntSlice, x.(int)) }
func (q *queue) Pop() (x any) {
	x, q.IntSlice = q.IntSlice[q.Len()-1], q.IntSlice[:q.Len()-1]
	return x
}

func numbers(out *bufio.Writer) {
	x, u := random.NormFloat64()*math.Pow10(random.Intn(9)-4), random.Uint64()
	fmt.Fprintln(out, x, math.Floor(x), math.Round(x), math.Sqrt(math.Abs(x)), math.Sin(x), math.Tan(x), math.Atan2(x, 2), math.Mod(x, 3))
	fmt.Fprintln(out, math.Log(math.Abs(x)), math.Hypot(x, 2), math.Cbrt(x), math.Max(x, 0), math.Log2(math.Abs(x)), math.Expm1(x), math.FMA(x, x, 1))
	fmt.Fprintf(out, "%.12g %.12g %.12g\n", math.Exp(x), math.Pow(math.Abs(x), 1.5), math.Tanh(x))
	f := math.Float64frombits(u)
	back, err := strconv.ParseFloat(strconv.FormatFloat(f, 'e', random.Intn(20), 64), 32)
	small, err2 := strconv.ParseInt(strconv.FormatUint(u>>random.Intn(64), 36), 36, 32)
	var numError *strconv.NumError
	fmt.Fprintln(out, f, back, err, small, errors.Is(err2, strconv.ErrRange), errors.As(err2, &numError))
	hi, lo := bits.Mul64(u, u>>3)
	quotient, rest := bits.Div64(hi, lo, u|1<<63)
	fmt.Fprintln(out, quotient, rest, bits.Len16(uint16(u)), bits.TrailingZeros8(uint8(u)), bits.Reverse32(uint32(u)), bits.RotateLeft8(uint8(u), -3))
}

func text(out *bufio.Writer) {
	s, t := word()+word(), word()
	before, after, found := strings.Cut(s, ",")
	fmt.Fprintf(out, "%q %q %q %q %v %d %d\n", strings.Fields(s), strings.ToUpper(s), before, after, found, strings.Index(s, "ab"), strings.Count(s, "a"))
	fmt.Fprintf(out, "%q %s %v %d %q\n", strings.NewReplacer("a", "1", "é", "").Replace(s), strconv.QuoteToASCII(t), strings.EqualFold(s, t),
		utf8.RuneCountInString(s), bytes.TrimFunc([]byte(s), unicode.IsLetter))
}

func main() {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	counts := map[string]int{}
	for range 40 {
		numbers(out)
		text(out)
		counts[strings.ToLower(word())]++
	}
	keys := slices.Sorted(maps.Keys(maps.Clone(counts)))
	sort.Slice(keys, func(i, j int) bool { return len(keys[i]) < len(keys[j]) })
	fmt.Fprintf(out, "%q\n%v\n", keys, counts)
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), strings.Compare(a, b)) })
	fmt.Fprintf(out, "%q\n", keys[:3])

	q := &queue{random.Perm(9)}
	heap.Init(q)
	once := sync.OnceValue(func() any { return heap.Pop(q) })
	fmt.Fprintln(out, once(), once(), heap.Pop(q), 90*time.Second, new(big.Int).MulRange(1, 30))
	fmt.Fprintln(out, regexp.MustCompile(`(\w+)@(\pL+)`).FindAllStringSubmatch("a@b, cd@é", -1), errors.Join(errors.New("x"), strconv.ErrSyntax))
	columns := tabwriter.NewWriter(out, 0, 8, 2, '.', 0)
	fmt.Fprint(columns, "a\tbbb\tc\naaaa\tb\tc\n")
	columns.Flush()
}
