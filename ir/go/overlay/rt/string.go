// Strings, the growth of slices, and complex division.

package rt

import "unsafe"

func dataOf(s string) unsafe.Pointer { return unsafe.Pointer(unsafe.StringData(s)) }

type header struct {
	at     unsafe.Pointer
	length int
}

type sliceHeader struct {
	header
	capacity int
}

func stringAt(at unsafe.Pointer, length int) string {
	return *(*string)(unsafe.Pointer(&header{at, length}))
}

func equalBytes(a, b unsafe.Pointer, size int) bool {
	if a == b {
		return true
	}
	if size > 16 {
		return compareBytes(a, b, int64(size)) == 0
	}
	firstA, lastA := loadShort(a, size)
	firstB, lastB := loadShort(b, size)
	return (firstA^firstB)|(lastA^lastB) == 0
}

func equalStrings(a, b string) bool {
	return len(a) == len(b) && equalBytes(dataOf(a), dataOf(b), len(a))
}

func compareShort(a, b unsafe.Pointer, size int) int {
	offset := 0
	for ; size-offset >= 8; offset += 8 {
		if difference := load64(a, offset) ^ load64(b, offset); difference != 0 {
			offset += countTrailingZeros(difference) >> 3
			break
		}
	}
	for ; offset < size; offset++ {
		if order := int(*(*byte)(unsafe.Add(a, offset))) - int(*(*byte)(unsafe.Add(b, offset))); order != 0 {
			return order>>8 | 1
		}
	}
	return 0
}

func CompareStrings(a, b string) int {
	const maxShortSize = 32 // beyond it, the C library's vector code repays its call
	if size := min(len(a), len(b)); size <= maxShortSize {
		if order := compareShort(dataOf(a), dataOf(b), size); order != 0 {
			return order
		}
	} else if order := compareBytes(dataOf(a), dataOf(b), int64(size)); order != 0 {
		return int(order)
	}
	return max(-1, min(1, len(a)-len(b)))
}

// The unused capacity after the last few long results of `s += x`. A string that ends where such
// capacity begins is extended in place, so that building one in a loop takes linear time.
var (
	spare     [4]header
	nextSpare uint
)

func appendString(a, b string) string {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	length, extra := len(a)+len(b), 0
	if len(a) >= 64 {
		end := unsafe.Add(dataOf(a), len(a))
		for i := range spare {
			if room := &spare[i]; room.at == end && room.length > len(b) {
				Move(end, dataOf(b), int64(len(b)))
				*room = header{unsafe.Add(end, len(b)), room.length - len(b)}
				return stringAt(dataOf(a), length)
			}
		}
		extra = length / 4
	}
	at := alloc(int64(length+extra), 0)
	Move(at, dataOf(a), int64(len(a)))
	Move(unsafe.Add(at, len(a)), dataOf(b), int64(len(b)))
	if extra > 0 {
		nextSpare++
		spare[nextSpare%uint(len(spare))] = header{unsafe.Add(at, length), extra}
	}
	return stringAt(at, length)
}

func CloneString(s string) string {
	at := alloc(int64(len(s)), 0)
	Move(at, dataOf(s), int64(len(s)))
	return stringAt(at, len(s))
}

func stringOfBytes(b []byte) string {
	return CloneString(stringAt(unsafe.Pointer(unsafe.SliceData(b)), len(b)))
}

func bytesOfString(s string) []byte {
	capacity := RoundSize(len(s), false)
	at := alloc(int64(capacity), 0)
	Move(at, dataOf(s), int64(len(s)))
	return *(*[]byte)(unsafe.Pointer(&sliceHeader{header{at, len(s)}, capacity}))
}

func appendRune(b []byte, code int64) []byte {
	if code < 0 || code > 0x10FFFF || code>>11 == 0xD800>>11 {
		code = 0xFFFD
	}
	if code < 0x80 {
		return append(b, byte(code))
	}
	more := 1
	for code >= 1<<(5*more+6) {
		more++
	}
	b = append(b, byte(uint(0xFF80)>>more)|byte(code>>(6*more)))
	for ; more > 0; more-- {
		b = append(b, 0x80|byte(code>>(6*more-6))&0x3F)
	}
	return b
}

func stringOfRune(code int64) string {
	b := appendRune(make([]byte, 0, 4), code)
	return stringAt(unsafe.Pointer(unsafe.SliceData(b)), len(b))
}

func stringOfRunes(runes []rune) string {
	b := make([]byte, 0, len(runes))
	for _, r := range runes {
		b = appendRune(b, int64(r))
	}
	return stringAt(unsafe.Pointer(unsafe.SliceData(b)), len(b))
}

func runesOfString(s string) []rune {
	count := 0
	for range s {
		count++
	}
	runes := make([]rune, 0, RoundSize(4*count, false)/4)
	for _, r := range s {
		runes = append(runes, r)
	}
	return runes
}

// decodeRune reads a character that is not ASCII.
func decodeRune(s string, at int) (r rune, next int) {
	first, more, least := rune(s[at]), 1, rune(0x80)
	if first >= 0xF0 {
		more, least = 3, 0x10000
	} else if first >= 0xE0 {
		more, least = 2, 0x800
	}
	valid := first >= 0xC0 && first < 0xF8 && at+more < len(s)
	r = first & (0x3F >> more)
	for i := 1; valid && i <= more; i++ {
		valid = s[at+i]&0xC0 == 0x80
		r = r<<6 | rune(s[at+i]&0x3F)
	}
	if !valid || r < least || r > 0x10FFFF || r>>11 == 0xD800>>11 {
		return 0xFFFD, at + 1
	}
	return r, at + more + 1
}

// The sizes above 256 in which Go allocates. A program can see them in the capacities that append gives.
var sizeClasses = [...]uint16{
	288, 320, 352, 384, 416, 448, 480, 512, 576, 640, 704, 768, 896, 1024, 1152, 1280, 1408, 1536,
	1792, 2048, 2304, 2688, 3072, 3200, 3456, 4096, 4864, 5376, 6144, 6528, 6784, 6912, 8192, 9472,
	9728, 10240, 10880, 12288, 13568, 14336, 16384, 18432, 19072, 20480, 21760, 24576, 27264, 28672,
	32768,
}

func RoundSize(size int, pointers bool) int {
	const page, typeWord = 8192, 8
	if size <= 32 {
		return (size + 7) &^ 7
	}
	if size <= 256 {
		return (size + 15) &^ 15
	}
	if size > 32768-typeWord {
		return (size + page - 1) &^ (page - 1)
	}
	hidden := 0
	if pointers && size > 512 {
		hidden = typeWord
	}
	class := 0
	for int(sizeClasses[class]) < size+hidden {
		class++
	}
	return int(sizeClasses[class]) - hidden
}

func growSlice(old unsafe.Pointer, length, capacity, needed, size int, pointerMap uint64) (unsafe.Pointer, int) {
	if needed < 0 || size > 0 && uint64(needed) > 1<<48/uint64(size) {
		fail("runtime error: growslice: len out of range")
	}
	if size == 0 {
		return alloc(0, 0), needed
	}
	if needed > 2*capacity {
		capacity = needed
	} else if capacity < 256 {
		capacity *= 2
	}
	for capacity < needed {
		capacity += (capacity + 768) / 4
	}
	capacity = RoundSize(capacity*size, pointerMap != 0) / size
	grown := alloc(int64(capacity*size), pointerMap)
	Move(grown, old, int64(length*size))
	return grown, capacity
}

func bitsOf(x float64) uint64 { return *(*uint64)(unsafe.Pointer(&x)) }

func withSignOf(x, sign float64) float64 {
	bits := bitsOf(x)&^(1<<63) | bitsOf(sign)&(1<<63)
	return *(*float64)(unsafe.Pointer(&bits))
}

func isFinite(x float64) bool   { return x-x == 0 }
func isInfinite(x float64) bool { return x == x && !isFinite(x) }

// direction is 1 for an infinity and 0 for anything else, with the sign of x.
func direction(x float64) float64 {
	if isInfinite(x) {
		return withSignOf(1, x)
	}
	return withSignOf(0, x)
}

// divideComplex is Smith's method, with the infinities and zeros of C99's Annex G.
func divideComplex(a, b, c, d float64) (re, im float64) {
	if withSignOf(c, 1) >= withSignOf(d, 1) {
		ratio := d / c
		scale := c + ratio*d
		re, im = (a+b*ratio)/scale, (b-a*ratio)/scale
	} else {
		ratio := c / d
		scale := d + ratio*c
		re, im = (a*ratio+b)/scale, (b*ratio-a)/scale
	}
	if re == re || im == im {
		return re, im
	}
	nothing := 0.0
	scale := 1 / nothing
	switch {
	case c == 0 && d == 0 && (a == a || b == b):
		return withSignOf(scale, c) * a, withSignOf(scale, c) * b
	case (isInfinite(a) || isInfinite(b)) && isFinite(c) && isFinite(d):
		a, b = direction(a), direction(b)
	case (isInfinite(c) || isInfinite(d)) && isFinite(a) && isFinite(b):
		c, d, scale = direction(c), direction(d), 0
	default:
		return re, im
	}
	return scale * (a*c + b*d), scale * (b*c - a*d)
}
