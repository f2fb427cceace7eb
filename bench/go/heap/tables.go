// Maps as sets, counters, adjacency lists and a sliding window, with keys of five more types.
package main

import "strconv"

var state uint64 = 7

func random(limit int) int {
	state = state*6364136223846793005 + 1442695040888963407
	return int(state>>33) % limit
}

type account struct {
	region string
	number int32
}

func main() {
	seen := map[uint64]struct{}{}
	for range 3_000_000 {
		seen[uint64(random(1<<30))] = struct{}{}
	}

	regions := []string{"north", "south", "east", "west", "overseas-territories"}
	balances := map[account]float64{}
	for range 4_000_000 {
		balances[account{regions[random(len(regions))], int32(random(10_000))}] += 1.5
	}

	neighbors := map[[2]int16][]int32{}
	for edge := range int32(1_500_000) {
		cell := [2]int16{int16(random(400)), int16(random(400))}
		neighbors[cell] = append(neighbors[cell], edge)
	}

	window := map[float64]*account{}
	for step := range 3_000_000 {
		window[float64(step)/4] = &account{number: int32(step)}
		delete(window, float64(step-50_000)/4)
	}

	visits := map[string]int32{}
	for range 1_500_000 {
		visits["/page/"+strconv.Itoa(random(700_000))]++
	}
	println(len(seen), len(balances), len(neighbors), len(window), len(visits))
}
