package journal

import (
	"io/fs"
	"slices"

	"tend/internal/files/change"
)

// checkReversal returns why the items that take something back would fail.
// A read-only folder of the user's own is no reason, as a command may have made it so.
func (j *Journal) checkReversal(items []change.Item) error {
	layout := change.NewLayout(items)
	layout.Unlock()
	return layout.Check(j.Name)
}

// unlock makes the read-only folders writable. The intent has their modes.
func (t *transaction) unlock() error {
	for _, folder := range t.Locked {
		t.dirty.mark(folder.From)
		if err := t.openUp(folder.From); err != nil {
			return err
		}
	}
	return t.flush()
}

// lockedPaths are the folders whose modes no step sets, as that waits until the temporary files are gone.
func (e *Entry) lockedPaths() pathSet {
	paths := pathSet{}
	for _, folder := range e.Locked {
		paths[folder.From] = true
	}
	return paths
}

func (t *transaction) lockAsAfter() error {
	return t.lock(func(folder change.LockedFolder) (string, fs.FileMode) { return folder.To, folder.After })
}

func (t *transaction) lockAsBefore() error {
	return t.lock(func(folder change.LockedFolder) (string, fs.FileMode) { return folder.From, folder.Before })
}

// lock gives each unlocked folder its mode, unless somebody has given it another since.
func (t *transaction) lock(goal func(change.LockedFolder) (path string, mode fs.FileMode)) error {
	// What was removed from a folder must not come back once it is read-only.
	if err := t.flush(); err != nil {
		return err
	}
	for _, folder := range slices.Backward(t.Locked) {
		path, mode := goal(folder)
		now, err := change.Stat(path)
		if err != nil || now.Kind != change.Folder || now.Mode != folder.Before|privateFolder && now.Mode != folder.After|privateFolder {
			continue
		}
		t.dirty.mark(path)
		if err := t.FS.Chmod(path, mode); err != nil {
			return err
		}
	}
	return nil
}
