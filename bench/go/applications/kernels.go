// Package kernels holds loops from geometry, cryptography, codecs, simulation and search. They use
// small arrays, structs, helper functions and slices of slices.
package kernels

import (
	"math"
	"math/bits"
)

type matrix4 [4][4]float32

func (m *matrix4) apply(v [4]float32) (out [4]float32) {
	for row := range m {
		for column, x := range v {
			out[row] += m[row][column] * x
		}
	}
	return out
}

// Project transforms points by a 4 by 4 matrix, and divides by the last coordinate.
func Project(dst, points, coefficients []float32) {
	var m matrix4
	for i := range 16 {
		m[i/4][i%4] = coefficients[i]
	}
	for i := 0; i < len(points)/3; i++ {
		p := m.apply([4]float32{points[3*i], points[3*i+1], points[3*i+2], 1})
		dst[2*i], dst[2*i+1] = p[0]/p[3], p[1]/p[3]
	}
}

// Chebyshev evaluates a series of degree 7 at each x, by Clenshaw's recurrence.
func Chebyshev(dst, xs []float64) {
	coefficients := [8]float64{1.266, 1.130, 0.271, 0.0443, 0.00547, 5.4e-4, 4.5e-5, 3.2e-6}
	for i, x := range xs {
		var b [2]float64
		for k := len(coefficients) - 1; k > 0; k-- {
			b[0], b[1] = 2*x*b[0]-b[1]+coefficients[k], b[0]
		}
		dst[i] = x*b[0] - b[1] + coefficients[0]
	}
}

// Median5 filters a signal with the median of each 5 samples.
func Median5(dst, signal []int16) {
	for i := range len(signal) - 4 {
		var window [5]int16
		copy(window[:], signal[i:])
		for pass := range 3 {
			for j := 0; j < len(window)-1-pass; j++ {
				if window[j] > window[j+1] {
					window[j], window[j+1] = window[j+1], window[j]
				}
			}
		}
		dst[i] = window[2]
	}
}

func mix(s *[4]uint32) {
	s[0] += s[1]
	s[3] = bits.RotateLeft32(s[3]^s[0], 16)
	s[2] += s[3]
	s[1] = bits.RotateLeft32(s[1]^s[2], 12)
	s[0] += s[1]
	s[3] = bits.RotateLeft32(s[3]^s[0], 8)
	s[2] += s[3]
	s[1] = bits.RotateLeft32(s[1]^s[2], 7)
}

// CounterRandom fills dst from a counter-based generator.
func CounterRandom(dst []uint32, seed uint32) {
	for i := range dst {
		state := [4]uint32{0x61707865, seed, uint32(i), 0x6b206574}
		for range 6 {
			mix(&state)
		}
		for _, word := range state {
			dst[i] ^= word
		}
	}
}

// Classify labels each row of points with the nearest row of centers.
func Classify(labels []int32, points, centers []float32, dimension int) {
	for i := range labels {
		point := points[i*dimension : (i+1)*dimension]
		best := float32(math.MaxFloat32)
		for k := 0; k < len(centers)/dimension; k++ {
			center := centers[k*dimension : (k+1)*dimension]
			var distance float32
			for j, x := range point {
				distance += (x - center[j]) * (x - center[j])
			}
			if distance < best {
				best, labels[i] = distance, int32(k)
			}
		}
	}
}

// MovingAverage averages each window of a series.
func MovingAverage(dst, series []float64, width int) {
	for i := range dst {
		sum := 0.0
		for _, x := range series[i : i+width] {
			sum += x
		}
		dst[i] = sum / float64(width)
	}
}

// Life makes one step of Conway's game on the interior of a board, and counts the live cells.
func Life(next, board []byte, width, height int) (population int) {
	for y := 1; y < height-1; y++ {
		rows := [3][]byte{board[(y-1)*width : y*width], board[y*width : (y+1)*width], board[(y+1)*width : (y+2)*width]}
		for x := 1; x < width-1; x++ {
			var neighbors byte
			for _, row := range rows {
				neighbors += row[x-1] + row[x] + row[x+1]
			}
			neighbors -= rows[1][x]
			if neighbors == 3 || neighbors == 2 && rows[1][x] == 1 {
				next[y*width+x] = 1
				population++
			} else {
				next[y*width+x] = 0
			}
		}
	}
	return population
}

type vector3 struct{ x, y, z float64 }

func (a vector3) sub(b vector3) vector3 { return vector3{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vector3) dot(b vector3) float64 { return a.x*b.x + a.y*b.y + a.z*b.z }

// CastRays finds the distance along each ray from the origin to the nearest sphere.
func CastRays(depths, directions, spheres []float64) (hits int) {
	for i := range depths {
		direction := vector3{directions[3*i], directions[3*i+1], directions[3*i+2]}
		nearest := math.Inf(1)
		for s := 0; s+3 < len(spheres); s += 4 {
			offset := vector3{}.sub(vector3{spheres[s], spheres[s+1], spheres[s+2]})
			b := offset.dot(direction)
			discriminant := b*b - offset.dot(offset) + spheres[s+3]*spheres[s+3]
			if discriminant < 0 {
				continue
			}
			if t := -b - math.Sqrt(discriminant); t > 0 && t < nearest {
				nearest = t
			}
		}
		depths[i] = nearest
		if !math.IsInf(nearest, 1) {
			hits++
		}
	}
	return hits
}

// Hex encodes bytes as hexadecimal digits.
func Hex(dst, src []byte) {
	const digits = "0123456789abcdef"
	for i, b := range src {
		dst[2*i], dst[2*i+1] = digits[b>>4], digits[b&15]
	}
}

// Knapsack finds the greatest value that fits each capacity.
func Knapsack(best, weights, values []int32) int32 {
	clear(best)
	for item, weight := range weights {
		for capacity := len(best) - 1; capacity >= int(weight); capacity-- {
			best[capacity] = max(best[capacity], best[capacity-int(weight)]+values[item])
		}
	}
	return best[len(best)-1]
}

// ShortestPaths runs the Floyd-Warshall algorithm on a copy of an n by n matrix.
func ShortestPaths(distances, edges []int32, n int) {
	copy(distances, edges)
	rows := make([][]int32, n)
	for i := range rows {
		rows[i] = distances[i*n : (i+1)*n]
	}
	for k := range n {
		for i := range n {
			for j := range n {
				if through := rows[i][k] + rows[k][j]; through < rows[i][j] {
					rows[i][j] = through
				}
			}
		}
	}
}

// Search finds the position of each key in a sorted table.
func Search(positions, keys, table []int32) {
	for i, key := range keys {
		low, high := 0, len(table)
		for low < high {
			middle := int(uint(low+high) >> 1)
			if table[middle] < key {
				low = middle + 1
			} else {
				high = middle
			}
		}
		positions[i] = int32(low)
	}
}

// Moments sums the first four powers of integer samples.
func Moments(samples []int32) (first, second, third, fourth int64) {
	var sums [4]int64
	for _, sample := range samples {
		power := int64(1)
		for k := range sums {
			power *= int64(sample)
			sums[k] += power
		}
	}
	return sums[0], sums[1], sums[2], sums[3]
}

// Blend composites RGBA pixels over RGBA pixels.
func Blend(dst, front, back []byte) {
	for i := 0; i+4 <= len(dst); i += 4 {
		alpha := uint32(front[i+3])
		for channel := range 3 {
			dst[i+channel] = byte((uint32(front[i+channel])*alpha + uint32(back[i+channel])*(255-alpha)) / 255)
		}
		dst[i+3] = 255
	}
}

// Diffuse makes an explicit step of the heat equation on a ring.
func Diffuse(next, cells []float64, rate float64) {
	n := len(cells)
	for i := range cells {
		left, right := i-1, i+1
		if i == 0 {
			left = n - 1
		}
		if i == n-1 {
			right = 0
		}
		next[i] = cells[i] + rate*(cells[left]-2*cells[i]+cells[right])
	}
}

// EditDistance counts the insertions, deletions and substitutions that turn a into b.
func EditDistance(a, b []byte) int {
	previous, current := make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range a {
		current[0] = i + 1
		for j := range b {
			cost := 1
			if a[i] == b[j] {
				cost = 0
			}
			current[j+1] = min(previous[j]+cost, previous[j+1]+1, current[j]+1)
		}
		previous, current = current, previous
	}
	return previous[len(b)]
}
