// Writing a table as text, parsing it, and quoting, sorting and searching its fields.
package main

import (
	"sort"
	"strconv"
	"strings"
)

type record struct{ name, city, note string }

func main() {
	cities := strings.Fields("Lisbon Oslo Nairobi Quito Osaka Perth Tallinn")
	total := 0
	for round := range 6 {
		var table []byte
		for i := range 300_000 {
			table = append(table, "  user"+strconv.FormatInt(int64(i*7919+round), 36)+" ,"...)
			table = append(table, cities[i*i%len(cities)]+","+strings.Repeat("ab ", i%5)+"\n"...)
		}
		var records []record
		for line := range strings.Lines(string(table)) {
			fields := strings.SplitN(strings.TrimSpace(line), ",", 3)
			name := strings.TrimPrefix(strings.TrimSpace(fields[0]), "user")
			records = append(records, record{name, strings.ToLower(fields[1]), strconv.Quote(fields[2])})
		}
		sort.Slice(records, func(i, j int) bool { return records[i].name < records[j].name })
		for _, r := range records {
			if strings.HasPrefix(r.city, "os") && strings.Contains(r.note, "b a") {
				total += len(r.name + r.city)
			}
		}
	}
	println(total)
}
