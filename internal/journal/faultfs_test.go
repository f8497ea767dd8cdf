//go:build linux || windows

package journal_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"tend/internal/base/volume"
	"tend/internal/journal"
)

// faultFS is the real disk, except that one operation fails, or that the power
// goes there. It does no real syncs: it notes what each would have made durable.
type faultFS struct {
	journal.Disk
	t *testing.T
	// mu lets one operation through at a time, as a snapshot saves files in parallel.
	mu sync.Mutex
	// failAt counts operations from 1. With dies, all later ones fail too.
	failAt, count int
	dies          bool
	// durable is what the disk is known to hold of each inode.
	durable map[inodeID]*inode
}

type inodeID struct{ device, number uint64 }

type inode struct {
	mode     fs.FileMode
	modified time.Time
	content  []byte
	target   string
	entries  map[string]inodeID
}

func (f *faultFS) struck() bool { return f.failAt > 0 && f.count >= f.failAt }

func (f *faultFS) do(path string, operation func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.count++; f.count == f.failAt || f.dies && f.struck() {
		return &fs.PathError{Op: "injected", Path: path, Err: syscall.EIO}
	}
	return operation()
}

type faultFile struct {
	journal.File
	fs   *faultFS
	path string
}

// Write lets half of the bytes through before it fails.
func (w faultFile) Write(p []byte) (n int, err error) {
	w.fs.mu.Lock()
	if w.fs.count+1 == w.fs.failAt {
		_, _ = w.File.Write(p[:len(p)/2])
	}
	w.fs.mu.Unlock()
	err = w.fs.do(w.path, func() error { n, err = w.File.Write(p); return err })
	return n, err
}

func (w faultFile) Truncate(size int64) error {
	return w.fs.do(w.path, func() error { return w.File.Truncate(size) })
}

func (w faultFile) Close() error {
	err := w.File.Close()
	return w.fs.do(w.path, func() error { return err })
}

func (f *faultFS) open(path string, open func() (journal.File, error)) (file journal.File, err error) {
	err = f.do(path, func() error { file, err = open(); return err })
	return faultFile{file, f, path}, err
}

func (f *faultFS) Create(path string, mode fs.FileMode) (journal.File, error) {
	return f.open(path, func() (journal.File, error) { return f.Disk.Create(path, mode) })
}

func (f *faultFS) Overwrite(path string) (journal.File, error) {
	return f.open(path, func() (journal.File, error) { return f.Disk.Overwrite(path) })
}

func (f *faultFS) Mkdir(path string, mode fs.FileMode) error {
	return f.do(path, func() error { return f.Disk.Mkdir(path, mode) })
}

func (f *faultFS) Symlink(target, path string) error {
	return f.do(path, func() error { return f.Disk.Symlink(target, path) })
}

func (f *faultFS) Link(existing, path string) error {
	return f.do(path, func() error { return f.Disk.Link(existing, path) })
}

func (f *faultFS) Rename(from, to string) error {
	return f.do(to, func() error { return f.Disk.Rename(from, to) })
}

func (f *faultFS) Replace(from, to string) error {
	return f.do(to, func() error { return f.Disk.Replace(from, to) })
}

func (f *faultFS) Remove(path string) error {
	return f.do(path, func() error { return f.Disk.Remove(path) })
}

func (f *faultFS) Chmod(path string, mode fs.FileMode) error {
	return f.do(path, func() error { return f.Disk.Chmod(path, mode) })
}

func (f *faultFS) Chown(path string, owner volume.Owner) error {
	return f.do(path, func() error { return f.Disk.Chown(path, owner) })
}

func (f *faultFS) SetModified(path string, unixNano int64) error {
	return f.do(path, func() error { return f.Disk.SetModified(path, unixNano) })
}

func (f *faultFS) SetAttribute(path string, attribute volume.Attribute) error {
	return f.do(path, func() error { return f.Disk.SetAttribute(path, attribute) })
}

func (f *faultFS) Sync(paths ...string) error {
	return f.do(paths[0], func() error {
		for _, path := range paths {
			if f.durable != nil {
				f.persist(path)
			}
		}
		return nil
	})
}

// identify returns a path's inode, which is empty on the disk until it is synced.
func (f *faultFS) identify(path string) (inodeID, fs.FileInfo) {
	info, err := os.Lstat(path)
	check(f.t, err)
	id := inodeOf(f.t, path, info)
	if f.durable[id] == nil {
		holdInode(f.t, path)
		target, _ := os.Readlink(path)
		f.durable[id] = &inode{mode: info.Mode().Type() | 0o700, modified: time.Now(), target: target}
	}
	return id, info
}

func (f *faultFS) persist(path string) {
	id, info := f.identify(path)
	node := f.durable[id]
	node.mode, node.modified = info.Mode(), info.ModTime()
	if info.Mode().IsRegular() {
		node.content, _ = os.ReadFile(path)
	} else if entries, err := os.ReadDir(path); err == nil && info.IsDir() {
		node.entries = map[string]inodeID{}
		for _, entry := range entries {
			node.entries[entry.Name()], _ = f.identify(filepath.Join(path, entry.Name()))
		}
	}
}

// persistAll treats as synced all below the tops for which lucky is true.
func (f *faultFS) persistAll(tops []string, lucky luck) {
	if f.durable == nil {
		f.durable = map[inodeID]*inode{}
	}
	for _, top := range tops {
		check(f.t, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && lucky(path, entry.IsDir()) {
				f.persist(path)
			}
			return err
		}))
	}
}

// luck says which unsynced changes reach the disk all the same.
type luck func(path string, isFolder bool) bool

func everything(string, bool) bool { return true }

var lucks = map[string]luck{
	"killed":       everything,
	"nothing kept": func(string, bool) bool { return false },
	"names kept":   func(_ string, isFolder bool) bool { return isFolder },
	"store kept":   func(path string, _ bool) bool { return strings.Contains(filepath.ToSlash(path), "/store") },
	"project kept": func(path string, _ bool) bool { return !strings.Contains(filepath.ToSlash(path), "/store") },
}

// cutPower rebuilds the tops from what was durable.
func (f *faultFS) cutPower(tops []string, lucky luck) {
	f.persistAll(tops, lucky)
	built := map[inodeID]string{}
	var build func(id inodeID, path string)
	build = func(id inodeID, path string) {
		node := f.durable[id]
		switch {
		case node.mode.IsDir():
			check(f.t, os.Mkdir(path, 0o700))
			for name, child := range node.entries {
				build(child, filepath.Join(path, name))
			}
		case node.target != "":
			check(f.t, os.Symlink(node.target, path))
			return
		case built[id] != "":
			check(f.t, os.Link(built[id], path))
		default:
			built[id] = path
			check(f.t, os.WriteFile(path, node.content, 0o600))
		}
		check(f.t, os.Chmod(path, node.mode))
		check(f.t, os.Chtimes(path, node.modified, node.modified))
	}
	for _, top := range tops {
		id, _ := f.identify(top)
		check(f.t, os.RemoveAll(top))
		build(id, top)
	}
}
