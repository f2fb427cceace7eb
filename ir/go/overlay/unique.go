// Handles are never freed, since the run time has no weak pointers.

package unique

import "tupelo/rt"

var handles map[any]any

func Make[T comparable](value T) Handle[T] {
	var key any = [1]T{value} // keeps values of an interface type apart from those of their own
	if known, ok := handles[key]; ok {
		return known.(Handle[T])
	}
	if handles == nil {
		handles = map[any]any{}
	}
	cloneStrings(rt.ValueOf(&key))
	clone := key.([1]T)[0]
	handle := Handle[T]{&clone}
	handles[key] = handle
	return handle
}

func cloneStrings(v rt.Value) {
	switch v.Type.Kind {
	case rt.String:
		*(*string)(v.At) = rt.CloneString(v.Text())
	case rt.Array:
		for i := range v.Len() {
			cloneStrings(v.Index(i))
		}
	case rt.Struct:
		for i := range v.Type.Fields {
			cloneStrings(v.Field(i))
		}
	}
}
