// Arithmetic where Go and C differ, constants, and how println writes numbers.
package main

const (
	huge  = 1 << 100
	third = 1.0 / 3
	kb    = 1 << (10 * (iota - 1))
	mb
)

var narrow = [...]float32{(1), (third)}

func id[T any](x T) T { return x }

func main() {
	println(huge>>98, kb, mb, float32(third), third, ^uint8(1), 7/2.0, -7%3, len([huge / huge]int{}))
	println(id(int8(-128))/id(int8(-1)), id(-7)/2, id(-7)%2, id(-7)>>1, id(uint8(200))+100, id(5)&^id(4))
	println(id(int32(1))<<id(uint64(1<<32)), id(int8(-1))>>id(300), id(uint16(3))<<id(int8(15)))
	for _, x := range []float64{3.9, -3.9, 3e9, -1, 1e19, 1e30, id(0.0) / id(0.0)} {
		println(int8(x), int32(x), uint32(x), int64(x), uint64(x), uint8(x))
	}
	println(float32(id(uint64(1<<63+1<<39+1))), float64(id(float32(0.1))), min(id(0.0), -id(0.0)), max(1, id(0.0)/id(0.0)))
	println(5e-324, 1.7976931348623157e308, 100000.0, 1e6, 0.0001, 0.00001, 2.5e-8, 123456789.125, 1/id(0.0), 9007199254740992.0)
	z := complex(id(1.0), -2)
	println(z*z, z/complex(id(3.0), 4), z/complex(id(0.0), 0), complex64(z) == 1-2i, -z)
	println(string(rune(id(0x4e16))), string(rune(id(-1))), len([]rune("hé\xff")), string([]rune{104, 0xD800}), max(id("a"), "b"))
	println([]int32{(1), (2)}[id(1)], narrow[0], narrow[1])
	var grown []int32
	for i, last := 0, 0; i < 3000; i++ {
		if grown = id(append(grown, 1)); cap(grown) != last && i > 8 {
			last = cap(grown)
			print(last, " ")
		}
	}
	println()
}
