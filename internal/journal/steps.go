package journal

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// compile gives each item the temporary names that it needs.
func (t *transaction) compile(items []change.Item) {
	id := NewID()
	wanted := make(map[string]bool, len(items))
	for _, item := range items {
		if item.Arrives() {
			wanted[change.Fold(item.To)] = true
		}
	}
	t.keep = t.keepings(items, t.layout)
	t.Steps = make([]step, len(items))
	for i, item := range items {
		temporary := func(folder, role string) string {
			return filepath.Join(folder, fmt.Sprintf(".tend-%s-%d.%s", id, i, role))
		}
		s := step{Item: item, Lost: t.keep[i] == notAtAll}
		crosses := t.layout.Crosses(item)
		if item.Rewritten() && !t.mustRewriteInPlace(item) {
			s.Temp = temporary(change.Parent(item.From), "tmp")
		}
		if crosses || item.Created() && item.After.Kind != change.Folder && !t.canRenameFromStore(item) {
			s.Staged = temporary(t.layout.Destination(item), "new")
		}
		if item.Before != nil && t.keep[i] != asOriginal {
			item.Before.Source = ""
		}
		switch {
		case t.keep[i] == asHeld:
			item.Before.Held = fmt.Sprintf("%s-%d", id, i)
			s.Aside = t.path(heldDir, item.Before.Held)
		case item.Removed() && t.goesWithItsFolder(item):
		case item.Removed(), item.Moved && (crosses || wanted[change.Fold(item.From)] || t.layout.Source(item) != change.Parent(item.From)):
			s.Aside = temporary(t.layout.Source(item), "old")
		}
		t.Steps[i] = s
	}
	t.Needs = t.needs()
}

// mustRewriteInPlace reports whether a new file could not stand in for this one:
// it has other names, an owner that we cannot give, or is mounted on its own.
func (t *transaction) mustRewriteInPlace(item change.Item) bool {
	folder := change.Parent(item.From)
	return item.Before.Links > 1 || !volume.CanGive(item.Before.Owner) || !t.layout.Writable(folder) ||
		volume.IDOf(item.From).Mount != volume.IDOf(folder).Mount
}

func (t *transaction) canRenameFromStore(item change.Item) bool {
	return item.After.Held != "" && t.layout.Volume(t.path(heldDir)).ID == t.layout.Volume(t.layout.Destination(item)).ID
}

func (t *transaction) goesWithItsFolder(item change.Item) bool {
	folder, ok := t.layout.Leaving(change.Parent(item.From))
	return ok && folder.Removed()
}

// needs lists what must be present for recovery to judge the steps.
func (t *transaction) needs() []need {
	folders := map[string]bool{}
	for _, s := range t.Steps {
		if !s.Created() {
			folders[t.layout.Source(s.Item)] = true
		}
		if s.Arrives() {
			folders[t.layout.Destination(s.Item)] = true
		}
	}
	needs := []need{{Path: t.root}}
	drives := map[volume.ID]bool{}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		if !workspace.Within(t.root, folder) {
			needs = append(needs, need{Path: folder})
		}
		if id := t.layout.Volume(folder).ID; !drives[id] {
			drives[id] = true
			for !isMountPoint(folder) {
				folder = change.Parent(folder)
			}
			needs = append(needs, need{Path: folder, Mounted: true})
		}
	}
	return needs
}

func isMountPoint(folder string) bool {
	parent := change.Parent(folder)
	return parent == folder || volume.IDOf(parent) != volume.IDOf(folder)
}

// waiting returns where the thing that goes to To is until it is placed.
// It is empty for a new folder.
func (j *Journal) waiting(s step) string {
	if s.Created() && s.Staged == "" && s.After.Held != "" {
		return j.path(heldDir, s.After.Held)
	}
	return cmp.Or(s.Staged, s.Aside, s.From)
}

// discarded reports whether Aside is deleted after the commit.
func (s step) discarded() bool {
	return s.Aside != "" && (s.Removed() && s.Before.Held == "" || s.Moved && s.Staged != "")
}

// vacating returns the steps that set something aside, deepest first.
func (e *Entry) vacating() []step {
	var steps []step
	for _, s := range e.Steps {
		if s.Aside != "" {
			steps = append(steps, s)
		}
	}
	slices.SortFunc(steps, func(a, b step) int { return cmp.Compare(b.From, a.From) })
	return steps
}
