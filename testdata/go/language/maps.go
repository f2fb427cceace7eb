// Maps of each class of key, changed while loops run over them, and strings that are not copied.
package main

type pair struct{ x, y int32 }

type mixed struct {
	name   string
	weight float64
}

// Compares a map with a slice through insertions and deletions that keep filling it with holes.
func churn[K comparable](makeKey func(int) K) (mismatchCount int) {
	m, expected := map[K]int{}, make([]int, 300)
	for step, random := 1, uint32(1); step < 3000; step++ {
		random = random*1664525 + 1013904223
		i := int(random>>8) % (1 + step%len(expected))
		if random>>30 == 0 {
			delete(m, makeKey(i))
			expected[i] = 0
		} else {
			m[makeKey(i)] += step
			expected[i] += step
		}
	}
	total := 0
	for i, value := range expected {
		if actual, found := m[makeKey(i)]; actual != value || found != (value != 0) {
			mismatchCount++
		}
		total += value
	}
	for _, value := range m {
		total -= value
	}
	return mismatchCount + total
}

// Each key that is never deleted must be seen once, and a deleted one not after its deletion.
func changeDuringLoop() (seenOnce, seenDeleted int) {
	m, seen, deleted := map[int]bool{}, map[int]int{}, map[int]bool{}
	for i := range 200 {
		m[i] = true
	}
	fresh := 1000
	for key := range m {
		if key >= 1000 {
			continue
		}
		seen[key]++
		if deleted[key] {
			seenDeleted++
		}
		victim := key*7%200 | 1
		delete(m, victim)
		deleted[victim] = true
		for range 9 {
			delete(m, fresh)
			fresh++
			m[fresh] = true
		}
	}
	for key := 0; key < 200; key += 2 {
		if seen[key] == 1 {
			seenOnce++
		}
	}
	return
}

func clearDuringLoop() (iterationCount int) {
	m := map[string]struct{}{"a": {}, "b": {}, "c": {}}
	for range m {
		iterationCount++
		clear(m)
	}
	return
}

func borrowedKeys() {
	word, counts := []byte("abc"), map[string]int{}
	counts[string(word)]++
	word[0] = 'x'
	counts[string(word)] = 5
	word[0], counts[string(word)] = 'y', 6
	joined := "" + string(word)
	word[1] = 'z'
	println(len(counts), counts["abc"], counts["xbc"], counts[string(word)], joined, string(word) < joined)
}

// A map of several chunks keeps its entries through growth, compaction, shrinking and clearing.
func slideWindow() (length, total, mismatchCount int) {
	m := make(map[int32][2]*int32, 20)
	for round, width := range [...]int32{2500, 40, 1100} {
		for i := range int32(5000) {
			m[i] = [2]*int32{&i, nil}
			delete(m, i-width)
		}
		for key, value := range m {
			if *value[0] != key || key < 5000-width && round != 1 {
				mismatchCount++
			}
			total += int(key)
		}
		length += len(m)
		if round == 1 {
			clear(m)
		}
	}
	return length, total, mismatchCount
}

func main() {
	println(slideWindow())
	println(churn(func(i int) [2]int16 { return [2]int16{int16(i / 7), int16(i % 7)} }),
		churn(func(i int) [3]string { return [3]string{"a", string(rune('0' + i)), ""} }))
	zero := 0.0
	println([2]float64{zero, 1} == [2]float64{-zero, 1}, [1]float64{zero / zero} == [1]float64{zero / zero},
		map[[2]float64]int{{zero, 1}: 5}[[2]float64{-zero, 1}])
	letters := "abcdefghijklmnopqrstuvwxyz0123456789"
	name := func(i int) string { return letters[:i%36] + letters[i/36:i/36+1] + "." }
	println(churn(func(i int) int16 { return int16(i - 150) }),
		churn(func(i int) uint64 { return uint64(i) << 48 }),
		churn(name),
		churn(func(i int) pair { return pair{int32(i % 7), int32(i / 7)} }),
		churn(func(i int) mixed { return mixed{name(i % 9), float64(i / 9)} }),
		churn(func(i int) any { return []any{i / 2, uint(i / 2)}[i%2] }))
	println(changeDuringLoop())
	println(clearDuringLoop())
	borrowedKeys()
}
