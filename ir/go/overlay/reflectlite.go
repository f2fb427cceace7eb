// As much of the package as errors, sort and context use, on tupelo's type descriptors.

package reflectlite

import (
	"tupelo/rt"
	"unsafe"
)

type Kind = rt.Kind

const Ptr, Interface, Slice = rt.Pointer, rt.Interface, rt.Slice

type Type struct{ descriptor *rt.Type }

func TypeOf(x any) Type { return Type{rt.ValueOf(&x).Type} }

func (t Type) Kind() Kind               { return t.descriptor.Kind }
func (t Type) Comparable() bool         { return t.descriptor.Comparable() }
func (t Type) String() string           { return t.descriptor.Name }
func (t Type) Implements(u Type) bool   { return t.descriptor.AssignableTo(u.descriptor) }
func (t Type) AssignableTo(u Type) bool { return t.descriptor.AssignableTo(u.descriptor) }

func (t Type) Elem() Type {
	rt.Reflect()
	return Type{t.descriptor.Elem}
}

type Value struct{ value rt.Value }

func ValueOf(x any) Value {
	rt.Reflect()
	return Value{rt.ValueOf(&x)}
}

func (v Value) Type() Type  { return Type{v.value.Type} }
func (v Value) IsNil() bool { return v.value.Pointer() == nil }
func (v Value) Elem() Value { return Value{rt.Value{v.value.Type.Elem, v.value.Pointer()}} }
func (v Value) Set(x Value) { v.value.Assign(x.value.Interface()) }
func (v Value) Len() int    { return v.requireSlice("reflect.Value.Len").Len() }

func (v Value) requireSlice(method string) rt.Value {
	if v.value.Type == nil {
		panic(&ValueError{method, "zero"})
	}
	if v.value.Type.Kind != Slice {
		panic(&ValueError{method, v.value.Type.Kind.String()})
	}
	return v.value
}

type ValueError struct{ method, kind string }

func (e *ValueError) Error() string {
	return "reflect: call of " + e.method + " on " + e.kind + " Value"
}

func Swapper(slice any) func(i, j int) {
	v := ValueOf(slice).requireSlice("Swapper")
	start, size := v.Pointer(), v.Type.Elem.Size
	switch {
	case size%16 == 0:
		return makeSwapper[struct{ low, high uint64 }](start, size)
	case size%8 == 0:
		return makeSwapper[uint64](start, size)
	case size%4 == 0:
		return makeSwapper[uint32](start, size)
	}
	return makeSwapper[byte](start, size)
}

// The element size is a multiple of that of T.
func makeSwapper[T any](start unsafe.Pointer, size int) func(i, j int) {
	return func(i, j int) {
		a, b := unsafe.Add(start, i*size), unsafe.Add(start, j*size)
		for offset := 0; offset < size; offset += int(unsafe.Sizeof(*(*T)(a))) {
			p, q := (*T)(unsafe.Add(a, offset)), (*T)(unsafe.Add(b, offset))
			*p, *q = *q, *p
		}
	}
}
