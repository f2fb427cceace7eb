// The built-in print and println. A statement's text is gathered, and written at once.

package rt

import "unsafe"

func write(stream int64, at unsafe.Pointer, length int64) int64

// Write sends text to standard output, which is 1, or standard error.
func Write(stream int, text string) int {
	return int(write(int64(stream), dataOf(text), int64(len(text))))
}

// An array, so that printing allocates nothing.
var (
	line       [512]byte
	lineLength int
)

func flush() {
	Write(2, stringAt(unsafe.Pointer(&line), lineLength))
	lineLength = 0
}

// room is what has been gathered, with capacity for any number after it.
func room() []byte {
	if lineLength > len(line)-64 {
		flush()
	}
	return line[:lineLength]
}

func printString(s string) {
	if len(s) > len(line)-lineLength {
		flush()
		Write(2, s)
		return
	}
	lineLength += copy(line[lineLength:], s)
}

func endPrint(newline bool) {
	if newline {
		printString("\n")
	}
	flush()
}

func printBool(x bool)                       { lineLength = len(appendBool(room(), x)) }
func printInteger(x uint64, signed bool)     { lineLength = len(appendInteger(room(), x, signed)) }
func printFloat(x float64, single bool)      { lineLength = len(appendFloat(room(), x, single)) }
func printComplex(x complex128, single bool) { lineLength = len(appendComplex(room(), x, single)) }
func printPointer(at unsafe.Pointer)         { lineLength = len(appendAddress(room(), at)) }

func printSlice(s []byte) {
	print("[", len(s), "/", cap(s), "]", unsafe.SliceData(s))
}

func printInterface(table, data unsafe.Pointer) {
	print("(", table, ",", data, ")")
}

func appendBool(b []byte, x bool) []byte {
	if x {
		return append(b, "true"...)
	}
	return append(b, "false"...)
}

func appendDigits(b []byte, x, base uint64) []byte {
	var digits [20]byte
	at := len(digits)
	for ; x > 0 || at == len(digits); x /= base {
		at--
		digits[at] = "0123456789abcdef"[x%base]
	}
	return append(b, digits[at:]...)
}

func appendInteger(b []byte, x uint64, signed bool) []byte {
	if signed && int64(x) < 0 {
		b, x = append(b, '-'), -x
	}
	return appendDigits(b, x, 10)
}

func appendAddress(b []byte, at unsafe.Pointer) []byte {
	return appendDigits(append(b, "0x"...), uint64(uintptr(at)), 16)
}

func appendComplex(b []byte, x complex128, single bool) []byte {
	b = appendFloat(append(b, '('), real(x), single)
	if im := imag(x); im != im || bitsOf(im)>>63 == 0 && isFinite(im) {
		b = append(b, '+')
	}
	return append(appendFloat(b, imag(x), single), "i)"...)
}

// A wide is a natural number that can hold any float64 scaled to an integer, low word first.
type wide [36]uint32

func (w *wide) multiply(by uint64) {
	carry := uint64(0)
	for i := range w {
		carry += uint64(w[i]) * by
		w[i], carry = uint32(carry), carry>>32
	}
}

func (w *wide) shift(bits int) {
	for ; bits > 0; bits -= 30 {
		w.multiply(1 << min(bits, 30))
	}
}

// add adds sign*v, and returns the sign of the result.
func (w *wide) add(v *wide, sign int64) int {
	carry, some := int64(0), uint32(0)
	for i := range w {
		carry += int64(w[i]) + sign*int64(v[i])
		w[i], carry = uint32(carry), carry>>32
		some |= w[i]
	}
	return int(carry) | int(min(some, 1))
}

// excess is the sign of a + b - c.
func excess(a wide, b, c *wide) int {
	a.add(b, 1)
	return a.add(c, -1)
}

// shortest finds the fewest digits that read back as mantissa*2^exponent, by the free-format
// method of Steele and White. The value is 0.digits times 10^point.
func shortest(mantissa uint64, exponent int, narrowBelow bool) (digits [24]byte, count, point int) {
	rest, scale, above, below := wide{uint32(mantissa), uint32(mantissa >> 32)}, wide{4}, wide{2}, wide{2}
	rest.multiply(4)
	if narrowBelow {
		below[0] = 1
	}
	scale.shift(-exponent)
	rest.shift(exponent)
	above.shift(exponent)
	below.shift(exponent)
	// An even mantissa owns the ends of its interval.
	reach := int(mantissa & 1)
	for ; excess(rest, &above, &scale) >= reach; point++ {
		scale.multiply(10)
	}
	for {
		rest.multiply(10)
		above.multiply(10)
		below.multiply(10)
		digit := byte('0')
		for ; excess(rest, &wide{}, &scale) >= 0; digit++ {
			rest.add(&scale, -1)
		}
		low, high := -excess(rest, &wide{}, &below) >= reach, excess(rest, &above, &scale) >= reach
		if half := excess(rest, &rest, &scale); high && (!low || half > 0 || half == 0 && digit%2 == 1) {
			digit++
		}
		if count == 0 && digit == '0' {
			point--
			continue
		}
		digits[count] = digit
		if count++; low || high {
			return digits, count, point
		}
	}
}

// appendFloat is strconv's format 'g' with the least precision.
func appendFloat(b []byte, x float64, single bool) []byte {
	bits, width, bias := bitsOf(x)&^(1<<63), 52, 1075
	switch {
	case x != x:
		return append(b, "NaN"...)
	case bitsOf(x) != bits:
		b = append(b, '-')
	case isInfinite(x):
		b = append(b, '+')
	}
	if isInfinite(x) {
		return append(b, "Inf"...)
	}
	if x == 0 {
		return append(b, '0')
	}
	if narrow := float32(x); single {
		bits, width, bias = uint64(*(*uint32)(unsafe.Pointer(&narrow))&^(1<<31)), 23, 150
	}
	field, mantissa := int(bits>>width), bits&(1<<width-1)
	digits, count, point := shortest(mantissa|uint64(min(field, 1))<<width, max(field, 1)-bias, mantissa == 0 && field > 1)
	exponent := point - 1
	scientific := exponent < -4 || exponent >= 6
	if scientific {
		point = 1
	}
	for i := min(point-1, 0); i < max(count, point); i++ {
		if i == point {
			b = append(b, '.')
		}
		if i >= 0 && i < count {
			b = append(b, digits[i])
		} else {
			b = append(b, '0')
		}
	}
	if !scientific {
		return b
	}
	if b = append(b, "e+"...); exponent < 0 {
		b[len(b)-1], exponent = '-', -exponent
	}
	if exponent < 10 {
		b = append(b, '0')
	}
	return appendDigits(b, uint64(exponent), 10)
}
