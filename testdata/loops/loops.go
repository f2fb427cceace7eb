// Loops of each kind that is vectorized, and some that must not be. Each line that ends in a comment
// says what `dump --explain` has to say about its loop.
package loops

type point struct{ x, y, mass float32 }

type table struct {
	values []int32
	scale  int32
}

func extremes(xs []float32) (lo, hi float32, first, last int) {
	lo, hi = xs[0], xs[0]
	for i, x := range xs { // loop vectorized
		if x < lo {
			lo, first = x, i
		}
		if x >= hi {
			hi, last = x, i
		}
	}
	return
}

func runs(text []byte) (starts int, sum, weighted uint32) {
	before := false
	for _, c := range text { // loop vectorized
		inside := c > 100
		if inside && !before {
			starts++
		}
		before = inside
		sum += uint32(c)
		weighted += sum
	}
	return
}

func add(dst, a, b []int32) {
	for i := range dst { // on threads when long
		dst[i] = a[i] + 3*b[i]
	}
}

func clampDown(xs []int32, limit int32) {
	for i := len(xs) - 1; i >= 0; i-- { // loop vectorized
		if xs[i] > limit {
			xs[i] = limit - int32(i&3)
		}
	}
}

func (t *table) rescale() {
	for i := 0; i < len(t.values); i++ { // loop vectorized
		t.values[i] *= t.scale
	}
}

func markUntil(dst, src []int32, stop int32) int {
	for i, x := range src { // serial because of
		if x == stop {
			return i
		}
		dst[i] = x ^ 5
	}
	return -1
}

func collatz(steps []int32) (longest int32) {
	for i := range steps { // on threads when long
		n, count := uint32(i+1), int32(0)
		for n != 1 && count < 60 { // the enclosing loop over
			if n&1 == 0 {
				n >>= 1
			} else {
				n = 3*n + 1
			}
			count++
		}
		steps[i] = count
		longest = max(longest, count)
	}
	return
}

func product(c, a, b []float32, rows, n int) {
	for i := 0; i < rows; i++ {
		for j := 0; j < n; j++ { // on threads when long
			var sum float32
			for k := 0; k < n; k++ {
				sum += a[i*n+k] * b[k*n+j]
			}
			c[i*n+j] = sum
		}
	}
}

// The index falls as the inner loop goes on.
// It may leave its slice at either end.
func convolve(dst, signal, taps []int32, shift int) {
	for i := range dst { // on threads when long
		var sum int32
		for j, tap := range taps {
			sum += tap * signal[i+shift-2*j]
		}
		dst[i] = sum
	}
}

func letters(text []byte) (some, all int) {
	for _, c := range text { // width=64
		if c != 3 {
			some++
		}
		if c|1 != 0 {
			all--
		}
	}
	return
}

func attract(points []point) {
	for i := range points { // loop vectorized
		var pull float32
		for j := range points {
			d := points[j].x - points[i].x
			pull += points[j].mass / (d*d + 1)
		}
		points[i].y += pull
	}
}

func curve(x float32) float32 {
	if x < 0 {
		return 1 / (1 - x + x*x)
	}
	return (x*x*x + 2) / (x*x + 3) / (x + 7)
}

func orderedSum(xs []float32) (sum float32) {
	for _, x := range xs { // loop vectorized
		sum += curve(x) * curve(x-9)
	}
	return
}

func plainSum(xs []float32) (sum float32) {
	for _, x := range xs { // must keep its order
		sum += x
	}
	return
}

func histogram(bins []int32, xs []float32) (outside int) {
	for _, x := range xs { // loop vectorized
		if x < -20 || x >= 30 {
			outside++
		} else {
			bins[int((x+20)*(x+21)/170)] -= int32(x)
		}
	}
	return
}

func recurrence(xs []int32) (h int32) {
	for _, x := range xs { // (Add, line 167) is loop-carried
		h = h*31 + x
	}
	return
}

// The test against limit says nothing about the length of src, which may overlap dst.
func chain(dst, src, from []int32, limit int) {
	for i := range dst { // loop vectorized
		if k := int(from[i]); k < limit {
			x := src[k]
			dst[i] = (x*3 + 1) ^ (x >> 3) + x*x + (x<<2 | x>>7)
		}
	}
}

// The inner loop never ends for 0, which may follow the element at which the outer one returns.
func firstLong(xs []uint32, limit int32) int {
	for i, x := range xs { // loop vectorized
		steps := int32(0)
		for ; x != 1; steps++ {
			if x%2 == 0 {
				x /= 2
			} else {
				x = 3*x + 1
			}
		}
		if steps > limit {
			return i
		}
	}
	return -1
}

// The counter is unsigned and descends, and its test is on the exit edge.
func countDown(n uint32) (sum uint32) {
	for i := n; ; i-- {
		if i <= 3 { // loop vectorized
			return sum
		}
		sum += i * i
	}
}

// The arrays become values once the loops over them are unrolled.
func medians(dst, src []int32) (totals [2]int32) {
	for i := range dst { // on threads when long
		var window [3]int32
		copy(window[:], src[i:])
		for _, j := range [...]int{0, 1, 0} {
			if window[j] > window[j+1] {
				window[j], window[j+1] = window[j+1], window[j]
			}
		}
		dst[i] = window[1]
		for k := range totals {
			totals[k] += window[2*k]
		}
	}
	return
}

func sumOf(xs []float32) (sum float32) {
	for _, x := range xs {
		sum += x
	}
	return
}

func windowSums(dst []int32, xs []float32, width int) {
	for i := range dst { // on threads when long
		dst[i] = int32(sumOf(xs[i : i+width]))
	}
}

func rowSums(dst []int32, xs []float32, width int) {
	for i := range dst { // on threads when long
		dst[i] = int32(sumOf(xs[i*width:][:width])) * int32(i)
	}
}

func correlate(dst, signal, taps []int32) {
	for i := range dst { // loop vectorized
		for j, tap := range taps {
			if tap&3 != 0 {
				dst[i] += tap * signal[i+j]
			}
		}
	}
}

func spreadChannels(dst, src []int32) {
	for i, k := 0, 0; k+3 <= len(dst); i, k = i+1, k+3 { // on threads when long
		dst[k+2], dst[k], dst[k+1] = src[i], -src[i], src[i]>>1
	}
}

func smoothEdges(dst, src []int32) {
	for i := range dst { // on threads when long
		dst[i] = 3*src[max(i-1, 0)] + src[i] + 5*src[min(i+2, len(src)-1)]
	}
}

// Whether its vectors depend on each other is known only at run time.
func addShifted(xs []int32, from, to int) {
	for i := range len(xs) - max(from, to) { // loop vectorized
		xs[i+to] += xs[i+from]
	}
}

func runningSum(xs []int32) {
	for i := 1; i < len(xs); i++ { // depends on
		xs[i] += xs[i-1]
	}
}

func reverse(xs []int32) {
	for i, j := 0, len(xs)-1; i < j; i, j = i+1, j-1 { // on threads when long
		xs[i], xs[j] = xs[j], xs[i]
	}
}

func consumePairs(text []byte) (sum uint32, rest []byte) {
	for len(text) >= 2 { // on threads when long
		sum += uint32(text[0])<<8 | uint32(text[1])
		text = text[2:]
	}
	return sum, text
}

type digest struct{ state, random uint64 }

func (d *digest) add(x int64) { d.state = (d.state ^ uint64(x)) * 1099511628211 }

func (d *digest) next() int32 {
	d.random = d.random*6364136223846793005 + 1442695040888963407
	return int32(d.random>>56) - 128
}

// What is written before a panic counts too.
func (d *digest) addPanic(f func()) {
	defer func() {
		if recover() != nil {
			d.add(-1)
		}
	}()
	f()
}

func (d *digest) run(n int) {
	a, b, out := make([]int32, n+9), make([]int32, n), make([]int32, n)
	floats, text := make([]float32, n), make([]byte, n)
	for i := range b {
		a[i], b[i], floats[i], text[i] = d.next(), d.next(), float32(d.next())/4, byte(d.next())
	}
	lo, hi, first, last := extremes(floats)
	starts, sum, weighted := runs(text)
	for _, x := range [...]int{int(4 * lo), int(4 * hi), first, last, starts, int(sum), int(weighted)} {
		d.add(int64(x))
	}
	d.add(int64(orderedSum(floats)*4096) + int64(plainSum(floats)))

	d.addPanic(func() { d.add(int64(histogram(out, floats))) })
	d.add(int64(recurrence(out)))
	add(out, a, b)
	add(b, b, out)
	add(a[3:n+3], a, b)
	add(a[:n], a[2:], b)
	d.addPanic(func() { add(out, a, b[:n/2]) })
	d.add(int64(recurrence(out)))
	clampDown(b, 17)
	(&table{b, 3}).rescale()
	d.add(int64(markUntil(out, b, b[n*3/4])))
	d.addPanic(func() { markUntil(a[:n/3], b, 1<<30) })
	d.add(int64(recurrence(a) ^ recurrence(b) ^ recurrence(out)))
	d.add(int64(collatz(out[:min(n, 3000)])) + int64(recurrence(out)))

	from, starts32 := make([]int32, n), make([]uint32, n+70)
	for i := range from {
		from[i], starts32[i] = int32(i), uint32(i%26+1)
	}
	for _, limit := range [...]int{1<<63 - 1, 1 << 62, n / 2, -1} {
		chain(a[1:n+1], a, from, limit)
		chain(out, a, from, limit)
		d.add(int64(recurrence(a) ^ recurrence(out)))
	}
	starts32[n] = 27
	d.add(int64(firstLong(starts32, 100)) + int64(countDown(uint32(n))))

	some, all := letters(text)
	d.add(int64(some<<32 + all))
	taps := b[:min(n/4, 5)]
	for _, shift := range [...]int{8, 9, 7, 10, 1 << 40} {
		d.addPanic(func() { convolve(out, a, taps, shift) })
		d.add(int64(recurrence(out)))
	}

	addShifted(out, 0, 40)
	addShifted(out, 3, 0)
	reverse(out)
	d.add(int64(recurrence(out)))
	if n < 2000 {
		d.runNests(out, a, b, floats, text)
	}

	side := min(n/40, 37)
	c, points := make([]float32, 3*side), make([]point, min(n, 99))
	product(c, floats, floats, min(3, side), side)
	d.addPanic(func() { product(c, floats[side:], floats[:max(side*side-2, 0)], min(2, side), side) })
	for i := range points {
		points[i] = point{floats[i], 0, float32(text[i])}
	}
	attract(points)
	for _, x := range c {
		d.add(int64(x * 16))
	}
	for _, p := range points {
		d.add(int64(p.y * 4096))
	}
}

func (d *digest) runNests(out, a, b []int32, floats []float32, text []byte) {
	n := len(out)
	check := func(f func()) {
		d.addPanic(f)
		d.add(int64(recurrence(out)))
	}
	check(func() {
		totals := medians(out, b)
		d.add(int64(totals[0])<<32 + int64(totals[1]))
	})
	for _, width := range [...]int{5, 0, -1, 6} {
		check(func() { windowSums(out[:max(n-5, 0)], floats, width) })
		check(func() { rowSums(out[:n/5], floats, width) })
	}
	check(func() { correlate(out, a, b[:min(n, 4)]) })
	check(func() { correlate(out[:n/2], out[min(n, 2):], b[:min(n, 4)]) })
	check(func() { spreadChannels(out, b) })
	check(func() { spreadChannels(out, b[:n/4]) })
	check(func() { smoothEdges(out, b) })
	for _, distance := range [...]int{1, 15, 16, 40} {
		check(func() { addShifted(out, 0, distance) })
		check(func() { addShifted(out, distance, 0) })
	}
	check(func() { runningSum(out) })
	for _, pairs := range [...][]byte{text, text[1:], text[:n/2]} {
		sum, rest := consumePairs(pairs)
		d.add(int64(sum))
		for _, c := range rest[:min(cap(rest), 2)] {
			d.add(int64(c))
		}
	}
}

// Run gives a digest of everything at each of several lengths.
func Run(seed uint64) (digests [7]uint64) {
	for i, n := range [...]int{1, 7, 16, 61, 1000, 4099, 130003} {
		d := digest{random: seed}
		d.run(n)
		digests[i] = d.state
	}
	return
}
