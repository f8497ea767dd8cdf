package change

import (
	"io/fs"
	"os"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
)

// departure checks that this user may take away what leaves, with all that has
// to be deleted in it. A tree is deleted after the commit, too late to refuse.
func (c feasibility) departure(item Item) error {
	switch {
	case !item.Leaves() || os.Geteuid() <= 0: // root may do all this, and Windows has other rules
		return nil
	case c.Crosses(item):
		return Walk(item.From, func(path string, state *State) error {
			if state.Kind == File && !volume.Readable(path) {
				return fault.New(fault.Failed, "%s cannot be read, so it cannot go to another drive. Check its owner and mode.", c.name(path))
			}
			return c.mayTake(path, state)
		})
	case item.Moved && item.Before.Kind == Folder && Parent(item.From) != Parent(item.To) && !c.Writable(item.From):
		return fault.New(fault.Failed, "the folder %s is read-only to you, so it cannot go into another folder. Copy it, or check its owner and mode.", c.name(item.From))
	}
	return c.mayTake(item.From, item.Before)
}

// mayTake allows for the journal opening up the user's own read-only folders.
func (c feasibility) mayTake(path string, state *State) error {
	above := Parent(path)
	if c.folders[above] == nil {
		folder, err := Stat(above)
		if err != nil {
			return err
		}
		if !isOwn(folder) && !volume.Writable(above) {
			return fault.New(fault.Failed, "the folder %s belongs to another user, and there is no permission to take anything out of it. Leave it out, or ask its owner.", c.name(above))
		}
		c.folders[above] = folder
	}
	if folder := c.folders[above]; folder.Mode&fs.ModeSticky != 0 && !isOwn(folder) && !isOwn(state) {
		return fault.New(fault.Failed, "%s belongs to another user, and in that folder only its owner may move or delete it. Copy it, or leave it out.", c.name(path))
	}
	return nil
}

func isOwn(state *State) bool { return state.Owner == nil || state.Owner.User == os.Geteuid() }
