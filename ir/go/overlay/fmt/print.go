// The printing half of fmt, on tupelo's type descriptors instead of reflection. This file has the
// functions that programs call, and the reading of format strings.

package fmt

import (
	"errors"
	"io"
	"os"
	"slices"
	"tupelo/rt"
	"unicode/utf8"
)

// What follows a percent sign, before the verb.
type style struct {
	left, plus, sharp, space, zeros bool
	fieldNames, goSyntax            bool // %+v and %#v
	hasWidth, hasPrecision          bool
	width, precision                int
}

type printer struct {
	style
	out, scratch []byte
	wraps        bool  // %w is allowed
	wrapped      []int // the arguments that it took
	raw          bool  // call no methods
	panicking    bool
	next         *printer
}

var idlePrinters *printer

func takePrinter() *printer {
	rt.Reflect()
	p := idlePrinters
	if p == nil {
		return new(printer)
	}
	idlePrinters = p.next
	*p = printer{out: p.out[:0], scratch: p.scratch}
	return p
}

// release gives the text, which lasts until another printer is taken.
func (p *printer) release() []byte {
	p.next, idlePrinters = idlePrinters, p
	return p.out
}

func (p *printer) toStdout() (int, error) { return os.Stdout.Write(p.release()) }

func (p *printer) to(w io.Writer) (int, error) {
	n, err := w.Write(p.out)
	p.release()
	return n, err
}

func Print(a ...any) (int, error)                 { return takePrinter().list(a, false).toStdout() }
func Println(a ...any) (int, error)               { return takePrinter().list(a, true).toStdout() }
func Printf(f string, a ...any) (int, error)      { return takePrinter().format(f, a).toStdout() }
func Sprint(a ...any) string                      { return string(takePrinter().list(a, false).release()) }
func Sprintln(a ...any) string                    { return string(takePrinter().list(a, true).release()) }
func Sprintf(f string, a ...any) string           { return string(takePrinter().format(f, a).release()) }
func Fprint(w io.Writer, a ...any) (int, error)   { return takePrinter().list(a, false).to(w) }
func Fprintln(w io.Writer, a ...any) (int, error) { return takePrinter().list(a, true).to(w) }
func Append(b []byte, a ...any) []byte            { return append(b, takePrinter().list(a, false).release()...) }
func Appendln(b []byte, a ...any) []byte          { return append(b, takePrinter().list(a, true).release()...) }

func Fprintf(w io.Writer, f string, a ...any) (int, error) { return takePrinter().format(f, a).to(w) }

func Appendf(b []byte, f string, a ...any) []byte {
	return append(b, takePrinter().format(f, a).release()...)
}

func Errorf(f string, a ...any) error {
	p := takePrinter()
	p.wraps = true
	text := string(p.format(f, a).release())
	var causes []error
	for i, arg := range a {
		if cause, ok := arg.(error); ok && slices.Contains(p.wrapped, i) {
			causes = append(causes, cause)
		}
	}
	switch {
	case len(p.wrapped) == 0:
		return errors.New(text)
	case len(p.wrapped) == 1:
		return &wrapError{text, append(causes, nil)[0]}
	}
	return &wrapErrors{text, causes}
}

// A printer is the State that a Formatter is given.

func (p *printer) Width() (int, bool)     { return p.width, p.hasWidth }
func (p *printer) Precision() (int, bool) { return p.precision, p.hasPrecision }

func (p *printer) Write(b []byte) (int, error) {
	p.out = append(p.out, b...)
	return len(b), nil
}

func (p *printer) Flag(c int) bool {
	return c == '-' && p.left || c == '+' && (p.plus || p.fieldNames) || c == '#' && (p.sharp || p.goSyntax) ||
		c == ' ' && p.space || c == '0' && p.zeros
}

func (p *printer) put(s string) { p.out = append(p.out, s...) }

func (p *printer) list(args []any, line bool) *printer {
	afterString := false
	for i := range args {
		v := rt.ValueOf(&args[i])
		isString := v.Type != nil && v.Type.Kind == rt.String
		if i > 0 && (line || !isString && !afterString) {
			p.put(" ")
		}
		p.argument(v, 'v')
		afterString = isString
	}
	if line {
		p.put("\n")
	}
	return p
}

// A cursor is a place in a format string and in its arguments.
type cursor struct {
	rest               string
	args               []any
	next               int
	indexed, justNamed bool // some [n] was seen; one came last
	badIndex           bool
}

const largestWidth = 1000000

func (c *cursor) skip(b byte) bool {
	found := c.rest != "" && c.rest[0] == b
	if found {
		c.rest = c.rest[1:]
	}
	return found
}

func (c *cursor) number() (n int, found bool) {
	for ; c.rest != "" && c.rest[0]-'0' <= 9; c.rest = c.rest[1:] {
		if n > largestWidth {
			c.rest = ""
			return 0, false
		}
		n, found = 10*n+int(c.rest[0]-'0'), true
	}
	return n, found
}

// index reads an optional [n].
func (c *cursor) index() {
	if c.justNamed = false; !c.skip('[') {
		return
	}
	c.indexed = true
	end := 0
	for end < len(c.rest) && c.rest[end] != ']' {
		end++
	}
	if end == len(c.rest) || len(c.rest) < 2 {
		c.badIndex = true
		return
	}
	inside := cursor{rest: c.rest[:end]}
	n, found := inside.number()
	c.rest, c.justNamed = c.rest[end+1:], found && inside.rest == ""
	if c.justNamed && n >= 1 && n <= len(c.args) {
		c.next = n - 1
	} else {
		c.badIndex = true
	}
}

// star takes a width or a precision from the arguments.
func (c *cursor) star() (int, bool) {
	if c.justNamed = false; c.next >= len(c.args) {
		return 0, false
	}
	v := rt.ValueOf(&c.args[c.next])
	if c.next++; v.Type == nil || v.Type.Kind > rt.Uintptr {
		return 0, false
	}
	n := int(v.Bits())
	if n > largestWidth || n < -largestWidth || n < 0 && !v.Type.Kind.Signed() {
		return 0, false
	}
	return n, true
}

func (p *printer) readFlags(c *cursor) {
	for p.style = (style{}); ; {
		switch {
		case c.skip('-'):
			p.left = true
		case c.skip('+'):
			p.plus = true
		case c.skip('#'):
			p.sharp = true
		case c.skip(' '):
			p.space = true
		case c.skip('0'):
			p.zeros = true
		default:
			return
		}
	}
}

func (p *printer) readSizes(c *cursor) {
	if c.index(); c.skip('*') {
		if p.width, p.hasWidth = c.star(); !p.hasWidth {
			p.put("%!(BADWIDTH)")
		} else if p.width < 0 {
			p.width, p.left, p.zeros = -p.width, true, false
		}
	} else {
		p.width, p.hasWidth = c.number()
		c.badIndex = c.badIndex || c.justNamed && p.hasWidth
	}
	if len(c.rest) > 1 && c.skip('.') {
		c.badIndex = c.badIndex || c.justNamed
		if c.index(); !c.skip('*') {
			p.precision, _ = c.number()
			p.hasPrecision = true
		} else if p.precision, p.hasPrecision = c.star(); !p.hasPrecision || p.precision < 0 {
			p.precision, p.hasPrecision = 0, false
			p.put("%!(BADPREC)")
		}
	}
	if !c.justNamed {
		c.index()
	}
}

func (p *printer) complain(verb rune, what string) {
	p.out = utf8.AppendRune(append(p.out, "%!"...), verb)
	p.put(what)
}

func (p *printer) directive(c *cursor) {
	c.badIndex = false
	p.readFlags(c)
	p.readSizes(c)
	verb, size := utf8.DecodeRuneInString(c.rest)
	switch c.rest = c.rest[size:]; {
	case size == 0:
		p.put("%!(NOVERB)")
	case verb == '%':
		p.put("%")
	case c.badIndex:
		p.complain(verb, "(BADINDEX)")
	case c.next >= len(c.args):
		p.complain(verb, "(MISSING)")
	default:
		if verb == 'w' {
			p.wrapped = append(p.wrapped, c.next)
		}
		if verb == 'v' || verb == 'w' {
			p.goSyntax, p.fieldNames, p.sharp, p.plus = p.sharp, p.plus, false, false
		}
		c.next++
		p.argument(rt.ValueOf(&c.args[c.next-1]), verb)
	}
}

func (p *printer) format(f string, args []any) *printer {
	c := cursor{rest: f, args: args}
	for c.rest != "" {
		if c.skip('%') {
			p.directive(&c)
		} else {
			p.out, c.rest = append(p.out, c.rest[0]), c.rest[1:]
		}
	}
	if c.indexed || c.next >= len(args) {
		return p
	}
	p.style = style{}
	for separator := "%!(EXTRA "; c.next < len(args); c.next, separator = c.next+1, ", " {
		p.put(separator)
		p.withType(rt.ValueOf(&args[c.next]))
	}
	p.put(")")
	return p
}
