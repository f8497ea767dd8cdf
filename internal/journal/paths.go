package journal

import (
	"cmp"
	"maps"
	"slices"

	"tend/internal/files/change"
)

// pathSet is a set of absolute paths.
type pathSet map[string]bool

func newPathSet(paths []string) pathSet {
	set := make(pathSet, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// covering returns the member that is the path or lies above it, or "".
func (s pathSet) covering(path string) string {
	for ; len(s) > 0 && path != change.Parent(path); path = change.Parent(path) {
		if s[path] {
			return path
		}
	}
	return ""
}

func (s pathSet) sorted() []string { return slices.Sorted(maps.Keys(s)) }

func (j *Journal) names(paths []string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = j.Name(path)
	}
	return names
}

// pathOf returns where an item is afterwards, or where it was if it is removed.
func pathOf(item change.Item) string { return cmp.Or(item.To, item.From) }

// transition is what was at a path before and after some items. nil is nothing.
type transition struct{ before, after *change.State }

// onlyMode reports whether an item leaves a file's content alone, which then is not saved.
func onlyMode(item change.Item) bool { return item.Altered() && !item.Rewritten() && !item.Moved }

// transitions leaves out moves and changes of mode, and joins the two items that replace a file.
func transitions(items []change.Item) map[string]transition {
	all := make(map[string]transition, len(items))
	for _, item := range items {
		if !item.Moved && !onlyMode(item) {
			t := all[pathOf(item)]
			all[pathOf(item)] = transition{cmp.Or(item.Before, t.before), cmp.Or(item.After, t.after)}
		}
	}
	return all
}

func (t transition) isFolder() bool {
	return (t.before == nil || t.before.Kind == change.Folder) && (t.after == nil || t.after.Kind == change.Folder)
}
