// Building, splitting, converting, comparing and sorting strings.
package main

import (
	"slices"
	"strconv"
	"strings"
)

func main() {
	total := 0
	for round := range 60 {
		var text strings.Builder
		for i := range 40_000 {
			text.WriteString("key" + strconv.Itoa((i*7919+round)%5003) + "=" + strconv.Itoa(i) + " tag,other\n")
		}
		var keys []string
		for _, line := range strings.Split(text.String(), "\n") {
			fields := strings.Fields(line)
			if len(fields) < 2 {
				continue
			}
			key, value, _ := strings.Cut(fields[0], "=")
			number, _ := strconv.Atoi(value)
			bytes := []byte(key)
			slices.Reverse(bytes)
			keys = append(keys, strings.ToUpper(string(bytes))+"/"+strings.ReplaceAll(fields[1], ",", "+"))
			total += number
		}
		slices.Sort(keys)
		total += len(strings.Join(slices.Compact(keys), ";"))
	}
	println(total)
}
