package journal

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"time"

	"tend/internal/base/volume"
	"tend/internal/files/change"
)

// snapshot maps absolute paths to what was there at one moment. A command's
// items come from comparing two.
type snapshot map[string]*observation

// observation is what was seen at one path.
type observation struct {
	stamp
	device uint64
	target string
	links  int
	// hash names the blob that holds a file's content. It is empty if there is none.
	hash string
	// held names the file in the store that has the content instead: the file
	// itself under another name or, if copied is set, a copy.
	held   string
	copied bool
	// intact is set where the content, though held, is still that of the file.
	intact bool
	// lost is set where a person let a watched command destroy it unsaved.
	lost bool
	// altered is set once a watched command may have changed its mode, time or owner.
	altered bool
	// attributes are read along with the content.
	attributes []volume.Attribute
	// closed marks a folder that was not entered.
	closed bool
	// statOnly marks a file in an ignored folder, whose content a scan does not save.
	statOnly bool
	// ignored marks what an ignore rule names itself, and not by a folder above it.
	ignored bool
	// recent marks a stamp so new that a later write could leave it the same.
	recent bool
}

// stamp is equal for two observations of a file that nothing touched between them.
type stamp struct {
	mode              fs.FileMode
	size              int64
	modified, changed int64
	number            uint64
	owner             volume.Owner
}

// fileID is the same for all names of one file.
type fileID struct{ device, number uint64 }

func (o *observation) id() fileID { return fileID{o.device, o.number} }

// observe looks at one path. It returns nil for what is gone or special.
func observe(path string, began time.Time) *observation {
	info, _ := os.Lstat(path)
	return observationOf(info, path, began)
}

func observationOf(info fs.FileInfo, path string, began time.Time) *observation {
	if info == nil || info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
		return nil
	}
	seen := &observation{stamp: stamp{mode: info.Mode(), size: info.Size(), modified: info.ModTime().UnixNano()}, device: volume.Device(info)}
	seen.number, seen.changed = volume.Identity(info)
	if owner := volume.OwnerOf(info); owner != nil {
		seen.owner = *owner
	}
	switch {
	case seen.mode.IsDir():
		seen.attributes = volume.Attributes(path)
	case !seen.mode.IsRegular():
		seen.target, _ = os.Readlink(path)
	case seen.number != 0: // without numbers, counting would open the file
		seen.links = volume.Links(path, info)
	}
	seen.recent = seen.changed > earliestReading(began, seen.modified)
	return seen
}

// earliestReading returns the earliest time that a drive may record for the
// moment. Its times, of which sample is one, tick with the kernel's coarse
// clock or with FAT's two seconds.
func earliestReading(moment time.Time, sample int64) int64 {
	tick := 20 * time.Millisecond
	if sample%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second
	}
	return moment.Add(-tick).UnixNano()
}

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// unsaved reports whether the store lacks the content of a file or folder.
func (o *observation) unsaved() bool {
	return o.closed || o.mode.IsRegular() && o.hash == "" && o.held == ""
}

// removedState is the state that brings the file back.
func (o *observation) removedState() *change.State {
	state := o.state()
	if o.hash == "" {
		state.Held = o.held
	}
	return state
}

func (o *observation) state() *change.State {
	state := &change.State{Kind: change.File, Mode: o.mode & change.ModeBits, Modified: o.modified, Target: o.target, Attributes: o.attributes}
	if runtime.GOOS != "windows" {
		state.Owner = new(o.owner)
	}
	switch {
	case o.mode.IsDir():
		state.Kind = change.Folder
	case o.mode&fs.ModeSymlink != 0:
		state.Kind = change.Link
	default:
		state.Size, state.Hash = o.size, o.hash
	}
	return state
}

// closedAbove reports whether the snapshot could not have seen the path.
func (s snapshot) closedAbove(path string) bool {
	for ; path != change.Parent(path); path = change.Parent(path) {
		if folder := s[change.Parent(path)]; folder != nil {
			return folder.closed
		}
	}
	return false
}
