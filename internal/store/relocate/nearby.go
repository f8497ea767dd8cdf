package relocate

import (
	"os"
	"path/filepath"

	"tend/internal/base/volume"
	"tend/internal/files/workspace"
)

// isAt reports whether the folder is at this very path, and not behind a link that was left there.
func isAt(path string, id volume.FolderID) bool {
	found, ok := volume.Identify(path)
	return ok && found == id && workspace.Physical(path) == path
}

// pattern stands for the paths parent/*/rest.
type pattern struct{ parent, rest string }

// neighbours remembers the folders that match a pattern.
type neighbours map[pattern]map[volume.FolderID]string

// find returns where a folder is if it, or one above it, was renamed within its parent. Otherwise it returns "".
func (n neighbours) find(root string, id volume.FolderID) string {
	p := pattern{parent: filepath.Dir(root)}
	for !volume.IsFolder(p.parent) && p.parent != filepath.Dir(p.parent) {
		p.rest = filepath.Join(filepath.Base(root), p.rest)
		root = p.parent
		p.parent = filepath.Dir(root)
	}
	if n[p] == nil {
		n[p] = p.folders()
	}
	return n[p][id]
}

func (p pattern) folders() map[volume.FolderID]string {
	found := map[volume.FolderID]string{}
	entries, _ := os.ReadDir(p.parent) // what cannot be listed is not found
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		path := filepath.Join(p.parent, entry.Name(), p.rest)
		if id, ok := volume.Identify(path); ok {
			found[id] = path
		}
	}
	return found
}
