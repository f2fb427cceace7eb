// Printing a value of any type: its methods if it has them, and otherwise its parts.

package fmt

import (
	"cmp"
	"tupelo/rt"
	"unsafe"
)

func (p *printer) withType(v rt.Value) {
	if v.Type != nil {
		p.put(v.Type.Name)
		p.put("=")
	}
	p.argument(v, 'v')
}

func (p *printer) badVerb(v rt.Value, verb rune) {
	raw := p.raw
	p.raw = true
	p.complain(verb, "(")
	if v.Type == nil {
		p.put("<nil>")
	} else {
		p.withType(v)
	}
	p.put(")")
	p.raw = raw
}

func (p *printer) argument(v rt.Value, verb rune) {
	switch {
	case v.Type == nil && (verb == 'v' || verb == 'T'):
		p.padded("<nil>")
	case v.Type == nil:
		p.badVerb(v, verb)
	case verb == 'T':
		p.text(v.Type.Name, 's')
	case verb == 'p':
		p.address(v, verb)
	default:
		p.value(v, verb, true, true)
	}
}

// survive turns a panic in a method into text.
func (p *printer) survive(v rt.Value, verb rune, method string) {
	cause := recover()
	switch {
	case cause == nil:
	case v.Type.Kind == rt.Pointer && v.Pointer() == nil:
		p.put("<nil>")
	case p.panicking:
		panic(cause)
	default:
		saved := p.style
		p.style, p.panicking = style{}, true
		p.complain(verb, "(PANIC="+method+" method: ")
		p.argument(rt.ValueOf(&cause), 'v')
		p.put(")")
		p.style, p.panicking = saved, false
	}
}

func (p *printer) callMethod(v rt.Value, verb rune, method string) {
	defer p.survive(v, verb, method)
	switch x := v.Interface(); method {
	case "Format":
		x.(Formatter).Format(p, verb)
	case "GoString":
		p.text(x.(GoStringer).GoString(), 's')
	case "Error":
		p.text(x.(error).Error(), verb)
	default:
		p.text(x.(Stringer).String(), verb)
	}
}

// methodFor names the method by which x prints itself, if any.
func (p *printer) methodFor(x any, verb rune) string {
	if _, ok := x.(Formatter); ok {
		return "Format"
	}
	if _, ok := x.(GoStringer); ok && p.goSyntax {
		return "GoString"
	}
	if !p.goSyntax && isTextVerb(verb) {
		switch x.(type) {
		case error:
			return "Error"
		case Stringer:
			return "String"
		}
	}
	return ""
}

// Methods are called only on what is reachable through exported fields, which `open` says.
func (p *printer) value(v rt.Value, verb rune, top, open bool) {
	kind := v.Type.Kind
	if open && !p.raw && kind != rt.Interface {
		x := v.Interface()
		if verb == 'w' {
			if _, ok := x.(error); !ok || !p.wraps {
				p.badVerb(v, verb)
				return
			}
			verb = 'v'
		}
		if method := p.methodFor(x, verb); method != "" {
			p.callMethod(v, verb, method)
			return
		}
	}
	switch kind {
	case rt.Struct:
		p.fields(v, verb, open)
	case rt.Array, rt.Slice:
		p.elements(v, verb, top, open)
	case rt.Map:
		p.entries(v, verb, open)
	case rt.Interface:
		if held := v.Held(); held.Type != nil {
			p.value(held, verb, false, open)
		} else if !p.nilInGoSyntax(v) {
			p.put("<nil>")
		}
	case rt.Pointer, rt.Func, rt.Chan, rt.UnsafePointer:
		const followed = 1<<rt.Array | 1<<rt.Slice | 1<<rt.Struct | 1<<rt.Map
		if top && kind == rt.Pointer && v.Pointer() != nil && v.Type.Elem != nil && followed>>v.Type.Elem.Kind&uint(1) != 0 {
			p.put("&")
			p.value(rt.Value{v.Type.Elem, v.Pointer()}, verb, false, open)
		} else {
			p.address(v, verb)
		}
	default:
		if !p.scalar(v, verb) {
			p.badVerb(v, verb)
		}
	}
}

func (p *printer) nilInGoSyntax(v rt.Value) bool {
	found := p.goSyntax && v.Type.Kind != rt.Array && v.Pointer() == nil
	if found {
		p.put(v.Type.Name)
		p.put("(nil)")
	}
	return found
}

func (p *printer) either(plain, goSyntax string) {
	if p.goSyntax {
		plain = goSyntax
	}
	p.put(plain)
}

func (p *printer) fields(v rt.Value, verb rune, open bool) {
	p.either("", v.Type.Name)
	p.put("{")
	for i := range v.Type.Fields {
		field := &v.Type.Fields[i]
		if i > 0 {
			p.either(" ", ", ")
		}
		if p.fieldNames || p.goSyntax {
			p.put(field.Name)
			p.put(":")
		}
		// The exported fields of an embedded struct are open even if its name is not exported.
		if open && !field.Exported && field.Embedded && field.Type.Kind == rt.Struct {
			p.fields(v.Field(i), verb, true)
		} else {
			p.value(v.Field(i), verb, false, open && field.Exported)
		}
	}
	p.put("}")
}

func (p *printer) elements(v rt.Value, verb rune, top, open bool) {
	if v.Type.Elem.Kind == rt.Uint8 && verb != 'v' && isTextVerb(verb) {
		p.text(unsafe.String((*byte)(v.Index(0).At), v.Len()), verb)
		return
	}
	if named := *v.Type; top && p.goSyntax && named.Name == "[]uint8" {
		named.Name = "[]byte"
		p.elements(rt.Value{&named, v.At}, verb, false, open)
		return
	}
	if p.nilInGoSyntax(v) {
		return
	}
	p.either("", v.Type.Name)
	p.either("[", "{")
	for i := range v.Len() {
		if i > 0 {
			p.either(" ", ", ")
		}
		p.value(v.Index(i), verb, false, open)
	}
	p.either("]", "}")
}

type pairOfValues struct{ key, value rt.Value }

func (p *printer) entries(v rt.Value, verb rune, open bool) {
	if p.nilInGoSyntax(v) {
		return
	}
	m := (*rt.Table)(v.Pointer())
	pairs := make([]pairOfValues, rt.MapLength(m))
	iterator := rt.StartIterator(m)
	for i := range pairs {
		pairs[i] = pairOfValues{rt.Value{Type: v.Type.Key}, rt.Value{Type: v.Type.Elem}}
		pairs[i].key.At, pairs[i].value.At = rt.AdvanceIterator(&iterator)
	}
	sortByKey(pairs, make([]pairOfValues, len(pairs)/2))
	p.either("map[", v.Type.Name)
	p.either("", "{")
	for i, pair := range pairs {
		if i > 0 {
			p.either(" ", ", ")
		}
		p.value(pair.key, verb, false, open)
		p.put(":")
		p.value(pair.value, verb, false, open)
	}
	p.either("]", "}")
}

// A merge sort: small, since every program that prints has it compiled.
func sortByKey(pairs, spare []pairOfValues) {
	if len(pairs) < 2 {
		return
	}
	right := pairs[len(pairs)/2:]
	sortByKey(pairs[:len(pairs)/2], spare)
	sortByKey(right, spare)
	left := spare[:copy(spare, pairs[:len(pairs)/2])]
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && orderKeys(right[0].key, left[0].key) < 0 {
			pairs[i], right = right[0], right[1:]
		} else {
			pairs[i], left = left[0], left[1:]
		}
	}
}

func orderKeys(a, b rt.Value) (order int) {
	switch kind := a.Type.Kind; kind {
	case rt.String:
		return cmp.Compare(a.Text(), b.Text())
	case rt.Float32, rt.Float64, rt.Complex64, rt.Complex128:
		if order = cmp.Compare(a.Float(0), b.Float(0)); order == 0 && kind <= rt.Complex128 {
			return cmp.Compare(a.Float(1), b.Float(1))
		}
	case rt.Struct:
		for i := 0; i < len(a.Type.Fields) && order == 0; i++ {
			order = orderKeys(a.Field(i), b.Field(i))
		}
	case rt.Array:
		for i := 0; i < a.Len() && order == 0; i++ {
			order = orderKeys(a.Index(i), b.Index(i))
		}
	case rt.Interface:
		if a, b = a.Held(), b.Held(); a.Type == nil || b.Type == nil {
			return cmp.Compare(uint64(uintptr(unsafe.Pointer(a.Type))), uint64(uintptr(unsafe.Pointer(b.Type))))
		} else if a.Type != b.Type {
			return cmp.Compare(a.Type.Name, b.Type.Name)
		}
		return orderKeys(a, b)
	default:
		if kind.Signed() {
			return cmp.Compare(a.Bits()^1<<63, b.Bits()^1<<63)
		}
		return cmp.Compare(a.Bits(), b.Bits())
	}
	return order
}

func (p *printer) address(v rt.Value, verb rune) {
	const addresses = 1<<rt.Pointer | 1<<rt.Func | 1<<rt.Chan | 1<<rt.UnsafePointer | 1<<rt.Map | 1<<rt.Slice
	if addresses>>v.Type.Kind&uint(1) == 0 {
		p.badVerb(v, verb)
		return
	}
	switch at := v.Bits(); {
	case verb == 'v' && p.goSyntax:
		p.put("(" + v.Type.Name + ")(")
		if at == 0 {
			p.put("nil")
		} else {
			p.hexadecimal(at, true)
		}
		p.put(")")
	case verb == 'v' && at == 0:
		p.padded("<nil>")
	case verb == 'v' || verb == 'p':
		p.hexadecimal(at, !p.sharp)
	case verb == 'c' || verb == 'q' || verb == 'U' || verb == 'O' || !p.integer(at, false, verb):
		p.badVerb(v, verb)
	}
}
