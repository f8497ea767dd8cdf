package change

import (
	"io/fs"
	"path/filepath"

	"tend/internal/fault"
	"tend/internal/text"
	"tend/internal/volume"
)

// Layout tells where a list of items touches the disk.
type Layout struct {
	// Volume describes the drive that holds an existing folder.
	Volume func(folder string) volume.Info

	items     []Item
	leaving   map[string]int
	arriving  map[string]int
	rewritten map[string]bool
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

// Parent is filepath.Dir for a path that is already clean, which a large batch
// calls often enough for the difference to show.
func Parent(path string) string {
	folder, _ := filepath.Split(path)
	if len(folder) > len(filepath.VolumeName(folder))+1 {
		return folder[:len(folder)-1]
	}
	return folder
}

// Crosses reports whether a move goes to another drive, and so has to copy.
func (l *Layout) Crosses(item Item) bool {
	return item.Moved && l.Volume(l.Source(item)).ID != l.Volume(l.Destination(item)).ID
}

// Check returns why the items would fail, so that nobody is asked about them.
func (l *Layout) Check(name func(abs string) string) error {
	c := feasibility{Layout: l, name: name, writable: map[string]bool{}, folders: map[string]*State{}, needed: map[volume.ID]int64{}}
	for _, item := range l.items {
		for _, check := range []func(Item) error{c.permissions, c.departure, c.fit, c.space} {
			if err := check(item); err != nil {
				return err
			}
		}
	}
	return nil
}

type feasibility struct {
	*Layout
	name     func(string) string
	writable map[string]bool
	folders  map[string]*State
	needed   map[volume.ID]int64
}

func (c feasibility) permissions(item Item) error {
	var folders []string
	if item.Leaves() {
		folders = append(folders, c.Source(item))
	}
	if item.Arrives() {
		folders = append(folders, c.Destination(item))
	}
	if item.Rewritten() && !volume.Writable(item.From) {
		if item.Before.Links > 1 || !volume.CanGive(item.Before.Owner) {
			return fault.New(fault.Failed, "there is no permission to change %s. Check its owner and mode.", c.name(item.From))
		}
		folders = append(folders, Parent(item.From))
	}
	for _, folder := range folders {
		if !c.writable[folder] && !volume.Writable(folder) {
			return fault.New(fault.Failed, "there is no permission to change the folder %s. Check its owner and mode, and that the drive is not read-only.", c.name(folder))
		}
		c.writable[folder] = true
	}
	if item.Created() && item.After.Kind == File && item.After.Source != "" && !volume.Readable(item.After.Source) {
		return fault.New(fault.Failed, "%s cannot be read. Check that it is there, and its owner and mode.", c.name(item.After.Source))
	}
	if item.Leaves() && item.Before.Kind == Folder && c.Volume(item.From).ID != c.Volume(Parent(item.From)).ID {
		return fault.New(fault.Unsupported, "%s is where a drive is mounted. Name the files in it instead.", c.name(item.From))
	}
	return nil
}

// fit checks that the destination's drive can hold the item and, for a folder
// from another drive, all that is in it.
func (c feasibility) fit(item Item) error {
	if !item.Arrives() {
		return nil
	}
	drive := c.Volume(c.Destination(item))
	if err := c.holds(drive, item.To, item.Result()); err != nil || !c.Crosses(item) {
		return err
	}
	seen := map[string]bool{}
	return Walk(item.From, func(path string, state *State) error {
		to := item.To + path[len(item.From):]
		if state.Kind == Special {
			return fault.New(fault.Unsupported, "%s is a special file, which cannot go to another drive. Leave it out.", c.name(path))
		}
		if drive.IgnoresCase && seen[Fold(to)] {
			return fault.New(fault.Conflict, "%s differs from another name only by letter case, which that drive ignores. Rename one first.", c.name(path))
		}
		seen[Fold(to)] = true
		return c.holds(drive, to, state)
	})
}

func (c feasibility) holds(drive volume.Info, path string, state *State) error {
	if problem := drive.NameProblem(filepath.Base(path)); problem != "" {
		return fault.New(fault.Invalid, "the name %s is not possible: %s. Choose another.", text.Clip(c.name(path), 400), problem)
	}
	if drive.Plain && state.Kind == Link {
		return fault.New(fault.Unsupported, "%s would be a link, which that drive cannot hold. Leave it out.", c.name(path))
	}
	if state.Kind == File && drive.MaxFile > 0 && state.Size > drive.MaxFile {
		return fault.New(fault.TooLarge, "%s is %s, and that drive holds no file over %s. Choose another drive.", c.name(path), text.Size(state.Size), text.Size(drive.MaxFile))
	}
	return nil
}

func (c feasibility) space(item Item) error {
	folder := ""
	switch {
	case item.Created() && item.After.Held == "", c.Crosses(item):
		folder = c.Destination(item)
	case item.Rewritten():
		folder = Parent(item.From)
	default:
		return nil
	}
	drive := c.Volume(folder)
	c.needed[drive.ID] += item.Result().Size
	if drive.Free >= 0 && c.needed[drive.ID] > drive.Free {
		return fault.New(fault.Failed, "no space: the drive of %s has %s free, and this needs at least %s. Free some space, or choose fewer files.",
			c.name(folder), text.Size(drive.Free), text.Size(c.needed[drive.ID]))
	}
	return nil
}

// Walk visits a path on disk and all below it, folders first and in order of
// name, without following links. visit may return fs.SkipDir for a folder.
func Walk(top string, visit func(path string, state *State) error) error {
	return filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		state, err := Stat(path)
		if err != nil {
			return err
		}
		return visit(path, state)
	})
}

// Touches reports whether what is at path now is moved, removed or rewritten.
func (l *Layout) Touches(path string) bool {
	_, leaves := l.leaving[path]
	return leaves || l.rewritten[path] || anchor(l.leaving, path) != Parent(path)
}
