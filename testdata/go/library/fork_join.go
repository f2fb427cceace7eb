// Goroutines that their parent waits for, and that wait for nothing.
package main

import (
	"fmt"
	"runtime"
	"sort"
	"sync"
)

func square(values []int) {
	limit := make(chan struct{}, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	wg.Add(len(values))
	defer wg.Wait()
	for i := range values {
		limit <- struct{}{}
		go func(i int) {
			defer func() {
				wg.Done()
				<-limit
			}()
			values[i] *= values[i]
		}(i)
	}
}

func smooth[T int | float64](cells []T, stepCount, workerCount int) []T {
	wg := sync.WaitGroup{}
	var limit = make(chan bool, workerCount)
	for range stepCount {
		next := make([]T, len(cells))
		for i := range cells {
			if i == 0 {
				continue
			}
			limit <- true
			wg.Add(1)
			go func() {
				defer wg.Done()
				defer func() { <-limit }()
				next[i] = cells[i-1] + cells[i]
			}()
		}
		wg.Wait()
		cells = next
	}
	return cells
}

func sortRows(rows [][]int) (failures []any) {
	failures = make([]any, len(rows))
	var wg sync.WaitGroup
	for i, row := range rows {
		wg.Go(func() {
			defer func() { failures[i] = recover() }()
			sort.Slice(row, func(a, b int) bool { return row[a] < row[b] })
			row[0] = -row[0]
		})
	}
	wg.Wait()
	return failures
}

func main() {
	values := []int{1, 2, 3, 4, 5}
	square(values)
	fmt.Println(values, smooth(values, 2, 3), smooth([]float64{0.5, 1, 2}, 1, 1))
	rows := [][]int{{3, 1, 2}, {}, {9, 7}}
	fmt.Println(sortRows(rows), rows)

	defer func() { fmt.Println(recover()) }()
	smooth(values, 1, -1)
}
