package journal

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"tend/internal/change"
	"tend/internal/volume"
	"tend/internal/workspace"
)

// repository is where git keeps the project's history. It is read directly, as
// undo needs no git and must run nothing that a repository configures.
type repository struct {
	// own is this work tree's folder, common the one that all work trees share.
	own, common string
}

// findRepository returns the zero repository outside one.
func findRepository(root string) repository {
	own, common := workspace.GitFolders(root)
	return repository{own, common}
}

func readSmall(path string) string {
	const limit = 64 << 20
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := volume.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, limit))
	return strings.TrimSpace(string(data))
}

// head returns the commit that is checked out, or "" if there is none.
func (r repository) head() string {
	if r.own == "" {
		return ""
	}
	head := readSmall(filepath.Join(r.own, "HEAD"))
	branch, symbolic := strings.CutPrefix(head, "ref: ")
	if !symbolic {
		return head
	}
	if commit := readSmall(filepath.Join(r.common, branch)); commit != "" {
		return commit
	}
	for line := range strings.Lines(readSmall(filepath.Join(r.common, "packed-refs"))) {
		if commit, found := strings.CutSuffix(strings.TrimSpace(line), " "+branch); found {
			return commit
		}
	}
	// Reftables are binary. Their list changes with any ref, which errs towards a conflict.
	return readSmall(filepath.Join(r.common, "reftable", "tables.list"))
}

// triggers are the files that make git or tend run programs later.
var triggers = [...]string{"git's hooks", "git's configuration", "tend's project configuration (.tend)"}

// triggerStamps sums up each of the triggers.
func triggerStamps(root string) (stamps [len(triggers)]string) {
	r := findRepository(root)
	common := cmp.Or(r.common, filepath.Join(root, ".git"))
	for i, top := range []string{filepath.Join(common, "hooks"), filepath.Join(common, "config"), filepath.Join(root, ".tend")} {
		var sum strings.Builder
		_ = change.Walk(top, func(path string, state *change.State) error {
			if state.Kind != change.Folder && !strings.HasSuffix(path, ".sample") {
				fmt.Fprintln(&sum, path, state.Mode, state.Target, change.Digest([]byte(readSmall(path))))
			}
			return nil
		})
		stamps[i] = sum.String()
	}
	return stamps
}
