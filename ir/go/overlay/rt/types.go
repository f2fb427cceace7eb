// Package rt is the run time of Go programs. The compiler calls its functions by name, and the
// overlays of standard packages use what it exports. It imports nothing from GOROOT.
//
// This file has type descriptors, and what is done with values through them.
package rt

import "unsafe"

// These are ops; see build/expression/intrinsic.c.

func alloc(size int64, pointerMap uint64) unsafe.Pointer
func Move(to, from unsafe.Pointer, size int64)
func zero(at unsafe.Pointer, size int64)
func compareBytes(a, b unsafe.Pointer, size int64) int64
func multiplyWide(x, y uint64) (high, low uint64)
func countOnes(x uint64) int
func countTrailingZeros(x uint64) int

// Reflect makes the descriptors of values in interfaces describe their elements too.
func Reflect()

// Values without a size are here.
var nowhere uintptr

// A Kind is a tp_kind.
type Kind uint8

const (
	Int8 Kind = iota
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Int
	Uint
	Uintptr
	Complex64
	Complex128
	Float32
	Float64
	Bool
	Pointer
	Func
	Slice
	Array
	Struct
	Chan
	Map
	Interface
	String
	UnsafePointer
)

func (k Kind) String() string {
	return [...]string{
		"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "int", "uint", "uintptr",
		"complex64", "complex128", "float32", "float64", "bool", "ptr", "func", "slice", "array", "struct",
		"chan", "map", "interface", "string", "unsafe.Pointer",
	}[k]
}

func (k Kind) Signed() bool { return k < Uintptr && k%2 == 0 }

const (
	isPlain = 1 << iota // equal values have equal bytes
	isComparable
	isNamed
)

// build/program/descriptor.c writes these three.

type Type struct {
	self      *Type // so that a descriptor also serves as a table without methods
	Size      int
	Kind      Kind
	flags     uint8
	index     uint32 // for type switches
	Name      string
	Elem, Key *Type
	Len       int // of an array, or of an interface's methods
	Fields    []Field
	conforms  []conformance
}

type Field struct {
	Name               string
	Type               *Type
	Offset             int
	Exported, Embedded bool
}

type conformance struct {
	to      *Type
	table   unsafe.Pointer
	missing string // a method, if there is no table
}

func (t *Type) Comparable() bool { return t.flags&isComparable != 0 }

// direct says whether a value is an interface's data word, and not what that points to.
func (t *Type) direct() bool {
	const indirect uint32 = 1<<Complex64 | 1<<Complex128 | 1<<Slice | 1<<Array | 1<<Struct | 1<<Interface | 1<<String
	return indirect>>t.Kind&1 == 0
}

type words struct {
	table, data unsafe.Pointer
}

func typeOfTable(table unsafe.Pointer) *Type {
	if table == nil {
		return nil
	}
	return *(**Type)(table)
}

func getTypeIndex(t *Type) uint32 {
	if t == nil {
		return 0
	}
	return t.index
}

func findTable(t, to *Type) unsafe.Pointer {
	if t != nil {
		for i := range t.conforms {
			if t.conforms[i].to == to {
				return t.conforms[i].table
			}
		}
	}
	return nil
}

// AssignableTo is only for a type that is t itself, or an interface that the program asserts to.
func (t *Type) AssignableTo(to *Type) bool {
	return t == to || to.Kind == Interface && (to.Len == 0 || findTable(t, to) != nil)
}

func describeAssertion(from, held, wanted *Type) string {
	const start = "interface conversion: "
	if held == nil {
		if wanted.Kind == Interface {
			return start + "interface is nil, not " + wanted.Name
		}
		return start + from.Name + " is nil, not " + wanted.Name
	}
	for _, c := range held.conforms {
		if c.to == wanted {
			return start + held.Name + " is not " + wanted.Name + ": missing method " + c.missing
		}
	}
	text := start + from.Name + " is " + held.Name + ", not " + wanted.Name
	if held.Name == wanted.Name {
		text += " (types from different scopes)"
	}
	return text
}

// A Value is a type and where a value of it is. A nil Type is a nil interface.
type Value struct {
	Type *Type
	At   unsafe.Pointer
}

func heldAt(at unsafe.Pointer) Value {
	w := (*words)(at)
	t := typeOfTable(w.table)
	if t != nil && t.direct() {
		return Value{t, unsafe.Pointer(&w.data)}
	}
	return Value{t, w.data}
}

func ValueOf(x *any) Value { return heldAt(unsafe.Pointer(x)) }

// Held is the value in an interface.
func (v Value) Held() Value { return heldAt(v.At) }

// Interface does not copy, so the value must not change while the result is in use.
func (v Value) Interface() (x any) {
	w := (*words)(unsafe.Pointer(&x))
	w.table = unsafe.Pointer(v.Type)
	if v.Type.direct() {
		Move(unsafe.Pointer(&w.data), v.At, int64(v.Type.Size))
	} else {
		w.data = v.At
	}
	return x
}

// Assign stores x in v if its type allows that.
func (v Value) Assign(x any) bool {
	from, w := ValueOf(&x), *(*words)(unsafe.Pointer(&x))
	if v.Type.Kind != Interface {
		if from.Type == v.Type {
			Move(v.At, from.At, int64(v.Type.Size))
		}
		return from.Type == v.Type
	}
	if v.Type.Len > 0 {
		w.table = findTable(from.Type, v.Type)
	}
	if w.table != nil {
		*(*words)(v.At) = w
	}
	return w.table != nil
}

// Bits is an integer extended by its sign, or an address.
func (v Value) Bits() uint64 {
	var bits uint64
	size := min(v.Type.Size, 8)
	Move(unsafe.Pointer(&bits), v.At, int64(size))
	if v.Type.Kind.Signed() {
		spare := uint(64 - 8*size)
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits
}

// Float is a float, or one half of a complex number.
func (v Value) Float(half int) float64 {
	if v.Type.Kind == Float32 || v.Type.Kind == Complex64 {
		return float64(*(*float32)(unsafe.Add(v.At, 4*half)))
	}
	return *(*float64)(unsafe.Add(v.At, 8*half))
}

func (v Value) Text() string            { return *(*string)(v.At) }
func (v Value) Pointer() unsafe.Pointer { return *(*unsafe.Pointer)(v.At) }

func (v Value) Field(i int) Value {
	return Value{v.Type.Fields[i].Type, unsafe.Add(v.At, v.Type.Fields[i].Offset)}
}

// Len and Index apply to arrays and slices.
func (v Value) Len() int {
	if v.Type.Kind == Slice {
		return len(*(*[]byte)(v.At))
	}
	return v.Type.Len
}

func (v Value) Index(i int) Value {
	start := v.At
	if v.Type.Kind == Slice {
		start = v.Pointer()
	}
	return Value{v.Type.Elem, unsafe.Add(start, i*v.Type.Elem.Size)}
}

func equalInterfaces(a, b any) bool {
	x, y := *(*words)(unsafe.Pointer(&a)), *(*words)(unsafe.Pointer(&b))
	if x.table != y.table || x.table == nil {
		return x.table == y.table
	}
	return equalHeld((*Type)(x.table), x.data, y.data)
}

func equalHeld(t *Type, a, b unsafe.Pointer) bool {
	switch {
	case !t.Comparable():
		fail("runtime error: comparing uncomparable type " + t.Name)
	case t.Kind == Float32:
		return *(*float32)(unsafe.Pointer(&a)) == *(*float32)(unsafe.Pointer(&b))
	case t.Kind == Float64:
		return *(*float64)(unsafe.Pointer(&a)) == *(*float64)(unsafe.Pointer(&b))
	case t.direct():
		return a == b
	}
	return Equal(t, a, b)
}

func Equal(t *Type, a, b unsafe.Pointer) bool {
	if t.flags&isPlain != 0 {
		return equalBytes(a, b, t.Size)
	}
	x, y := Value{t, a}, Value{t, b}
	switch t.Kind {
	case String:
		return x.Text() == y.Text()
	case Float32, Float64:
		return x.Float(0) == y.Float(0)
	case Complex64, Complex128:
		return x.Float(0) == y.Float(0) && x.Float(1) == y.Float(1)
	case Interface:
		v, w := (*words)(a), (*words)(b)
		held := typeOfTable(v.table)
		return held == typeOfTable(w.table) && (held == nil || equalHeld(held, v.data, w.data))
	}
	for i := range t.Len {
		if !Equal(t.Elem, x.Index(i).At, y.Index(i).At) {
			return false
		}
	}
	for i := range t.Fields {
		if t.Fields[i].Name != "_" && !Equal(t.Fields[i].Type, x.Field(i).At, y.Field(i).At) {
			return false
		}
	}
	return true
}
