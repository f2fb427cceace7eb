// Entries that store pointers to the heap in memory of the host's.
package roots

var garbage []byte

func makeGarbage(bytes int) {
	for range bytes / 1024 {
		garbage = make([]byte, 1024)
	}
}

func repeat(letter byte, count int) (text string) {
	for range count {
		text += string(rune(letter))
	}
	return text
}

func Fill(names []string, garbageBytes int) {
	for i := range names {
		names[i] = repeat('a'+byte(i), 3)
	}
	makeGarbage(garbageBytes)
}

func FillRows(rows [][]string, garbageBytes int) {
	Fill(rows[0], garbageBytes)
}
