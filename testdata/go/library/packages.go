// Packages that run only because the overlay replaces their assembly or their calls of the system.
package main

import (
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"net/netip"
	"os"
	"strings"
	"time"
	"unique"
)

func main() {
	text := []byte(strings.Repeat("tupelo", 30))
	fmt.Printf("%x\n%x\n", sha256.Sum256(text), md5.Sum(text))
	fmt.Println(crc32.ChecksumIEEE(text), crc32.Checksum(text, crc32.MakeTable(crc32.Castagnoli)))
	fmt.Println(time.Date(2020, 2, 30, 1, 2, 3, 0, time.UTC).Add(time.Hour).Format(time.RFC3339))
	fmt.Println(netip.MustParseAddr("192.0.2.255").Next())
	fmt.Println(unique.Make(1) == unique.Make(1), unique.Make(1) == unique.Make(2), unique.Make[any](1).Value())
	fmt.Println(io.Copy(os.Stdout, io.LimitReader(strings.NewReader("copied\nand not this"), 7)))
}
