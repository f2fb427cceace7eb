// Package kernels holds more ordinary loops: images, signals, statistics and tables.
package kernels

import (
	"math"
	"math/bits"
)

// Grey converts interleaved RGB bytes to grey levels, and counts the dark ones.
func Grey(dst, rgb []byte) (dark int) {
	for i := range dst {
		r, g, b := uint32(rgb[3*i]), uint32(rgb[3*i+1]), uint32(rgb[3*i+2])
		dst[i] = byte((77*r + 150*g + 29*b) >> 8)
		if dst[i] < 64 {
			dark++
		}
	}
	return dark
}

// Blur averages each 3 by 3 neighbourhood of an image.
func Blur(dst, src []float32, width, height int) {
	for y := 1; y < height-1; y++ {
		for x := 1; x < width-1; x++ {
			var sum float32
			for dy := -1; dy <= 1; dy++ {
				for dx := -1; dx <= 1; dx++ {
					sum += src[(y+dy)*width+x+dx]
				}
			}
			dst[y*width+x] = sum / 9
		}
	}
}

// Filter applies a finite impulse response, and returns the peak of the output.
func Filter(dst, signal, taps []float32) (peak float32) {
	for i := range dst {
		var sum float32
		for j, tap := range taps {
			sum += tap * signal[i+j]
		}
		dst[i] = sum
		peak = max(peak, sum)
	}
	return peak
}

// Softmax normalizes the exponentials of xs into dst.
func Softmax(dst, xs []float64) (top, total float64) {
	top = math.Inf(-1)
	for _, x := range xs {
		top = max(top, x)
	}
	for i, x := range xs {
		dst[i] = math.Exp(x - top)
		total += dst[i]
	}
	for i := range dst {
		dst[i] /= total
	}
	return top, total
}

// MatVec multiplies a row-major matrix by a vector.
func MatVec(y, a, x []float64) {
	for i := range y {
		row := a[i*len(x) : (i+1)*len(x)]
		sum := 0.0
		for j, v := range row {
			sum += v * x[j]
		}
		y[i] = sum
	}
}

// RowProduct adds the product of n by n matrices to c, a row of b at a time.
func RowProduct(c, a, b []float64, n int) {
	for i := range n {
		for k := range n {
			factor := a[i*n+k]
			for j := range n {
				c[i*n+j] += factor * b[k*n+j]
			}
		}
	}
}

// Nearest labels each point of the plane with the nearest centre.
func Nearest(labels []int32, xs, ys, cx, cy []float32) (farthest float32) {
	for i := range labels {
		best, at := float32(math.MaxFloat32), 0
		for k := range cx {
			dx, dy := xs[i]-cx[k], ys[i]-cy[k]
			if d := dx*dx + dy*dy; d < best {
				best, at = d, k
			}
		}
		labels[i] = int32(at)
		farthest = max(farthest, best)
	}
	return farthest
}

// Hamming counts the bits and the words in which a and b differ.
func Hamming(a, b []uint64) (distance, words int) {
	for i := range a {
		distance += bits.OnesCount64(a[i] ^ b[i])
		if a[i] != b[i] {
			words++
		}
	}
	return distance, words
}

// Quantize rounds xs to 16 bits, and counts those that were clipped.
func Quantize(dst []int16, xs []float32, scale float32) (clipped int) {
	for i, x := range xs {
		v := x * scale
		if v > 32767 || v < -32768 {
			clipped++
			v = min(max(v, -32768), 32767)
		}
		dst[i] = int16(v)
	}
	return clipped
}

// PrefixSum writes the running totals of xs.
func PrefixSum(dst, xs []int64) (total int64) {
	for i, x := range xs {
		total += x
		dst[i] = total
	}
	return total
}

// Upper copies ASCII text in upper case, and counts the letters that changed.
func Upper(dst, text []byte) (changed int) {
	for i, c := range text {
		if 'a' <= c && c <= 'z' {
			c -= 'a' - 'A'
			changed++
		}
		dst[i] = c
	}
	return changed
}

// Collatz finds the number whose sequence is longest.
func Collatz(starts []uint32) (longest, at int) {
	for i, start := range starts {
		steps := 0
		for n := uint64(start); n != 1; steps++ {
			if n%2 == 0 {
				n /= 2
			} else {
				n = 3*n + 1
			}
		}
		if steps > longest {
			longest, at = steps, i
		}
	}
	return longest, at
}

// Sparse multiplies a matrix in compressed rows by a vector.
func Sparse(y []float64, starts, columns []int32, values, x []float64) {
	for i := range y {
		sum := 0.0
		for k := starts[i]; k < starts[i+1]; k++ {
			sum += values[k] * x[columns[k]]
		}
		y[i] = sum
	}
}

// Keep packs the elements above a limit into dst.
func Keep(dst, xs []int32, limit int32) (kept int) {
	for _, x := range xs {
		if x > limit {
			dst[kept] = x
			kept++
		}
	}
	return kept
}

// Transpose writes the transpose of a row-major matrix.
func Transpose(dst, src []float32, rows, columns int) {
	for i := range rows {
		for j := range columns {
			dst[j*rows+i] = src[i*columns+j]
		}
	}
}
