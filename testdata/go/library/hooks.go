// What the overlay and the start-up code stand in for.
package main

import (
	"bytes"
	"crypto"
	"crypto/hmac"
	"crypto/sha256"
	_ "crypto/sha512"
	"crypto/subtle"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"reflect"
	"sort"
	"strings"
	"sync"
	"time"
	_ "time/tzdata"
	"unique"
	"unsafe"
)

//go:embed embedded/north.txt
var north string

var (
	//go:embed "embedded/north.txt"
	northBytes []byte

	// A directory leaves out hidden files, and a glob does not.
	//go:embed embedded
	//go:embed embedded/_*
	files embed.FS
)

// None of these is used, and each needs what cannot run.
var (
	floatSize = binary.Size(float32(0))
	errorType = reflect.TypeOf((*error)(nil)).Elem()
	handlers  = map[string]func(){"spawn": func() { go main() }}
	done      = make(chan int, 1)
)

type failure struct{}

func (*failure) Error() string { return "failure" }

func printPanic(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

func testEmbed() {
	fmt.Printf("%q %q\n", north, northBytes)
	fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		contents, _ := files.ReadFile(path)
		fmt.Printf("%s %v %q %v\n", path, entry.IsDir(), contents, err)
		return nil
	})
}

func testRegistries() {
	fmt.Println(crypto.SHA512.Available(), crypto.MD5.Available(), crypto.SHA512.New().Size())
	fmt.Printf("%x\n", hmac.New(sha256.New, []byte("key")).Sum(nil)[:4])
	var encoded bytes.Buffer
	png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 3, 2)))
	decoded, format, err := image.Decode(&encoded)
	fmt.Println(decoded.Bounds(), format, err)
}

func testIntrinsics() {
	fmt.Println(subtle.ConstantTimeCompare([]byte("ab"), []byte("ab")), subtle.ConstantTimeLessOrEq(3, 2))
}

func testFiles() {
	var none *os.File
	fmt.Println(none.WriteString("lost"))
	kept := os.Stdout
	os.Stdout = none
	count, err := fmt.Println("lost")
	os.Stdout = kept
	fmt.Println(count, err, os.Stdout.Name())
	if reader, ok := any(strings.NewReader("read")).(io.Reader); ok {
		text, _ := io.ReadAll(reader)
		fmt.Fprintln(os.Stdout, string(text))
	}
}

func main() {
	testEmbed()
	testRegistries()
	testIntrinsics()
	testFiles()

	var target failure
	var pointer *failure
	var asError error
	wrapped := fmt.Errorf("outer: %w", &failure{})
	fmt.Println(errors.As(wrapped, &pointer), errors.As(wrapped, &asError), pointer, asError)
	printPanic(func() { errors.As(wrapped, any(&target)) })
	printPanic(func() { sort.Slice(5, nil) })

	buffer := []byte("abc")
	type name struct{ first [1]string }
	handle := unique.Make(name{[1]string{unsafe.String(&buffer[0], 3)}})
	buffer[0] = 'x'
	fmt.Println(handle.Value(), handle == unique.Make(name{[1]string{"abc"}}))

	var m sync.Map
	for i := range 100 {
		m.Store(i, i)
	}
	fmt.Println(m.CompareAndSwap(7, 7, "seven"), m.CompareAndDelete(8, 9))
	fmt.Println(m.Load(7))
	var group sync.WaitGroup
	group.Add(1)
	group.Done()
	group.Wait()

	zone, err := time.LoadLocation("Asia/Kolkata")
	fmt.Println(time.Unix(1e9, 0).In(zone), err, rand.IntN(1))
}
