// Hashing of map keys. Every input word passes through two folded 128-bit products, so each of its
// bits affects each bit of the hash.

package rt

import "unsafe"

// Odd numbers with no pattern: the fractional parts of the golden ratio, and of the square roots of
// 3 and 7.
const multiplier1, multiplier2, multiplier3 = 0x9E3779B97F4A7C15, 0xBB67AE8584CAA73B, 0xA54FF53A5F1D36F1

func foldProduct(x, y uint64) uint64 {
	high, low := multiplyWide(x, y)
	return high ^ low
}

// The seed differs between runs, so that input cannot be made to collide. The order of a loop over
// a map does not depend on it.
func getSeed() uint64 { return uint64(uintptr(unsafe.Pointer(&nowhere))) ^ multiplier3 }

func mixWord(state, word uint64) uint64 { return foldProduct(word^state, multiplier1) }
func hashWord(seed, word uint64) uint64 { return foldProduct(mixWord(seed, word), multiplier2) }

//go:inline always
func hashKey[K comparable](key K) uint64 { return foldProduct(mixKey(getSeed(), key), multiplier2) }

// The compiler replaces a call of mixKey with calls of the mix functions for the parts of K.
func mixKey[K comparable](state uint64, key K) uint64 { return state }

func load8(at unsafe.Pointer, offset int) uint64  { return uint64(*(*byte)(unsafe.Add(at, offset))) }
func load32(at unsafe.Pointer, offset int) uint64 { return uint64(*(*uint32)(unsafe.Add(at, offset))) }
func load64(at unsafe.Pointer, offset int) uint64 { return *(*uint64)(unsafe.Add(at, offset)) }

var zeroWord uint32

// loadShort returns two words that together hold all of up to 16 bytes. It selects between its two
// forms, since a branch on the size is often mispredicted.
//
//go:inline always
func loadShort(at unsafe.Pointer, size int) (first, last uint64) {
	if size == 0 {
		return 0, 0
	}
	bytes := load8(at, 0) | load8(at, size>>1)<<8 | load8(at, size-1)<<16
	if size < 4 {
		at = unsafe.Pointer(&zeroWord)
	} else {
		bytes = 0
	}
	inner, end := size>>3<<2, max(size-4, 0)
	return load32(at, 0) | load32(at, inner)<<32 | bytes, load32(at, end) | load32(at, end-inner)<<32
}

//go:inline always
func mixBytes(seed uint64, at unsafe.Pointer, size int) uint64 {
	state, offset := seed*multiplier1, 0
	for ; size-offset > 16; offset += 16 {
		state = foldProduct(load64(at, offset)^seed, load64(at, offset+8)^state)
	}
	first, last := loadShort(unsafe.Add(at, offset), size-offset)
	return foldProduct(first^seed, last^state) ^ uint64(size)
}

//go:inline always
func mixString(state uint64, s string) uint64 { return mixBytes(state, dataOf(s), len(s)) }

// A NaN equals nothing, so each gets another hash.
var nanCount uint64

func mixFloat(state uint64, x float64) uint64 {
	if x != x {
		nanCount++
		return mixWord(state, nanCount)
	}
	return mixWord(state, bitsOf(x+0)) // -0 + 0 is +0
}

func mixTyped(state uint64, t *Type, at unsafe.Pointer) uint64 {
	v := Value{t, at}
	switch {
	case t == nil:
		return state
	case t.flags&isPlain != 0:
		return mixBytes(state, at, t.Size)
	case t.Kind == String:
		return mixString(state, v.Text())
	case !t.Comparable():
		fail("runtime error: hash of unhashable type " + t.Name)
	case t.Kind == Interface:
		v = v.Held()
		return mixTyped(mixWord(state, uint64(getTypeIndex(v.Type))), v.Type, v.At)
	case t.Kind == Float32 || t.Kind == Float64:
		return mixFloat(state, v.Float(0))
	case t.Kind == Complex64 || t.Kind == Complex128:
		return mixFloat(mixFloat(state, v.Float(0)), v.Float(1))
	}
	for i := range t.Len {
		state = mixTyped(state, t.Elem, v.Index(i).At)
	}
	for i := range t.Fields {
		if t.Fields[i].Name != "_" {
			state = mixTyped(state, t.Fields[i].Type, v.Field(i).At)
		}
	}
	return state
}

func Hash(key any) uint64 { return hashKey(key) }

var randomCount uint64

func GetRandom() uint64 {
	randomCount++
	return hashWord(getSeed()*multiplier2, randomCount)
}
