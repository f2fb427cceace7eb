// Package kernels holds loops from audio, graphics, finance, text handling and linear algebra.
package kernels

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/cmplx"
)

func clamp[T int | int32 | float32](x, low, high T) T { return min(max(x, low), high) }

func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// Sobel computes the gradient magnitude of an image, repeating the pixels at its edges.
func Sobel(dst, src []byte, width, height int) {
	weights := [3][3]int32{{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}}
	for y := range height {
		for x := range width {
			var gx, gy int32
			for i := range 3 {
				for j := range 3 {
					pixel := int32(src[clamp(y+i-1, 0, height-1)*width+clamp(x+j-1, 0, width-1)])
					gx += weights[i][j] * pixel
					gy += weights[j][i] * pixel
				}
			}
			dst[y*width+x] = byte(min(max(gx, -gx)+max(gy, -gy), 255))
		}
	}
}

// Dense applies a fully connected layer with a ReLU.
func Dense(output, input, weights, bias []float32) {
	n := len(input)
	for unit := range output {
		output[unit] = max(dot(input, weights[unit*n:][:n])+bias[unit], 0)
	}
}

// Pan mixes a mono signal into interleaved stereo samples.
func Pan(stereo []int16, mono []float32, position float32) {
	gains := [2]float32{1 - position, position}
	for i, sample := range mono {
		for channel, gain := range gains {
			stereo[2*i+channel] = int16(clamp(sample*gain, -1, 1) * 32767)
		}
	}
}

// Correlate accumulates the cross-correlation of two signals in place.
func Correlate(dst, a, b []float64) {
	for lag := range dst {
		dst[lag] = 0
		for i := range b {
			dst[lag] += a[lag+i] * b[i]
		}
	}
}

// Base64 encodes whole groups of three bytes.
func Base64(dst, src []byte) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	for from, to := 0, 0; from+3 <= len(src); from, to = from+3, to+4 {
		group := uint32(src[from])<<16 | uint32(src[from+1])<<8 | uint32(src[from+2])
		for k := range 4 {
			dst[to+k] = alphabet[group>>(18-6*k)&63]
		}
	}
}

// InternetChecksum adds big-endian 16-bit words with an end-around carry.
func InternetChecksum(packet []byte) uint16 {
	var sum uint64
	for len(packet) >= 2 {
		sum += uint64(binary.BigEndian.Uint16(packet))
		packet = packet[2:]
	}
	for sum>>16 != 0 {
		sum = sum&0xFFFF + sum>>16
	}
	return ^uint16(sum)
}

// PresentValue discounts a schedule of payments at each rate.
func PresentValue(values, rates, payments []float64) {
	for i, rate := range rates {
		value, discount := 0.0, 1.0
		for _, payment := range payments {
			discount /= 1 + rate
			value += payment * discount
		}
		values[i] = value
	}
}

// Julia counts the steps in which each point of a line escapes.
func Julia(steps []int32, real0, imaginary0 float64) {
	c := complex(real0, imaginary0)
	for i := range steps {
		z, n := complex(3*float64(i)/float64(len(steps))-1.5, 0.1), int32(0)
		for ; n < 50 && real(z*cmplx.Conj(z)) < 4; n++ {
			z = z*z + c
		}
		steps[i] = n
	}
}

// Bounds finds the bounding box of points in three dimensions.
func Bounds(coordinates []float32) (volume float32) {
	low, high := [3]float32(coordinates), [3]float32(coordinates)
	for i := 0; i < len(coordinates); i += 3 {
		for axis, x := range coordinates[i : i+3] {
			if x < low[axis] {
				low[axis] = x
			}
			if x > high[axis] {
				high[axis] = x
			}
		}
	}
	return (high[0] - low[0]) * (high[1] - low[1]) * (high[2] - low[2])
}

// Eliminate reduces a copy of an n by n matrix to upper triangular form, without pivoting.
func Eliminate(a, original []float64, n int) {
	copy(a, original)
	for k := range n {
		for i := k + 1; i < n; i++ {
			factor := a[i*n+k] / a[k*n+k]
			for j := k; j < n; j++ {
				a[i*n+j] -= factor * a[k*n+j]
			}
		}
	}
}

// Sieve counts the primes below the length of its table.
func Sieve(isComposite []bool) (count int) {
	clear(isComposite)
	for i := 2; i < len(isComposite); i++ {
		if isComposite[i] {
			continue
		}
		count++
		for multiple := i * i; multiple < len(isComposite); multiple += i {
			isComposite[multiple] = true
		}
	}
	return count
}

// Reverse reverses a slice in place, twice.
func Reverse(values []int32) {
	for range 2 {
		for i, j := 0, len(values)-1; i < j; i, j = i+1, j-1 {
			values[i], values[j] = values[j], values[i]
		}
	}
}

// VarintSize counts the bytes that the values take as zigzag varints.
func VarintSize(values []int64) (size int) {
	for _, value := range values {
		size += (bits.Len64(uint64(value<<1^value>>63)|1) + 6) / 7
	}
	return size
}

// Normalize gives each row of a matrix zero mean and unit variance.
func Normalize(dst, src []float32, width int) {
	for start := 0; start < len(src); start += width {
		row := src[start : start+width]
		var mean, variance float32
		for _, x := range row {
			mean += x
		}
		mean /= float32(width)
		for _, x := range row {
			variance += (x - mean) * (x - mean)
		}
		scale := float32(1 / math.Sqrt(float64(variance)/float64(width)+1e-5))
		for j, x := range row {
			dst[start+j] = (x - mean) * scale
		}
	}
}
