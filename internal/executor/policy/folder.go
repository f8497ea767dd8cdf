package policy

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/files/workspace"
	"tend/internal/process/shell"
)

func changesFolder(command shell.Command) bool { return command.Words[0].Text == "cd" }

// staysInRoots reports whether every `cd` of a script is sure to end in a root, and to leave the meaning of its programs' names alone.
func (p *Policy) staysInRoots(effect Command, script shell.Script) bool {
	const maxFolders = 64
	roots := append([]string{workspace.Physical(p.stop.root)}, effect.Roots...)
	// A cd may fail or be in a subshell, so any earlier folder may be the current one.
	folders := []string{cmp.Or(effect.Program.Dir, p.stop.root)}
	for _, command := range script.Commands {
		if program := command.Words[0].Text; len(folders) > 1 && strings.Contains(program, "/") && !filepath.IsAbs(program) {
			return false // ./build there is not the ./build that was allowed
		}
		if !changesFolder(command) {
			continue
		}
		if len(command.Words) != 2 || len(command.Variables) > 0 || !isPlainFolder(command.Words[1]) || len(folders) > maxFolders {
			return false
		}
		for _, from := range slices.Clone(folders) {
			to := p.stop.resolve(from, command.Words[1].Text)
			if !workspace.WithinAny(roots, workspace.Physical(to)) {
				return false
			}
			if !slices.Contains(folders, to) {
				folders = append(folders, to)
			}
		}
	}
	return true
}

// isPlainFolder reports whether cd takes a word for the path that it spells.
func isPlainFolder(word shell.Word) bool {
	path := word.Text
	searched := os.Getenv("CDPATH") != "" && !filepath.IsAbs(path) && !strings.HasPrefix(path, "./")
	// After a link, .. has two readings.
	backtracks := strings.Count(path, "..") != strings.Count(filepath.Clean(path), "..")
	return word.Kind == shell.Literal && path != "" && path[0] != '-' && path[0] != '~' && !searched && !backtracks
}
