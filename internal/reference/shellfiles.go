package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"aksrest/internal/cli"
)

func writeShellFiles(root *cobra.Command, folder string) error {
	man, completions := filepath.Join(folder, "man", "man1"), filepath.Join(folder, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	prepareForMan(root)
	root.DisableAutoGenTag = true
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: root.Name(), Manual: "aksrest manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "aksrest.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_aksrest")),
		root.GenFishCompletionFile(filepath.Join(completions, "aksrest.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "aksrest.ps1")),
	)
}

// prepareForMan escapes the help, which cobra reads as Markdown, and adds the aliases, which it does not know.
func prepareForMan(cmd *cobra.Command) {
	cmd.Long = prose(strings.TrimSpace(cmd.Short + ".\n\n" + cmd.Long))
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		flag.Usage = prose(flag.Usage)
		if spelling := cli.Spelling(flag); strings.Count(" "+spelling, " --") > 1 {
			flag.Usage += " (" + spelling + ")"
		}
	})
	for _, child := range cmd.Commands() {
		prepareForMan(child)
	}
}
