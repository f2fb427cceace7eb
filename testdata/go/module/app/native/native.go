package native

// struct point { int x; };
import "C"

type Foreign struct{ p C.struct_point }
type Holder struct{ f *Foreign }
type Plain struct{ a, b int16 }
