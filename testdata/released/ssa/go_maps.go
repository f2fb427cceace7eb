package main

type pair struct {
	name  string
	count int
}

func Run(x [100]int32) (total int64, top int32, distinct int, length int) {
	values := append([]int32(nil), x[:]...)
	for _, v := range values {
		total += int64(v)
		top = max(top, v)
	}
	seen := map[int32]*pair{}
	for _, v := range values {
		if seen[v&7] == nil {
			seen[v&7] = &pair{name: "k"}
		}
		seen[v&7].count++
		seen[v&7].name += "x"
	}
	for _, p := range seen {
		length += len(p.name) * p.count
	}
	return total, top, len(seen), length
}

func main() {}
