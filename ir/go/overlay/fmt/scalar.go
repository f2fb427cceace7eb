// Numbers and strings under each verb and flag. Each function that returns a bool says whether the
// verb applies.

package fmt

import (
	"strconv"
	"tupelo/rt"
	"unicode/utf8"
	"unsafe"
)

func isTextVerb(verb rune) bool {
	return verb == 'v' || verb == 's' || verb == 'q' || verb == 'x' || verb == 'X'
}

func appendRepeated(b []byte, c byte, count int) []byte {
	for ; count > 0; count-- {
		b = append(b, c)
	}
	return b
}

func (p *printer) paddedWith(s string, zeros bool) {
	missing := 0
	if p.hasWidth {
		missing = p.width - utf8.RuneCountInString(s)
	}
	switch {
	case p.left:
		p.out = appendRepeated(append(p.out, s...), ' ', missing)
	case zeros:
		p.out = append(appendRepeated(p.out, '0', missing), s...)
	default:
		p.out = append(appendRepeated(p.out, ' ', missing), s...)
	}
}

func (p *printer) padded(s string) { p.paddedWith(s, p.zeros) }

// finish prints what was put together in p.scratch.
func (p *printer) finish(b []byte, zeros bool) {
	p.paddedWith(unsafe.String(unsafe.SliceData(b), len(b)), zeros)
	p.scratch = b[:0]
}

func (p *printer) appendSign(b []byte, negative bool) []byte {
	switch {
	case negative:
		return append(b, '-')
	case p.plus:
		return append(b, '+')
	case p.space:
		return append(b, ' ')
	}
	return b
}

// appendInBase writes at least `least` digits.
func appendInBase(b []byte, x, base uint64, least int, upper bool) []byte {
	digits := "0123456789abcdef"
	if upper {
		digits = "0123456789ABCDEF"
	}
	count := 1
	for rest := x / base; rest > 0; rest /= base {
		count++
	}
	b = appendRepeated(b, '0', max(count, least))
	for at := len(b) - 1; x > 0; at, x = at-1, x/base {
		b[at] = digits[x%base]
	}
	return b
}

func (p *printer) hexadecimal(x uint64, prefixed bool) {
	sharp := p.sharp
	p.sharp = prefixed
	p.integer(x, false, 'x')
	p.sharp = sharp
}

func (p *printer) character(x uint64, verb rune) {
	r, b := utf8.RuneError, p.scratch
	if x <= utf8.MaxRune {
		r = rune(x)
	}
	switch {
	case verb == 'c':
		b = utf8.AppendRune(b, r)
	case verb == 'U':
		b = appendInBase(append(b, "U+"...), x, 16, max(4, p.precision), true)
		if p.sharp && x <= utf8.MaxRune && strconv.IsPrint(r) {
			b = append(utf8.AppendRune(append(b, " '"...), r), '\'')
		}
	case p.plus:
		b = strconv.AppendQuoteRuneToASCII(b, r)
	default:
		b = strconv.AppendQuoteRune(b, r)
	}
	p.finish(b, p.zeros && verb != 'U')
}

func (p *printer) integer(x uint64, signed bool, verb rune) bool {
	base, prefix := uint64(10), ""
	switch verb {
	case 'v', 'd':
		if verb == 'v' && p.goSyntax && !signed {
			p.hexadecimal(x, true)
			return true
		}
	case 'b':
		base, prefix = 2, "0b"
	case 'o', 'O':
		base = 8
	case 'x':
		base, prefix = 16, "0x"
	case 'X':
		base, prefix = 16, "0X"
	case 'c', 'q', 'U':
		p.character(x, verb)
		return true
	default:
		return false
	}
	if p.hasPrecision && p.precision == 0 && x == 0 {
		p.paddedWith("", false)
		return true
	}
	negative := signed && int64(x) < 0
	if negative {
		x = -x
	}
	b, least := p.appendSign(p.scratch, negative), p.precision
	if !p.hasPrecision && p.zeros && !p.left && p.hasWidth {
		least = p.width - len(b)
	}
	if verb == 'O' {
		b = append(b, "0o"...)
	}
	if p.sharp {
		b = append(b, prefix...)
	}
	start := len(b)
	if b = appendInBase(b, x, base, least, verb == 'X'); p.sharp && base == 8 && b[start] != '0' {
		b = appendInBase(b[:start], x, base, len(b)-start+1, false)
	}
	p.finish(b, false)
	return true
}

// keepPoint is the # flag of floats: there is always a point, and for %g all significant digits.
func keepPoint(number string, verb rune, significant int) string {
	end, point, started := 0, false, false
	for ; end < len(number); end++ {
		c := number[end]
		if c|0x20 == 'p' || c|0x20 == 'e' && verb|0x20 != 'x' {
			break
		}
		point = point || c == '.'
		if started = started || c != '0' && c != '.'; started && c != '.' {
			significant--
		}
	}
	b := []byte(number[:end])
	if !point {
		if b = append(b, '.'); number[:end] == "0" {
			significant--
		}
	}
	return string(appendRepeated(b, '0', significant)) + number[end:]
}

func (p *printer) float(x float64, bits int, verb rune) {
	precision, form := -1, byte(verb)
	switch verb {
	case 'v':
		form = 'g'
	case 'e', 'E':
		precision = 6
	case 'f', 'F':
		precision, form = 6, 'f'
	}
	if p.hasPrecision {
		precision = p.precision
	}
	p.scratch = strconv.AppendFloat(p.scratch, x, form, precision, bits)
	number := unsafe.String(&p.scratch[0], len(p.scratch))
	sign := p.appendSign(p.scratch[len(p.scratch):], number[0] == '-')
	if number[0] == '-' || number[0] == '+' {
		number = number[1:]
	}
	finite := x-x == 0
	if len(sign) == 0 && number == "Inf" {
		sign = append(sign, '+')
	}
	if p.sharp && finite && verb != 'b' {
		significant := 0
		if verb == 'v' || verb == 'g' || verb == 'G' || verb == 'x' {
			if significant = precision; precision < 0 {
				significant = 6
			}
		}
		number = keepPoint(number, verb, significant)
	}
	if p.zeros && !p.left && p.hasWidth && finite {
		sign = appendRepeated(sign, '0', p.width-len(sign)-len(number))
	}
	whole := append(sign, number...)
	p.paddedWith(unsafe.String(&whole[0], len(whole)), false)
	p.scratch = p.scratch[:0]
}

func (p *printer) bytesInHex(s string, verb rune) {
	if p.hasPrecision {
		s = s[:min(len(s), p.precision)]
	}
	b := p.scratch
	for i := range len(s) {
		if p.space && i > 0 {
			b = append(b, ' ')
		}
		if p.sharp && (p.space || i == 0) {
			b = append(b, '0', byte(verb))
		}
		b = appendInBase(b, uint64(s[i]), 16, 2, verb == 'X')
	}
	p.finish(b, p.zeros)
}

func (p *printer) text(s string, verb rune) bool {
	if verb == 'x' || verb == 'X' {
		p.bytesInHex(s, verb)
		return true
	}
	if left := p.precision; p.hasPrecision {
		for at := range s {
			if left--; left < 0 {
				s = s[:at]
				break
			}
		}
	}
	switch {
	case verb == 's' || verb == 'v' && !p.goSyntax:
		p.padded(s)
	case verb != 'q' && verb != 'v':
		return false
	case p.sharp && strconv.CanBackquote(s):
		p.padded("`" + s + "`")
	case p.plus:
		p.finish(strconv.AppendQuoteToASCII(p.scratch, s), p.zeros)
	default:
		p.finish(strconv.AppendQuote(p.scratch, s), p.zeros)
	}
	return true
}

func (p *printer) scalar(v rt.Value, verb rune) bool {
	kind := v.Type.Kind
	switch lower := verb | 0x20; {
	case kind <= rt.Uintptr:
		return p.integer(v.Bits(), kind.Signed(), verb)
	case kind == rt.String:
		return p.text(v.Text(), verb)
	case kind == rt.Bool && (verb == 'v' || verb == 't'):
		p.padded(strconv.FormatBool(v.Bits() != 0))
	case kind == rt.Bool || verb != 'v' && verb != 'b' && lower != 'x' && (lower < 'e' || lower > 'g'):
		return false
	case kind >= rt.Float32:
		p.float(v.Float(0), 8*v.Type.Size, verb)
	default:
		plus := p.plus
		p.put("(")
		p.float(v.Float(0), 4*v.Type.Size, verb)
		p.plus = true
		p.float(v.Float(1), 4*v.Type.Size, verb)
		p.put("i)")
		p.plus = plus
	}
	return true
}
