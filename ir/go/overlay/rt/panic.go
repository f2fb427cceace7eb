// Panics and deferred calls. A panic travels as four words, as in <tupelo/panic.h>: a kind, two of
// payload, and a position.

package rt

import "unsafe"

const (
	kindText  = 14
	kindValue = 15
	kindFatal = 16
	asError   = 64 // with kindText: the text is that of a runtime.Error
)

func raise(kind, x, y, position int64)
func panicText(kind, x, y int64, length unsafe.Pointer) unsafe.Pointer
func tryDeferred(d *deferred, p *panicking) (kind, x, y, position int64)

func raiseText(kind int64, text string, position int64) {
	raise(kind, int64(uintptr(unsafe.Pointer(unsafe.StringData(text)))), int64(len(text)), position)
}

func fail(text string)  { raiseText(kindText|asError, text, 0) }
func fatal(text string) { raiseText(kindFatal, text, 0) }
func Fatal(text string) { fatal(text) }

// An Error is a runtime.Error.
type Error string

func (e Error) Error() string { return string(e) }
func (e Error) RuntimeError() {}

// The compiler makes these: its code is called with the record and the panic.
type deferred struct {
	code unsafe.Pointer
	next *deferred
}

type panicking struct {
	kind, position int64
	x, y           unsafe.Pointer // or numbers; the collector must see those that are pointers
	stopped        bool
}

// How many running functions have deferred calls. With none, nothing can recover.
var guards int

// Only the deferred function itself may recover. So a panic is offered to the code that is about
// to be called, and a function that calls recover starts by claiming what was offered to it.
var (
	offered   *panicking
	offeredTo unsafe.Pointer
)

func enterGuard() { guards++ }

func offerPanic(p *panicking, code unsafe.Pointer) { offered, offeredTo = p, code }

func forwardPanic(from, to unsafe.Pointer) {
	if offeredTo == from {
		offeredTo = to
	}
}

func claimPanic(code unsafe.Pointer) unsafe.Pointer {
	if offeredTo != code {
		return nil
	}
	offeredTo = nil
	return unsafe.Pointer(offered)
}

func (p *panicking) value() (x any) {
	if p.kind == kindValue {
		*(*words)(unsafe.Pointer(&x)) = words{p.x, p.y}
		return x
	}
	var length int64
	at := panicText(p.kind, int64(uintptr(p.x)), int64(uintptr(p.y)), unsafe.Pointer(&length))
	if p.kind == kindText {
		return unsafe.String((*byte)(at), length)
	}
	return Error(unsafe.String((*byte)(at), length))
}

func stopPanic(p *panicking) any {
	if p == nil || p.stopped {
		return nil
	}
	p.stopped = true
	return p.value()
}

func callDeferred(d *deferred, p *panicking) {
	(*(*func(*panicking))(unsafe.Pointer(&d)))(p)
}

func runDeferred(list **deferred, kind, x, y, position int64) {
	var p *panicking
	for {
		if kind != 0 {
			p = &panicking{kind, position, unsafe.Pointer(uintptr(x)), unsafe.Pointer(uintptr(y)), false}
		} else if p != nil && p.stopped {
			p = nil
		}
		d := *list
		if d == nil || hasTaskPanicked {
			break
		}
		*list = d.next
		kind, x, y, position = tryDeferred(d, p)
		offeredTo = nil
	}
	guards--
	hasTaskPanicked = hasTaskPanicked && guards > 0
	if p == nil {
		return
	}
	if guards == 0 && p.kind == kindValue {
		raiseText(kindText, describePanic(p.value()), p.position)
	}
	raise(p.kind, int64(uintptr(p.x)), int64(uintptr(p.y)), p.position)
}

// startPanic returns the words for the caller to raise, so that the position is its own.
func startPanic(value any) (kind, x, y int64) {
	w := *(*words)(unsafe.Pointer(&value))
	isAllowed := value != nil || allowsNilPanic()
	if isAllowed && guards > 0 {
		return kindValue, int64(uintptr(w.table)), int64(uintptr(w.data))
	}
	kind, text := kindText|asError, "panic called with nil argument"
	if isAllowed {
		kind, text = kindText, describePanic(value)
	}
	return kind, int64(uintptr(unsafe.Pointer(unsafe.StringData(text)))), int64(len(text))
}

func allowsNilPanic() bool {
	setting, isSet := LookupGodebug("panicnil")
	return setting == "1" || !isSet && GetGodebugRelease() < 21
}

func describePanic(value any) string {
	switch x := value.(type) {
	case nil:
		return "nil"
	case error:
		return x.Error()
	case interface{ String() string }:
		return x.String()
	}
	v := ValueOf(&value)
	named := v.Type.flags&isNamed != 0
	var text []byte
	switch kind := v.Type.Kind; {
	case kind <= Uintptr:
		text = appendInteger(nil, v.Bits(), kind.Signed())
	case kind <= Complex128:
		text = appendComplex(nil, complex(v.Float(0), v.Float(1)), kind == Complex64)
		if named {
			return v.Type.Name + string(text)
		}
	case kind <= Float64:
		text = appendFloat(nil, v.Float(0), kind == Float32)
	case kind == Bool:
		text = appendBool(nil, v.Bits() != 0)
	case kind == String && named:
		text = []byte(`"` + v.Text() + `"`)
	case kind == String:
		return v.Text()
	default:
		return "(" + v.Type.Name + ") " + string(appendAddress(nil, (*words)(unsafe.Pointer(&value)).data))
	}
	if named {
		return v.Type.Name + "(" + string(text) + ")"
	}
	return string(text)
}

// describeLoop says what an iterator did wrong, given the state of the loop as in build.h.
func describeLoop(state int) string {
	const start = "runtime error: range function "
	switch state {
	case 0:
		return start + "recovered a loop body panic and did not resume panicking"
	case -1:
		return start + "continued iteration after loop body panic"
	case -3:
		return start + "continued iteration after whole loop exit"
	}
	return start + "continued iteration after function for loop body returned false"
}

// Programs that reach these are refused. They are declared so that any function can be inspected.

type selectCase struct {
	channel, value unsafe.Pointer
	direction      int // a tp_direction; zero for the default
}

func startGoroutine(call *deferred)
func makeChannel(elemSize, capacity int) unsafe.Pointer
func closeChannel(channel unsafe.Pointer)
func channelLength(channel unsafe.Pointer) int
func channelCapacity(channel unsafe.Pointer) int
func send(channel, value unsafe.Pointer)
func receive(channel, value unsafe.Pointer) bool
func selectAmong(cases *selectCase, count int) (chosen int, received bool)
