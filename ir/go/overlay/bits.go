// Go's linker takes these from its run time.

package bits

import "tupelo/rt"

var (
	overflowError error = rt.Error("runtime error: integer overflow")
	divideError   error = rt.Error("runtime error: integer divide by zero")
)
