package journal

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/process/watch"
)

// touched is the first snapshot of a watched command, taken path by path just
// before each is changed. A call may still fail after it was seen, so this keeps
// no account of what calls did: only what was there first, and its content.
type touched struct {
	*Journal
	coverage  coverage
	holder    *holder
	log       *commandLog
	turnBegan time.Time
	// acceptsLoss is set once a person has let the command go on without undo.
	acceptsLoss bool

	// first is nil for a name that was free.
	first map[string]*observation
	// files finds the paths in first at which a file was, wherever it is by now.
	files map[fileID][]string
	// above are the folders with something touched below them.
	above pathSet
	// moves has, under both names, the folders that were renamed with nothing in them looked at.
	moves map[string]folderMove
	// written are the files that may still be open for writing.
	written pathSet
	// writtenNames are the base names of what it may have created.
	writtenNames map[string]bool
	// taken are the older files that it removed from the temporary folder or a skipped path, or moved from there.
	taken map[fileID]string
	// unlogged are the paths of the present call that are not in the log yet.
	unlogged []string
	// escaped is set once a held file has a name where undo does not look.
	escaped bool
}

type folderMove struct{ from, to string }

func (t *touched) reset() {
	t.first = map[string]*observation{}
	t.files = map[fileID][]string{}
	t.above = pathSet{}
	t.moves = map[string]folderMove{}
	t.written = pathSet{}
	t.writtenNames = map[string]bool{}
	t.taken = map[fileID]string{}
	t.unlogged = nil
	t.escaped = false
}

// unsavable is something that a command is about to destroy, and the store cannot keep.
type unsavable struct{ what string }

func (u unsavable) Error() string { return u.what }

// before saves what a call may change. It can be repeated.
func (t *touched) before(c watch.Change) error {
	defer t.logPending()
	t.lookIntoMoves(c.Path)
	t.lookIntoMoves(c.To)
	switch c.Kind {
	case watch.Create:
		t.touch(c.Path)
	case watch.Alter:
		t.beforeAlter(c.Path)
	case watch.Write:
		return t.beforeWrite(c.Path)
	case watch.Remove:
		if t.mayHaveBeenCopied(c.Path) {
			t.noteTaken(c.Path)
		}
		return t.beforeRemove(c.Path)
	case watch.Link:
		t.touch(c.Path)
		t.touch(c.To)
		t.escaped = t.escaped || t.coverage.covers(c.Path) && !t.coverage.covers(c.To)
	case watch.Rename:
		if t.coverage.covers(c.To) {
			t.noteTaken(c.Path)
		}
		if err := t.beforeRemove(c.To); err != nil {
			return err
		}
		return t.beforeMove(c.Path, c.To, true)
	case watch.Exchange:
		if err := t.beforeMove(c.Path, c.To, false); err != nil {
			return err
		}
		return t.beforeMove(c.To, c.Path, false)
	}
	return nil
}

// touch notes what is at a path, if it is the first time. It returns what is there now.
func (t *touched) touch(path string) *observation {
	if !t.coverage.covers(path) {
		return nil
	}
	now := observe(path, time.Now())
	t.remember(path, now)
	return now
}

func (t *touched) remember(path string, seen *observation) {
	if _, known := t.first[path]; known {
		return
	}
	if seen != nil && seen.mode.IsRegular() {
		seen = t.asAtFirst(seen)
		t.files[seen.id()] = append(t.files[seen.id()], path)
	}
	t.first[path] = seen
	if seen == nil {
		t.writtenNames[filepath.Base(path)] = true
	}
	for folder := change.Parent(path); !t.above[folder]; folder = change.Parent(folder) {
		t.above[folder] = true
	}
	t.unlogged = append(t.unlogged, path)
}

// logPending logs the paths whose content is not at stake, so a failure does not hold the command.
func (t *touched) logPending() {
	for _, path := range t.unlogged {
		_ = t.log.write(t.Journal, path, t.first[path])
	}
	t.unlogged = t.unlogged[:0]
}

// asAtFirst returns a file as it was before the command changed it under another of its names.
func (t *touched) asAtFirst(now *observation) *observation {
	names := t.files[now.id()]
	if len(names) == 0 {
		return now
	}
	earlier := *t.first[names[0]]
	earlier.held = ""
	if earlier.copied {
		name, _, err := t.holder.link(t.holder.path(t.first[names[0]].held), earlier.size)
		earlier.held = name
		earlier.copied = err == nil
		earlier.lost = err != nil
	}
	return &earlier
}

// mayHaveBeenCopied tells a person's file from what programs clear away. In a
// skipped path, it is no build output. In the temporary folder, it lies at the
// top, or the command has written one of its name.
func (t *touched) mayHaveBeenCopied(path string) bool {
	if top := t.coverage.skippedTop(path); top != "" {
		return !isGenerated(top, path)
	}
	return slices.Contains(t.coverage.Temporary, change.Parent(path)) || t.writtenNames[filepath.Base(path)]
}

// noteTaken notes a file that is not saved, and of which the command may have made the only copy.
func (t *touched) noteTaken(path string) {
	temporary := !t.coverage.covers(path) && workspace.WithinAny(t.coverage.Temporary, path)
	if !temporary && !t.coverage.skips(path) || !predates(path, t.turnBegan) {
		return
	}
	if seen := observe(path, time.Now()); seen != nil && seen.mode.IsRegular() && seen.size > 0 && seen.links == 1 {
		t.taken[seen.id()] = path
	}
}

// current returns the file at a path, if it may be one from before the command.
func (t *touched) current(path string) *observation {
	now := t.touch(path)
	if now == nil && t.escaped {
		now = observe(path, time.Now())
	}
	if now == nil || !now.mode.IsRegular() {
		return nil
	}
	return now
}

func (t *touched) beforeAlter(path string) {
	now := t.current(path)
	if now == nil {
		return
	}
	for _, name := range t.files[now.id()] {
		if was := t.first[name]; !was.altered {
			was.altered = true
			if !was.copied {
				was.attributes = volume.Attributes(path)
			}
		}
	}
}

// beforeWrite copies a file. A link would not do, as it shares what is written.
func (t *touched) beforeWrite(path string) error {
	now := t.current(path)
	if t.coverage.covers(path) {
		t.written[path] = true
	}
	if now == nil {
		return nil
	}
	source := path
	for _, name := range t.files[now.id()] {
		was := t.first[name]
		if was.copied || was.lost || !volume.Writable(path) {
			continue
		}
		var held string
		var err error
		if source == path {
			held, err = t.holder.copy(path, now.size)
		} else {
			held, _, err = t.holder.link(source, now.size)
		}
		if err := t.saved(name, path, "overwrite", held, true, err); err != nil {
			return err
		}
		if held != "" {
			source = t.holder.path(held)
		}
	}
	return nil
}

func (t *touched) beforeRemove(path string) error {
	now := t.current(path)
	if now == nil {
		return nil
	}
	for _, name := range t.files[now.id()] {
		if was := t.first[name]; was.held != "" || was.lost {
			continue
		}
		held, copied, err := t.holder.link(path, now.size)
		if err != nil && !volume.Writable(change.Parent(path)) {
			return nil // the call fails anyway
		}
		if err := t.saved(name, path, "delete", held, copied, err); err != nil {
			return err
		}
	}
	return nil
}

// saved takes the outcome of holding the file that was first at name, and is at path now.
func (t *touched) saved(name, path, verb, held string, copied bool, err error) error {
	was := t.first[name]
	now := *was
	now.held = held
	now.copied = copied && err == nil
	now.lost = err != nil
	if now.copied && !now.altered {
		now.attributes = volume.Attributes(path)
	}
	if (err == nil || t.acceptsLoss) && t.log.write(t.Journal, name, &now) != nil && err == nil {
		err = errDiskFull
	}
	if err != nil && !t.acceptsLoss {
		t.holder.release(held)
		return unsavable{fmt.Sprintf("it is about to %s %s (%s), and %v", verb, t.Name(path), text.Size(was.size), err)}
	}
	t.holder.release(was.held)
	*was = now
	if last := len(t.unlogged) - 1; last >= 0 && t.unlogged[last] == name {
		t.unlogged = t.unlogged[:last]
	}
	return nil
}

// beforeMove needs no content, unless the file goes where undo does not look.
// whole allows for a folder to be noted without what it holds.
func (t *touched) beforeMove(from, to string, whole bool) error {
	escapes := t.coverage.covers(from) && !t.coverage.covers(to)
	if !escapes && !t.coverage.covers(to) {
		return nil
	}
	t.escaped = t.escaped || escapes
	_, seenBefore := t.first[from]
	folder := t.touch(from)
	if whole && !escapes && !seenBefore && folder != nil && folder.mode.IsDir() && !t.above[from] && !t.above[to] && t.first[to] == nil && isGone(to) {
		folder.closed = true
		t.moves[from] = folderMove{from, to}
		t.moves[to] = folderMove{from, to}
		return nil
	}
	return filepath.WalkDir(from, func(path string, _ fs.DirEntry, _ error) error {
		t.lookIntoMoves(path)
		destination := to + path[len(from):]
		t.touch(destination)
		if t.written[path] {
			t.written[destination] = true
		}
		if escapes {
			return t.beforeRemove(path)
		}
		t.touch(path)
		return nil
	})
}

// lookIntoMoves notes all that a renamed folder holds, once a call touches it again.
func (t *touched) lookIntoMoves(path string) {
	for ; len(t.moves) > 0 && path != "" && path != change.Parent(path); path = change.Parent(path) {
		move, ok := t.moves[path]
		if !ok {
			continue
		}
		delete(t.moves, move.from)
		delete(t.moves, move.to)
		folder := t.first[move.from]
		folder.closed = false
		t.unlogged = append(t.unlogged, move.from)
		now := observe(move.to, time.Now())
		if now == nil || now.id() != folder.id() {
			continue // the rename failed
		}
		_ = filepath.WalkDir(move.to, func(inside string, _ fs.DirEntry, _ error) error {
			t.remember(move.from+inside[len(move.to):], observe(inside, time.Now()))
			t.remember(inside, nil)
			return nil
		})
	}
}

// snapshots returns the touched paths as they were first, and as they are now.
func (t *touched) snapshots() (before, after snapshot) {
	before = make(snapshot, len(t.first))
	after = snapshot{}
	closed := map[fileID]bool{}
	folders := resolvedFolders{}
	for path, was := range t.first {
		if was != nil {
			before[path] = was
			if was.closed {
				closed[was.id()] = true
			}
		}
		if folders.has(change.Parent(path)) {
			if now := observe(path, time.Now()); now != nil {
				after[path] = now
			}
		}
	}
	for _, now := range after {
		now.closed = now.mode.IsDir() && closed[now.id()]
	}
	return before, after
}

// resolvedFolders remembers which folders are there, and not behind a link that has taken a folder's place.
type resolvedFolders map[string]bool

func (r resolvedFolders) has(folder string) bool {
	has, known := r[folder]
	if !known {
		has = folder == change.Parent(folder) || r.has(change.Parent(folder)) && volume.IsFolder(folder)
		r[folder] = has
	}
	return has
}
