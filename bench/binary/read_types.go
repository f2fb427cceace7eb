// Reads every type of a Go binary with debug/dwarf, skipping the entries inside functions.
package main

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"log"
	"os"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	data := must(must(elf.Open(os.Args[1])).DWARF())
	reader, count := data.Reader(), 0
	for entry := must(reader.Next()); entry != nil; entry = must(reader.Next()) {
		switch entry.Tag {
		case dwarf.TagCompileUnit:
			// Go's linker puts every type in a unit of the runtime.
			if entry.Val(dwarf.AttrName) == "runtime" {
				continue
			}
		case dwarf.TagArrayType, dwarf.TagBaseType, dwarf.TagPointerType, dwarf.TagStructType,
			dwarf.TagSubroutineType, dwarf.TagTypedef:
			must(data.Type(entry.Offset))
			count++
		}
		reader.SkipChildren()
	}
	fmt.Println(count, "type entries")
}
