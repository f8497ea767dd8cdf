package journal

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tend/internal/base/volume"
	"tend/internal/files/change"
)

// accessList is the attribute in which Linux keeps a file's access list.
const accessList = "system.posix_acl_access"

func bytesWriter(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func (j *Journal) writeNew(path string, mode fs.FileMode, fill func(io.Writer) error) error {
	file, err := j.FS.Create(path, mode)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

// unsynced is true for each path with changes that are not synced yet, and
// false for the folders above those.
type unsynced map[string]bool

func (u unsynced) mark(paths ...string) {
	for _, path := range paths {
		for u[path] = true; ; u[path] = false {
			path = change.Parent(path)
			if _, known := u[path]; known {
				break
			}
		}
	}
}

// flush syncs all that changed since the last time, except what was removed since.
func (t *transaction) flush() error {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(t.dirty)), func(path string) bool {
		if !t.dirty[path] {
			return true
		}
		info, err := os.Lstat(path)
		return err != nil || !info.IsDir() && !info.Mode().IsRegular()
	})
	clear(t.dirty)
	if len(paths) == 0 {
		return nil
	}
	return t.FS.Sync(paths...)
}

func (t *transaction) rename(from, to string) error {
	// What is unsynced in a folder must be synced under the name that it has now.
	if _, affected := t.dirty[from]; affected {
		if err := t.flush(); err != nil {
			return err
		}
	}
	t.dirty.mark(change.Parent(from), change.Parent(to))
	return t.FS.Rename(from, to)
}

func (t *transaction) create(path string, state *change.State, fill func(io.Writer) error) error {
	mode := fs.FileMode(privateFile)
	if state.Fresh {
		mode = state.Mode
	}
	t.dirty.mark(path, change.Parent(path))
	return t.writeNew(path, mode, fill)
}

func (t *transaction) mkdir(path string, state *change.State) error {
	mode := fs.FileMode(privateFolder)
	if state.Fresh {
		mode = state.Mode
	}
	t.dirty.mark(change.Parent(path))
	return t.FS.Mkdir(path, mode)
}

func (t *transaction) symlink(path string, state *change.State) error {
	t.dirty.mark(change.Parent(path))
	return t.FS.Symlink(state.Target, path)
}

// remove deletes a path if it is there.
func (t *transaction) remove(path string) error {
	if !exists(path) {
		return nil
	}
	t.dirty.mark(change.Parent(path))
	return t.FS.Remove(path)
}

func (t *transaction) removeTree(path string) error {
	if err := t.openUp(path); err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		names, err := readNames(path)
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := t.removeTree(filepath.Join(path, name)); err != nil {
				return err
			}
		}
	}
	return t.remove(path)
}

// openUp lets the owner change what a read-only folder holds.
func (t *transaction) openUp(path string) error {
	if info, err := os.Lstat(path); err == nil && info.IsDir() && info.Mode()&privateFolder != privateFolder {
		return t.FS.Chmod(path, info.Mode()&change.ModeBits|privateFolder)
	}
	return nil
}

// dress gives path the state's mode and a file its time and, if whole, the
// owner, the attributes and any time. What the drive cannot store, or this user cannot give, is left out.
func (t *transaction) dress(path string, state *change.State, whole bool) error {
	now, err := change.Stat(path)
	if err != nil {
		return err
	}
	var errs []error
	if whole && state.Owner != nil && *state.Owner != *now.Owner && volume.CanGive(state.Owner) {
		errs = append(errs, t.FS.Chown(path, *state.Owner))
	}
	if whole {
		errs = append(errs, t.setAttributes(path, state)...)
	}
	if state.Kind != change.Link && (state.Mode != now.Mode || len(errs) > 0) {
		errs = append(errs, t.FS.Chmod(path, state.Mode))
	}
	if state.Modified != 0 && state.Modified != now.Modified && (whole || state.Kind == change.File) {
		errs = append(errs, t.FS.SetModified(path, state.Modified))
	}
	if len(errs) > 0 {
		t.dirty.mark(path)
	}
	return errors.Join(slices.DeleteFunc(errs, func(err error) bool {
		return errors.Is(err, errors.ErrUnsupported) || whole && errors.Is(err, fs.ErrPermission)
	})...)
}

// withMissing returns the attributes, and those of others whose names they lack.
func withMissing(attributes, others []volume.Attribute) []volume.Attribute {
	for _, other := range others {
		if !change.HasAttribute(attributes, other.Name) {
			attributes = append(slices.Clip(attributes), other)
		}
	}
	return attributes
}

func (t *transaction) setAttributes(path string, state *change.State) []error {
	var errs []error
	if !change.HasAttribute(state.Attributes, accessList) && state.Source == "" && change.HasAttribute(volume.Attributes(path), accessList) {
		errs = append(errs, t.FS.SetAttribute(path, volume.Attribute{Name: accessList})) // inherited from the folder
	}
	for _, attribute := range state.Attributes {
		errs = append(errs, t.FS.SetAttribute(path, attribute))
	}
	return errs
}

// alter takes an existing path from one state to the other. New content is
// ready in temp, or is written in place if there is none.
func (t *transaction) alter(path, temp string, from, to *change.State) error {
	switch {
	case to.Kind == change.Folder:
		t.dirty.mark(path)
		return t.FS.Chmod(path, to.Mode|privateFolder)
	case from.Hash == to.Hash:
		return t.dress(path, to, false)
	case temp != "":
		t.dirty.mark(change.Parent(path))
		return t.FS.Replace(temp, path)
	}
	data, err := t.read(to)
	if err != nil {
		return err
	}
	file, err := t.FS.Overwrite(path)
	if err != nil {
		return err
	}
	t.dirty.mark(path)
	err = bytesWriter(data)(file)
	if err == nil {
		err = file.Truncate(int64(len(data)))
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return t.dress(path, to, true)
}
