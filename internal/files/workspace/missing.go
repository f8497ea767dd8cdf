package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/base/volume"
)

const (
	maxNeighboursShown = 8
	// maxNeighboursRead keeps a miss in a huge folder as quick as any other.
	maxNeighboursRead = 1000
)

// Missing is the error for a path that is not there. It names what is, since
// a model that has guessed one name tends to guess the next too.
func Missing(path Path) error {
	if path.view != nil {
		if names := path.view.neighbours(path.Abs); len(names) > 0 {
			return fault.New(fault.NotFound, "%s does not exist. Nearby: %s. Use one of these, or ls or find.", path.Name, text.SomeOf(names, maxNeighboursShown))
		}
	}
	return fault.New(fault.NotFound, "%s does not exist. Use ls or find to get the right name.", path.Name)
}

// neighbours returns what may be read in the last folder on the way to a
// missing path, with the names most like the missing ones first.
func (v *View) neighbours(abs string) []string {
	folder, absent := filepath.Dir(abs), filepath.Base(abs)
	for folder != filepath.Dir(folder) && !volume.IsFolder(folder) {
		folder, absent = filepath.Dir(folder), filepath.Base(folder)
	}
	entries := slices.DeleteFunc(fewEntries(folder), func(entry os.DirEntry) bool {
		hidden := strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(absent, ".")
		return hidden || v.Check(join(folder, entry.Name()), Read) != nil
	})
	rank := make(map[string]int, len(entries))
	for _, entry := range entries {
		rank[entry.Name()] = max(likeness(entry.Name(), absent), likeness(entry.Name(), filepath.Base(abs)))
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int {
		return cmp.Or(cmp.Compare(rank[b.Name()], rank[a.Name()]), cmp.Compare(a.Name(), b.Name()))
	})
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = text.VisibleLine(v.Name(join(folder, entry.Name())))
		if entry.IsDir() {
			names[i] += "/"
		}
	}
	return names
}

// fewEntries returns none for a folder that is large or cannot be listed.
func fewEntries(folder string) []os.DirEntry {
	opened, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer opened.Close()
	entries, err := opened.ReadDir(maxNeighboursRead + 1)
	if err != nil || len(entries) > maxNeighboursRead {
		return nil
	}
	return entries
}

// likeness counts the bytes that two names share at their start and end, whatever their case.
func likeness(a, b string) int {
	head, tail := text.CommonEnds([]byte(strings.ToLower(a)), []byte(strings.ToLower(b)))
	return head + tail
}
