// Package walk visits a tree of files on several goroutines, in no particular
// order. It applies git's ignore rules, sees hidden files, leaves out every
// ".git" and follows no links. Entries are handed over as they are found, so a
// caller can show the first ones at once and stop at any time.
package walk

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"tend/internal/search/ignore"
)

// Kind is the type of an entry.
type Kind uint8

// The kinds of entry. A Special one is a FIFO, a socket or a device.
const (
	Regular Kind = iota
	Dir
	Link
	Special
)

// Entry is something that the walk found. Its path is built only on demand, as
// a search has no use for most paths, and they would be most of what it allocates.
type Entry struct {
	Name    string
	Kind    Kind
	Ignored bool
	folder  *folder
}

// Path is relative to the root, with "/".
func (e Entry) Path() string { return e.folder.prefix + e.Name }

// Folder is the absolute path of the entry's folder, with a final separator.
func (e Entry) Folder() string { return e.folder.abs }

// Named returns the entry of a regular file in a root that is not walked. It cannot be opened.
func Named(root, name string) Entry { return Entry{Name: name, folder: newRoot(root)} }

// Open opens a Regular entry for reading. It works only during the visit.
func (e Entry) Open() (File, error) { return e.folder.handle.open(e.Name) }

// Lstat is [os.Lstat] of the entry, or of a path below it. It works only during the visit.
func (e Entry) Lstat(below string) (fs.FileInfo, error) { return e.folder.handle.lstat(e.Name + below) }

// Visitor receives entries. For a Dir it may return fs.SkipDir. Any other
// error ends the walk; fs.SkipAll does so without making it fail.
type Visitor func(Entry) error

// Options adjust a walk.
type Options struct {
	// Project is the folder up to which the .gitignore files above the root
	// apply when no repository contains it.
	Project string
	// NoIgnore turns the ignore rules off.
	NoIgnore bool
	// VisitIgnored hands over ignored entries too, flagged. An ignored folder is still not entered.
	VisitIgnored bool
}

// Stats count what a walk passed over.
type Stats struct {
	Ignored    int      // files and folders, not counting what lies in those folders
	Unreadable []string // folders that could not be listed, as Entry.Path names them
}

// Workers is the number of goroutines that a walk uses. More gain little, and each has buffers.
func Workers() int { return min(runtime.GOMAXPROCS(0), 8) }

// Walk visits everything below the folder at the absolute path root. It calls
// newVisitor once for each goroutine, before any starts, so that a visitor can
// keep state without a lock. A folder is visited before what lies in it.
func Walk(ctx context.Context, root string, opts Options, newVisitor func() Visitor) (Stats, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := &walker{root: root, opts: opts, queue: newQueue()}
	top := newRoot(root)
	if !opts.NoIgnore {
		top.rules = ignore.Above(root, opts.Project)
	}
	w.queue.push(task{folder: top})
	workers := make([]worker, Workers())
	for i := range workers {
		workers[i] = worker{walker: w, visit: newVisitor()}
	}
	var group sync.WaitGroup
	for i := range workers {
		group.Go(func() { workers[i].run(ctx, stop) })
	}
	group.Wait()
	var stats Stats
	for _, w := range workers {
		stats.Ignored += w.stats.Ignored
		stats.Unreadable = append(stats.Unreadable, w.stats.Unreadable...)
	}
	if err := context.Cause(ctx); !errors.Is(err, fs.SkipAll) {
		return stats, err
	}
	return stats, nil
}

type walker struct {
	root  string
	opts  Options
	queue *queue
}

type folder struct {
	prefix string        // the path from the root: empty, or ending in "/"
	abs    string        // ends in a separator
	rules  *ignore.Rules // nil without ignore rules
	handle handle
	users  atomic.Int32 // tasks that need the handle
}

const separator = string(filepath.Separator)

func newRoot(root string) *folder {
	return &folder{abs: strings.TrimSuffix(root, separator) + separator}
}

// task is a folder to list or, with entries, part of a listing to visit.
type task struct {
	folder  *folder
	entries []dirent
}

type dirent struct {
	name string
	kind Kind
}

type worker struct {
	*walker
	visit  Visitor
	lister lister
	stats  Stats
}

// run drains the queue even after a stop, so that every handle is closed.
func (w *worker) run(ctx context.Context, stop context.CancelCauseFunc) {
	for t, ok := w.queue.pop(); ok; t, ok = w.queue.pop() {
		if err := w.do(ctx, t); err != nil {
			stop(err)
		}
		w.queue.done()
	}
}

func (w *worker) do(ctx context.Context, t task) (err error) {
	f, entries := t.folder, t.entries
	if entries == nil {
		if err := ctx.Err(); err != nil {
			return err
		}
		entries, err = w.list(f)
		if err != nil {
			return w.unreadable(f, err)
		}
	}
	defer func() {
		if f.users.Add(-1) == 0 {
			f.handle.close()
		}
	}()
	for i := 0; i < len(entries) && err == nil; i++ {
		if rest := len(entries) - i; rest > 1 && w.queue.starving() {
			keep := i + rest/2
			f.users.Add(1)
			w.queue.push(task{f, entries[keep:]})
			entries = entries[:keep]
		}
		err = ctx.Err()
		if err == nil {
			err = w.offer(f, entries[i])
		}
	}
	return err
}

// unreadable fails the walk only for the root. A folder that vanished is no loss.
func (w *worker) unreadable(f *folder, err error) error {
	if f.prefix == "" {
		return &fs.PathError{Op: "list", Path: w.root, Err: err}
	}
	if !errors.Is(err, fs.ErrNotExist) {
		w.stats.Unreadable = append(w.stats.Unreadable, f.prefix[:len(f.prefix)-1])
	}
	return nil
}

// list opens and reads a folder, and takes in its ignore rules.
func (w *worker) list(f *folder) (entries []dirent, err error) {
	dir := w.root
	if f.prefix != "" {
		dir = strings.TrimSuffix(f.abs, separator) // or a link there would be followed
	}
	f.handle, entries, err = w.lister.list(dir, f.prefix == "")
	if err != nil {
		return nil, err
	}
	f.users.Store(1)
	isRepository, hasRules := false, false
	for _, e := range entries {
		isRepository = isRepository || e.name == ".git"
		hasRules = hasRules || e.name == ignore.FileName
	}
	if f.rules != nil && isRepository && f.prefix != "" {
		f.rules = ignore.Repository(dir, f.prefix)
	}
	if f.rules != nil && hasRules {
		f.rules = f.rules.Enter(dir, f.prefix)
	}
	return entries, nil
}

func (w *worker) offer(f *folder, d dirent) error {
	entry := Entry{Name: d.name, Kind: d.kind, folder: f}
	if entry.Name == ".git" {
		return nil
	}
	entry.Ignored = f.rules != nil && f.rules.Ignores(f.prefix, d.name, d.kind == Dir)
	if entry.Ignored {
		w.stats.Ignored++
		if !w.opts.VisitIgnored {
			return nil
		}
	}
	err := w.visit(entry)
	if err == nil && d.kind == Dir && !entry.Ignored {
		w.queue.push(task{folder: &folder{prefix: f.prefix + d.name + "/", abs: f.abs + d.name + separator, rules: f.rules}})
	}
	if errors.Is(err, fs.SkipDir) {
		return nil
	}
	return err
}

func kindOf(mode fs.FileMode) Kind {
	switch {
	case mode.IsRegular():
		return Regular
	case mode&fs.ModeSymlink != 0:
		return Link
	case mode.IsDir():
		return Dir
	default:
		return Special
	}
}
