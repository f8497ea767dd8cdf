package journal

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// readSmall returns the content of a plain file, or "".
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
	return string(data)
}

// triggers are the files that make git or tend run programs later.
var triggers = [...]string{"git's hooks", "git's configuration", "tend's project configuration (.tend)", ".mcp.json", ".claude/settings.json", ".claude/settings.local.json"}

// triggerStamps sums up each of the triggers.
func triggerStamps(root string) (stamps [len(triggers)]string) {
	_, common := workspace.GitFolders(root)
	common = cmp.Or(common, filepath.Join(root, ".git"))
	tops := []string{filepath.Join(common, "hooks"), filepath.Join(common, "config"), filepath.Join(root, ".tend")}
	for _, name := range triggers[len(tops):] {
		tops = append(tops, filepath.Join(root, name))
	}
	for i, top := range tops {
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
