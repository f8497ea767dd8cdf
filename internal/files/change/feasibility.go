package change

import (
	"path/filepath"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/base/volume"
)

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
		if !c.writable[folder] && !c.Writable(folder) {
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
