// Prints, for each file named on standard input, why go/types rejects it, or nothing.
package main

import (
	"bufio"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"strings"
)

func main() {
	files := token.NewFileSet()
	config := types.Config{Importer: importer.ForCompiler(files, "source", nil)}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		file, err := parser.ParseFile(files, lines.Text(), nil, parser.ParseComments)
		if err == nil {
			_, err = config.Check("p", files, []*ast.File{file}, nil)
		}
		reason := ""
		if err != nil {
			reason, _, _ = strings.Cut(err.Error(), "\n")
		}
		fmt.Printf("%s\t%s\n", lines.Text(), reason)
	}
}
