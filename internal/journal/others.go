package journal

import (
	"slices"
	"time"

	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// othersSince returns what other calls have committed since a moment, in this
// project and in those around or inside it, in order.
func (j *Journal) othersSince(began time.Time) []change.Item {
	journals, _ := Projects(j.Options)
	var items []change.Item
	for _, other := range journals {
		if !workspace.Within(j.root, other.root) && !workspace.Within(other.root, j.root) {
			continue
		}
		names, _ := other.entryNames()
		var theirs []change.Item
		for _, name := range slices.Backward(names) {
			if name.action == Ran || name.action == Note {
				continue
			}
			path := other.path(entriesDir, name.String())
			if state, err := change.Stat(path); err != nil || state.Modified < earliestReading(began, state.Modified) {
				break
			}
			if entry, err := readEntry(path); err == nil {
				theirs = append(entry.allItems(), theirs...)
			}
		}
		items = append(items, theirs...)
	}
	return items
}

// disown leaves out of a scan's result what another tend did while the command ran.
func (c *comparison) disown(others []change.Item) {
	theirs := map[string]transition{}
	moved := pathSet{}
	for _, item := range others {
		if item.Moved {
			moved[item.From], moved[item.To] = true, true
			continue
		}
		if c.reflects(item) {
			continue
		}
		t, known := theirs[pathOf(item)]
		if !known {
			t.before = item.Before
		}
		t.after = item.After
		theirs[pathOf(item)] = t
	}
	for _, item := range others {
		if item.Moved && c.reflects(item) {
			delete(moved, item.From)
			delete(moved, item.To)
		}
	}
	var own []change.Item
	for _, item := range c.items {
		if moved.covering(item.From) != "" || moved.covering(item.To) != "" {
			continue
		}
		t, shared := theirs[pathOf(item)]
		if !shared {
			own = append(own, item)
		} else if part, ok := ownPart(item, t); ok {
			own = append(own, part)
		}
	}
	c.items = own
}

// dropOpenFiles leaves out of a scan's result the files that a running program
// is writing. They are most likely its work, and it would go on writing to one that undo replaced.
func (c *comparison) dropOpenFiles() {
	changed := pathSet{}
	for _, item := range c.items {
		if was, now := c.before[item.From], c.after[item.From]; item.Rewritten() && was != nil && now != nil && was.number == now.number {
			changed[item.From] = true
		}
	}
	open := volume.OpenAmong(changed)
	for _, path := range open {
		c.command.Uncovered = append(c.command.Uncovered, c.Name(path)+" is being written by a running program, so undo leaves it")
	}
	c.drop(func(item change.Item) bool { return slices.Contains(open, item.From) })
}

// reflects reports whether an item was already done when the first snapshot was taken.
func (c *comparison) reflects(item change.Item) bool {
	if item.Removed() {
		return c.before[item.From] == nil
	}
	was := c.before[item.To]
	return was != nil && was.hash == item.Result().Hash || was != nil && item.Moved && c.before[item.From] == nil
}

// ownPart returns what the command did to a file before or after the other's change.
func ownPart(item change.Item, other transition) (change.Item, bool) {
	switch {
	case item.Moved || kindOf(item) != change.File:
		return item, false
	case sameContent(item.Before, other.before):
		item.Before = other.after
	case sameContent(item.After, other.after):
		item.After = other.before
	default:
		return item, false
	}
	path := pathOf(item)
	part := change.Item{Before: item.Before, After: item.After}
	for _, state := range []*change.State{part.Before, part.After} {
		if state != nil && (state.Hash == "" || state.Held+state.Source != "") {
			return item, false // its content is not among the blobs
		}
	}
	if part.Before != nil {
		part.From = path
	}
	if part.After != nil {
		part.To = path
	}
	return part, !sameContent(part.Before, part.After)
}

func sameContent(a, b *change.State) bool {
	return a == nil && b == nil || a != nil && b != nil && a.Hash != "" && a.Hash == b.Hash
}
