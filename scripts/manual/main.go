// Manual writes the man pages and shell completions that a release carries.
//
//	go run ./scripts/manual FOLDER
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"tend/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(folder string) error {
	man, completions := filepath.Join(folder, "man"), filepath.Join(folder, "completions")
	root := cli.Commands()
	root.DisableAutoGenTag = true
	return errors.Join(
		os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "tend", Manual: "tend"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "tend.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_tend")),
		root.GenFishCompletionFile(filepath.Join(completions, "tend.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "tend.ps1")),
	)
}
