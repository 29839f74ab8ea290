// Command reference writes what is generated from the command tree: the
// reference page, and for the archives the man pages and completion scripts.
package main

import (
	"flag"
	"fmt"
	"os"

	"aksrest/internal/cli"
)

//go:generate go run . -page ../../docs/reference.md

func main() {
	page := flag.String("page", "", "write the reference page to this `file`")
	shellFiles := flag.String("shell-files", "", "write man pages and completion scripts into this `folder`")
	flag.Parse()
	var err error
	switch {
	case *page != "":
		err = os.WriteFile(*page, []byte(referencePage(cli.Commands())), 0o644)
	case *shellFiles != "":
		err = writeShellFiles(cli.Commands(), *shellFiles)
	default:
		flag.Usage()
		os.Exit(2)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "reference:", err)
		os.Exit(1)
	}
}
