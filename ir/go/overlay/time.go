// The files of the time zone database, and the clock.

package time

import (
	"errors"
	"syscall"
	"tupelo/rt"
)

// The package has one file open at a time.
var (
	openPath   string
	openOffset int64
)

func open(path string) (uintptr, error) {
	if code := rt.ReadFile(path, 0, nil); code < 0 {
		return 0, syscall.Errno(-code)
	}
	openPath, openOffset = path, 0
	return 0, nil
}

func closefd(uintptr) {}

func read(_ uintptr, buffer []byte) (int, error) {
	count := rt.ReadFile(openPath, openOffset, buffer)
	if count < 0 {
		return -1, syscall.Errno(-count)
	}
	openOffset += int64(count)
	return count, nil
}

func preadn(_ uintptr, buffer []byte, offset int) error {
	if rt.ReadFile(openPath, int64(offset), buffer) != len(buffer) {
		return errors.New("short read")
	}
	return nil
}

// Go's linker connects package time/tzdata to this.
func RegisterEmbeddedZones(load func(string) (string, error)) { loadFromEmbeddedTZData = load }

func now() (seconds int64, nanoseconds int32, monotonic int64) { return runtimeNow() }
func runtimeNano() int64                                       { return rt.ReadClock(1) }
func runtimeIsBubbled() bool                                   { return false }

func runtimeNow() (seconds int64, nanoseconds int32, monotonic int64) {
	wall := rt.ReadClock(0)
	return wall / 1e9, int32(wall % 1e9), runtimeNano()
}
