package journal

import (
	"slices"

	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/files/change"
)

// undoing is a turn being taken back on a draft. Before an entry's items are
// reverted, it sets apart those that would do harm if they were reverted alone.
type undoing struct {
	*Journal
	*change.Reversal
	force   bool
	ignored pathSet
	// later is the worst loss of the turns that came after.
	later Command
	// left are the paths that stay as they are, and reasons says why.
	left    pathSet
	reasons []string
}

func (j *Journal) newUndoing(entries []*Entry, force bool) *undoing {
	u := &undoing{Journal: j, Reversal: &change.Reversal{Draft: change.NewDraft(j.Name)}, force: force, ignored: pathSet{}, left: pathSet{}}
	u.Draft.Saved = j.open
	for _, entry := range entries {
		for _, path := range entry.Ignored {
			u.ignored[path] = true
		}
	}
	return u
}

// revert takes back the last of the entries' items on the draft. rest are that
// entry and those of the turn after it.
func (u *undoing) revert(rest []*Entry) error {
	entry := rest[0]
	if drive := entry.missingDrive(); drive != "" {
		u.conflict("the drive at " + drive + " is not connected")
	}
	if entry.Command != nil {
		for _, what := range entry.Command.Uncovered {
			u.note("not covered, of `" + entry.Command.shortScript() + "`: " + what)
		}
	}
	items := make([]change.Item, 0, len(entry.Steps))
	for _, s := range entry.Steps {
		if s.Lost {
			u.note(u.Name(s.From) + " was deleted for good")
		} else if s.Moved || !u.left[pathOf(s.Item)] {
			items = append(items, s.Item)
		}
	}
	if entry.Action != Undo && entry.Action != UndoPart {
		items = u.keepPossibleCopies(entry, items, u.worstLoss(rest))
	}
	items, err := u.revertDatabases(entry, items)
	if err != nil {
		return err
	}
	items = u.keepLaterIgnored(items)
	items = u.revertGit(entry, items)
	items = u.keepFoldersOfLeft(items)
	change.Sort(items)
	return u.Revert(items)
}

// missingDrive returns a drive that the entry changed and that is not connected, or "".
func (e *Entry) missingDrive() string {
	for _, need := range e.Needs {
		if need.Mounted && (!volume.IsFolder(need.Path) || !isMountPoint(need.Path)) {
			return need.Path
		}
	}
	return ""
}

func (u *undoing) conflict(what string) {
	if !slices.Contains(u.Conflicts, what) {
		u.Conflicts = append(u.Conflicts, what)
	}
}

func (u *undoing) note(what string) {
	if !slices.Contains(u.Notes, what) {
		u.Notes = append(u.Notes, what)
	}
}

func (u *undoing) keep(paths ...string) {
	for _, path := range paths {
		u.left[path] = true
	}
}

// leave keeps paths as they are, and says so.
func (u *undoing) leave(what string, paths ...string) {
	u.keep(paths...)
	u.reasons = append(u.reasons, what)
	u.note("left " + what)
}

func (u *undoing) exists(path string) bool {
	node, _ := u.Find(path)
	return node != nil
}

// holds reports whether the draft has a state's content at path. nil is nothing.
func (u *undoing) holds(path string, want *change.State) bool {
	node, err := u.Find(path)
	if node == nil || want == nil {
		return err == nil && node == nil && want == nil
	}
	same, err := u.Same(node, want)
	return err == nil && same
}

// readText returns a file as it is in the draft, or "".
func (u *undoing) readText(path string) string {
	node, _ := u.Find(path)
	if node == nil || node.State().Kind != change.File {
		return ""
	}
	data, _ := u.Content(node)
	return string(data)
}

// restoreAll clears the paths whatever they hold, and returns the items whose reversal fills them as before.
func (u *undoing) restoreAll(paths []string, changed map[string]transition) []change.Item {
	var items []change.Item
	for _, path := range paths {
		if node, _ := u.Find(path); node != nil {
			u.Detach(node)
		}
		if before := changed[path].before; before != nil {
			items = append(items, change.Item{From: path, Before: before})
		}
	}
	return items
}

// keepLaterIgnored leaves out the ignored paths that were worked on since, as
// every build does. They must not block the rest.
func (u *undoing) keepLaterIgnored(items []change.Item) []change.Item {
	if len(u.ignored) == 0 || u.force {
		return items
	}
	changed := transitions(items)
	arrived := pathSet{}
	for _, item := range items {
		arrived[item.To] = item.Moved || arrived[item.To]
	}
	later, vanished := pathSet{}, pathSet{}
	for path, t := range changed {
		switch {
		case u.ignored.covering(path) == "" || arrived[path] || u.cleared(path, t):
		case t.after != nil && !u.exists(path):
			vanished[path] = true
		case t.isFolder() && t.before == nil:
			u.findLaterIn(path, changed, arrived, later)
		case !t.isFolder() && !u.holds(path, t.after):
			later[path] = true
		}
	}
	if len(later) > 0 {
		u.leave("the later work in ignored paths: "+text.SomeOf(u.names(later.sorted()), 3), later.sorted()...)
	}
	return slices.DeleteFunc(items, func(item change.Item) bool {
		if item.Moved || onlyMode(item) {
			return u.ignored.covering(item.To) != "" && u.ignored.covering(item.From) != "" && !u.exists(item.To)
		}
		return later[pathOf(item)] || vanished[pathOf(item)] && !item.Removed()
	})
}

// cleared reports whether a path is free for what was there before.
func (u *undoing) cleared(path string, t transition) bool { return t.after == nil && !u.exists(path) }

// findLaterIn adds to later what a new folder holds beyond what the entry put there.
func (u *undoing) findLaterIn(folder string, changed map[string]transition, arrived, later pathSet) {
	node, _ := u.Find(folder)
	children, _ := u.Children(node)
	for _, child := range children {
		if path := child.Path(); changed[path].after == nil && !arrived[path] {
			later[path] = true
		}
	}
}

// keepFoldersOfLeft leaves out the making of the folders that hold what stays.
func (u *undoing) keepFoldersOfLeft(items []change.Item) []change.Item {
	needed := pathSet{}
	for path := range u.left {
		for ; !needed[path] && u.exists(path); path = change.Parent(path) {
			needed[path] = true
		}
	}
	return slices.DeleteFunc(items, func(item change.Item) bool {
		return item.Created() && item.After.Kind == change.Folder && needed[item.To]
	})
}
