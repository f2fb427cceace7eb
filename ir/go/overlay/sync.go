// With one thread, to wait is to wait for ever.

package sync

import (
	"tupelo/rt"
	"unsafe"
)

func throw(text string)                             { rt.Fatal(text) }
func fatal(text string)                             { rt.Fatal(text) }
func runtime_SemacquireRWMutex(*uint32, bool, int)  { rt.FailDeadlock() }
func runtime_SemacquireRWMutexR(*uint32, bool, int) { rt.FailDeadlock() }
func runtime_Semrelease(*uint32, bool, int)         {}
func runtime_SemacquireWaitGroup(*uint32, bool)     { rt.FailDeadlock() }

// A pool keeps one value.
func (p *Pool) Put(x any) {
	if p.local == nil {
		p.local = unsafe.Pointer(new(any))
	}
	*(*any)(p.local) = x
}

func (p *Pool) Get() (x any) {
	if p.local != nil {
		x, *(*any)(p.local) = *(*any)(p.local), nil
	}
	if x == nil && p.New != nil {
		return p.New()
	}
	return x
}
