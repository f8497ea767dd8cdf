package change

import "tend/internal/base/volume"

// Layout tells where a list of items touches the disk.
type Layout struct {
	// Volume describes the drive that holds an existing folder.
	Volume func(folder string) volume.Info

	items     []Item
	leaving   map[string]int
	arriving  map[string]int
	rewritten map[string]bool
	unlocked  map[string]bool
}

// NewLayout indexes the items.
func NewLayout(items []Item) *Layout {
	l := &Layout{Volume: volume.Cache{}.Of, items: items, leaving: map[string]int{}, arriving: map[string]int{}, rewritten: map[string]bool{}}
	for i, item := range items {
		if item.Leaves() {
			l.leaving[item.From] = i
		}
		if item.Arrives() {
			l.arriving[item.To] = i
		}
		if item.Rewritten() {
			l.rewritten[item.From] = true
		}
	}
	return l
}

// Leaving returns the item that frees a name.
func (l *Layout) Leaving(path string) (Item, bool) { return l.lookUp(l.leaving, path) }

// Arriving returns the item that takes a name.
func (l *Layout) Arriving(path string) (Item, bool) { return l.lookUp(l.arriving, path) }

func (l *Layout) lookUp(index map[string]int, path string) (Item, bool) {
	if i, ok := index[path]; ok {
		return l.items[i], true
	}
	return Item{}, false
}

// Source returns the nearest folder above From that stays where it is.
func (l *Layout) Source(item Item) string { return anchor(l.leaving, item.From) }

// Destination returns the nearest folder above To that is already there.
func (l *Layout) Destination(item Item) string { return anchor(l.arriving, item.To) }

func anchor(inMotion map[string]int, path string) string {
	found := Parent(path)
	for folder := found; folder != Parent(folder); folder = Parent(folder) {
		if _, ok := inMotion[folder]; ok {
			found = Parent(folder)
		}
	}
	return found
}

// Crosses reports whether a move goes to another drive, and so has to copy.
func (l *Layout) Crosses(item Item) bool {
	return item.Moved && l.Volume(l.Source(item)).ID != l.Volume(l.Destination(item)).ID
}

// Touches reports whether what is at path now is moved, removed or rewritten.
func (l *Layout) Touches(path string) bool {
	_, leaves := l.leaving[path]
	return leaves || l.rewritten[path] || anchor(l.leaving, path) != Parent(path)
}

// Follow returns where a path is after the items, or "" if it is removed.
func (l *Layout) Follow(path string) string {
	for above := path; above != Parent(above); above = Parent(above) {
		if item, ok := l.Leaving(above); ok {
			if item.Removed() {
				return ""
			}
			return item.To + path[len(above):]
		}
	}
	return path
}

// trace returns where a path was before the items moved a folder above it.
func (l *Layout) trace(path string) string {
	for above := path; above != Parent(above); above = Parent(above) {
		if item, ok := l.Arriving(above); ok && item.Moved {
			return item.From + path[len(above):]
		}
	}
	return path
}
