// With one thread, a mutex that is not free never will be.

package sync

import (
	"tupelo/rt"
	"unsafe"
)

func (m *Mutex) lockSlow()          { rt.FailDeadlock() }
func (m *Mutex) unlockSlow(_ int32) { rt.Fatal("sync: unlock of unlocked mutex") }

// sync.Map takes its hash and equality functions from Go's own map types.
func (ht *HashTrieMap[K, V]) initSlow() {
	ht.root.Store(newIndirectNode[K, V](nil))
	ht.keyHash = func(key unsafe.Pointer, _ uintptr) uintptr { return uintptr(rt.Hash(*(*K)(key))) }
	ht.valEqual = func(a, b unsafe.Pointer) bool { return any(*(*V)(a)) == any(*(*V)(b)) }
	ht.inited.Store(1)
}
