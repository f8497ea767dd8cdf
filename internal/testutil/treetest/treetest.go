// Package treetest lets tests compare whole folders.
package treetest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Tree maps each relative path to its mode and, for a file, its time and
// content, or for a link, its target.
type Tree map[string]string

// Read describes all that lies below root.
func Read(root string) (Tree, error) {
	tree := Tree{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		facts := info.Mode().String()
		if info.Mode().IsRegular() {
			var content []byte
			content, err = os.ReadFile(path)
			facts += fmt.Sprintf(" %d %.24q %.6x", info.ModTime().UnixNano(), content, sha256.Sum256(content))
		} else if target, linkErr := os.Readlink(path); linkErr == nil {
			facts += " " + target
		}
		tree[filepath.ToSlash(path[len(root)+1:])] = facts
		return err
	})
	return tree, err
}

// Diff returns a line for each path at which got differs, or "".
func (want Tree) Diff(got Tree) string {
	all := maps.Clone(want)
	maps.Copy(all, got)
	var out strings.Builder
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if want[path] != got[path] {
			fmt.Fprintf(&out, "%q: got [%s], want [%s]\n", path, got[path], want[path])
		}
	}
	return out.String()
}
