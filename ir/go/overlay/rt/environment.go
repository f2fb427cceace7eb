// What a program can learn of its surroundings: environment variables, GODEBUG, time zone files and
// the clock.

package rt

import "unsafe"

func getEnv(name, length unsafe.Pointer) unsafe.Pointer
func readFile(path unsafe.Pointer, offset int64, buffer unsafe.Pointer, size int64) int64

// The settings of go.mod and of //go:debug lines, as in GODEBUG; and the N of the go1.N whose defaults
// apply to the others.
func getDefaultGodebug() string
func GetGodebugRelease() int

// terminate returns a C string, which is empty if the text has a NUL.
func terminate(text string) unsafe.Pointer {
	for i := range len(text) {
		if text[i] == 0 {
			return dataOf("\x00")
		}
	}
	return dataOf(text + "\x00")
}

func LookupEnv(name string) (string, bool) {
	var length int64
	value := getEnv(terminate(name), unsafe.Pointer(&length))
	return CloneString(stringAt(value, int(length))), value != nil
}

// ReadFile returns how many bytes it read, or a negated errno. A negative offset is from the end.
func ReadFile(path string, offset int64, buffer []byte) int {
	return int(readFile(terminate(path), offset, unsafe.Pointer(unsafe.SliceData(buffer)), int64(len(buffer))))
}

// LookupGodebug returns the last value that is given to a setting.
func LookupGodebug(name string) (value string, isSet bool) {
	environment, _ := LookupEnv("GODEBUG")
	settings, start := getDefaultGodebug()+","+environment+",", 0
	for end := range len(settings) {
		if settings[end] != ',' {
			continue
		}
		if equals := start + len(name); equals < end && settings[equals] == '=' && settings[start:equals] == name {
			value, isSet = settings[equals+1:end], true
		}
		start = end + 1
	}
	return value, isSet
}

// ReadClock returns nanoseconds: since 1970 if isMonotonic is 0, and else since any fixed time.
func ReadClock(isMonotonic int64) int64
