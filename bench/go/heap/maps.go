// Maps with integer, struct and string keys: large, small and changing.
package main

import "strconv"

var state uint64 = 1

func random() int {
	state = state*6364136223846793005 + 1442695040888963407
	return int(state >> 33)
}

type point struct{ x, y int }

func main() {
	counts := map[int]int{}
	for range 8_000_000 {
		counts[random()%1_000_000]++
	}
	total := 0
	for key, count := range counts {
		total += key * count
	}
	println(len(counts), total)

	visited, at := map[point]bool{}, point{}
	for range 6_000_000 {
		at.x += random()%3 - 1
		at.y += random()%3 - 1
		if !visited[at] {
			visited[at] = true
		}
	}
	println(len(visited))

	names := make([]string, 50_000)
	for i := range names {
		names[i] = "user-" + strconv.Itoa(random())
	}
	cache := map[string][]int{}
	for i := range 8_000_000 {
		name := names[random()%len(names)]
		if len(cache[name]) > 5 {
			delete(cache, name)
		} else {
			cache[name] = append(cache[name], i)
		}
	}
	println(len(cache))

	total = 0
	for range 500_000 {
		small := map[int32]int32{}
		for range 12 {
			small[int32(random()%20)]++
		}
		total += len(small)
	}
	println(total)
}
