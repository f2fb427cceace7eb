// Fork-join tasks and their semaphores; see build/statement/fork_join.c.

package rt

import "unsafe"

// While it is set, a panic that left its task is ending the program, and no deferred call runs.
var hasTaskPanicked bool

func runTask(task *deferred) {
	parentGuards := guards
	guards = 0
	kind, x, y, position := tryDeferred(task, nil)
	guards = parentGuards
	if kind != 0 {
		hasTaskPanicked = guards > 0
		raise(kind, x, y, position)
	}
}

func runTaskFunc(f func()) {
	task := func(*panicking) { f() }
	runTask(*(**deferred)(unsafe.Pointer(&task)))
}

func FailDeadlock() { fatal("all goroutines are asleep - deadlock!") }

// makeSemaphore returns nil if the capacity is 0.
func makeSemaphore(elemSize, capacity int) unsafe.Pointer {
	if capacity < 0 || elemSize > 0 && uint64(capacity) > 1<<48/uint64(elemSize) {
		fail("makechan: size out of range")
	}
	if capacity == 0 {
		return nil
	}
	return unsafe.Pointer(&nowhere)
}

func acquireSemaphore(semaphore unsafe.Pointer) {
	if semaphore == nil {
		FailDeadlock()
	}
}
