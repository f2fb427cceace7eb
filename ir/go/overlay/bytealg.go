// What Go writes in assembly.

package bytealg

import (
	"tupelo/rt"
	"unsafe"
)

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func Compare(a, b []byte) int        { return rt.CompareStrings(view(a), view(b)) }
func CompareString(a, b string) int  { return rt.CompareStrings(a, b) }
func Count(b []byte, c byte) int     { return CountString(view(b), c) }
func Index(a, b []byte) int          { return IndexString(view(a), view(b)) }
func IndexByte(b []byte, c byte) int { return IndexByteString(view(b), c) }
func MakeNoZero(n int) []byte        { return make([]byte, n, rt.RoundSize(max(n, 0), false)) }

func CountString(s string, c byte) (count int) {
	for i := range len(s) {
		if s[i] == c {
			count++
		}
	}
	return count
}

func IndexByteString(s string, c byte) int {
	for i := range len(s) {
		if s[i] == c {
			return i
		}
	}
	return -1
}

// Callers pass only short, non-empty patterns.
func IndexString(s, pattern string) int {
	for i := 0; i+len(pattern) <= len(s); i++ {
		if s[i] == pattern[0] && s[i:i+len(pattern)] == pattern {
			return i
		}
	}
	return -1
}
