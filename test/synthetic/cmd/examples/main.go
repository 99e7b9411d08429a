// Command examples writes the synthetic week into a folder.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"aksdrift/test/synthetic"
)

func main() {
	folder := flag.String("output", "examples", "folder to write into")
	flag.Parse()
	for name, content := range synthetic.Week() {
		if err := os.WriteFile(filepath.Join(*folder, name), content, 0o644); err != nil {
			fmt.Fprintln(os.Stderr, "examples:", err)
			os.Exit(1)
		}
	}
}
