package change

import (
	"io/fs"
	"maps"
	"os"
	"slices"

	"tend/internal/base/volume"
)

// LockedFolder is a folder of this user's that is read-only before or after the items, which change what it holds.
type LockedFolder struct {
	// To is empty if the folder is removed.
	From   string      `json:"from"`
	To     string      `json:"to,omitempty"`
	Before fs.FileMode `json:"before"`
	After  fs.FileMode `json:"after"`
}

// Unlock returns the folders that must be made writable while the items happen,
// the outermost first. From then on the layout takes them for writable.
func (l *Layout) Unlock() []LockedFolder {
	if os.Geteuid() <= 0 { // no mode stops root, and Windows has other rules
		return nil
	}
	modes := map[string]fs.FileMode{}
	for _, item := range l.items {
		if item.Altered() {
			modes[item.From] = item.After.Mode
		}
	}
	l.unlocked = map[string]bool{}
	var locked []LockedFolder
	for _, folder := range l.changedFolders() {
		now, err := Stat(folder)
		if err != nil || now.Kind != Folder || !volume.CanGive(now.Owner) {
			continue // Check says what is wrong with it
		}
		after, altered := modes[folder]
		if !altered {
			after = now.Mode
		}
		const ownerMayChange = 0o300
		if now.Mode&after&ownerMayChange != ownerMayChange {
			l.unlocked[folder] = true
			locked = append(locked, LockedFolder{From: folder, To: l.Follow(folder), Before: now.Mode, After: after})
		}
	}
	return locked
}

// Writable reports whether the items can change what a folder holds.
func (l *Layout) Writable(folder string) bool { return l.unlocked[folder] || volume.Writable(folder) }

// changedFolders returns, by their present paths, the folders that the items need to write to.
func (l *Layout) changedFolders() []string {
	folders := map[string]bool{}
	for _, item := range l.items {
		if item.Leaves() || item.Rewritten() {
			folders[Parent(item.From)] = true
		}
		if item.Leaves() {
			folders[l.Source(item)] = true
		}
		if item.Leaves() && item.Before.Kind == Folder {
			folders[item.From] = true // a move rewrites its ".."
		}
		if !item.Arrives() {
			continue
		}
		folders[l.Destination(item)] = true
		if parent, arrives := l.Arriving(Parent(item.To)); !arrives || parent.Moved {
			folders[l.trace(Parent(item.To))] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}
