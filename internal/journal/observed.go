package journal

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/process/watch"
)

// Observed is what a command changed.
type Observed struct {
	// Items are the changes to list. Summary stands for the others.
	Items   []change.Item
	Summary []string
	// Uncovered describes the changes that undo cannot take back.
	Uncovered []string
	Warnings  []string
}

// extent is how much of a command's changes is recorded.
type extent int

const (
	// closedFiles leaves for later the files that are still being written, such as a job's log.
	closedFiles extent = iota
	everything
	// ending is everything, of a command that does no more.
	ending
)

// largeChange is the number of paths from which recording trades some time for memory.
const largeChange = 20_000

// record makes an entry of the changes since the last one. The watch's lock is held.
func (w *Watch) record(ctx context.Context, how extent) (Observed, error) {
	j := w.j
	if w.touched != nil && len(w.touched.first) > largeChange {
		// Several forms of each path are alive in turn, and the heap would double for each.
		defer debug.SetGCPercent(debug.SetGCPercent(25))
	}
	if w.touched != nil {
		w.touched.followRoot(w.root)
	}
	var open, deferred []string
	if w.touched != nil && how != ending {
		// A call that was just let go may not have happened yet.
		const settling = 30 * time.Millisecond
		time.Sleep(time.Until(w.lastCall.Add(settling)))
		open = volume.OpenAmong(w.touched.written)
	}
	if how == closedFiles {
		deferred = w.touched.inPlace(open)
		if len(deferred) == len(w.touched.first) && w.scanned == nil {
			return Observed{}, nil
		}
	}
	r := recording{Journal: j, Author: w.request.Author, holder: w.holder, inCall: w.inCall, command: &Command{Script: w.request.Script, Head: new(w.head)}}
	var kept map[string]*observation
	if w.scanned != nil {
		r.scan = j.newComparison(w.began, r.command)
		w.scanned.comparison(ctx, r.scan, w.touched)
		r.stored = w.scanned.stored
	}
	if w.touched != nil {
		kept = w.touched.setAside(deferred)
		r.calls = w.touched.comparison(w.began, r.command)
		w.touched.reset()
	}
	var seen Observed
	err := j.locked(ctx, func() (err error) {
		seen, err = r.write(ctx)
		// From here on, the entry names what it needs.
		if how == ending && err == nil {
			w.end()
		}
		if r.stored > 0 {
			j.pruneIfDue(r.stored)
		}
		return err
	})
	if err != nil && w.touched != nil && w.log != nil && !w.touched.acceptsLoss {
		err = fmt.Errorf("%w. What it destroyed is kept, and tend records it as soon as it can", err)
		w.leaveToRecovery(how)
		kept = nil
	} else if err != nil {
		j.markUnrecorded(unrecorded{Author: r.Author, script: w.request.Script, destructive: w.scanned != nil || w.touched.acceptsLoss})
	}
	for i, stamp := range triggerStamps(j.root) {
		if stamp != w.triggers[i] {
			seen.Warnings = append(seen.Warnings, "the command changed "+triggers[i]+", which can make programs run later")
		}
	}
	if how != ending {
		w.scanned = nil
		w.begin()
		w.touched.carryOver(kept, open)
	}
	return seen, err
}

// leaveToRecovery keeps the log and the held files of changes that got no entry. A job goes on with new ones.
func (w *Watch) leaveToRecovery(how extent) {
	w.log.abandon()
	w.log = nil
	id := NewID()
	w.holder = w.j.newHolder(id)
	if how != ending {
		// Without a log, each loss is asked about.
		_ = w.j.locked(context.Background(), func() (err error) {
			w.log, err = w.j.openCommandLog(id, w.header(true))
			return err
		})
	}
	w.touched.holder = w.holder
	w.touched.log = w.log
}

// followRoot renames the touched paths if somebody else has moved the project's
// folder, which is open as root. They would all look deleted.
func (t *touched) followRoot(root *os.File) {
	now, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(int(root.Fd())))
	if err != nil || now == t.root || exists(t.root) || !exists(now) {
		return
	}
	if was, known := t.first[now]; known && was == nil {
		return // the command moved it
	}
	for _, path := range slices.Collect(maps.Keys(t.first)) {
		if workspace.Within(t.root, path) {
			t.first[now+path[len(t.root):]] = t.first[path]
			delete(t.first, path)
		}
	}
}

// inPlace returns those of the paths that hold the file which they held at first, or a new one.
func (t *touched) inPlace(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		was, known := t.first[path]
		now := observe(path, time.Now())
		if !known || now == nil {
			return true
		}
		if was == nil {
			_, folderIsTouched := t.first[change.Parent(path)]
			return len(t.files[now.id()]) > 0 || folderIsTouched
		}
		return was.id() != now.id() || len(t.files[now.id()]) > 1
	})
}

// setAside keeps paths out of the next entry.
func (t *touched) setAside(paths []string) map[string]*observation {
	kept := map[string]*observation{}
	for _, path := range paths {
		kept[path] = t.first[path]
		delete(t.first, path)
	}
	return kept
}

// carryOver starts the next entry. A file that is open is written with no further call, so it is saved again now.
func (t *touched) carryOver(kept map[string]*observation, open []string) {
	for _, was := range kept {
		if was != nil {
			delete(t.holder.unused, was.held)
		}
	}
	t.holder.reset()
	for path, was := range kept {
		t.remember(path, was)
		if was != nil && was.held != "" {
			t.holder.unused[was.held] = true
		}
	}
	accepted := t.acceptsLoss
	t.acceptsLoss = true // there is no call to hold
	for _, path := range open {
		_ = t.before(watch.Change{Kind: watch.Write, Path: path})
	}
	t.acceptsLoss = accepted
}

func (j *Journal) newComparison(began time.Time, command *Command) *comparison {
	return &comparison{Journal: j, began: began, command: command, ignored: pathSet{}}
}

func (t *touched) comparison(began time.Time, command *Command) *comparison {
	c := t.newComparison(began, command)
	c.watched = true
	c.before, c.after = t.snapshots()
	c.ignored = t.ignoredAmong(c.before, c.after)
	for _, now := range c.after {
		delete(t.taken, now.id())
	}
	c.loseUnseen(slices.Collect(maps.Values(t.taken)))
	return c
}

// recording turns a command's comparisons into its entry.
type recording struct {
	*Journal
	Author
	command *Command
	holder  *holder
	inCall  bool
	// calls compares what the watcher saw, and scan the rest of the project. Either may be nil.
	calls, scan *comparison
	// stored estimates what the command added to the store.
	stored int64
}

// write does it. The project's lock is held.
func (r *recording) write(ctx context.Context) (Observed, error) {
	all := r.newComparison(time.Time{}, r.command)
	for _, c := range []*comparison{r.calls, r.scan} {
		if c == nil {
			continue
		}
		c.markIntact()
		r.stored += c.storeBlobs(ctx)
		c.compare()
		if c == r.scan && len(c.items) > 0 {
			c.disown(r.othersSince(c.began))
			c.dropOpenDatabases()
			c.dropOpenFiles()
		}
		c.reduceGit()
		c.leavePushes()
		c.dropHollowFolders()
		size, err := c.keepHeld(r.holder)
		if err != nil {
			return Observed{}, err
		}
		r.stored += size
		maps.Copy(all.ignored, c.ignored)
		all.items = append(c.items, all.items...)
		*c = comparison{} // the snapshots are large
	}
	items := all.items
	ignored := all.ignoredTops()
	command := r.command
	change.Sort(items)
	command.Uncovered = slices.Compact(slices.Sorted(slices.Values(command.Uncovered)))
	// Where the calls were seen, a commit that is not among them is somebody else's.
	command.HeadMoved = r.calls == nil && r.head(readSmall) != *command.Head && !slices.ContainsFunc(items, isRef)
	command.Watched = r.scan == nil
	command.Summary = r.summarise(items, ignored, true)
	seen := Observed{Items: listed(items, ignored), Summary: command.Summary, Uncovered: command.Uncovered, Warnings: r.warnIfShortLived(items)}
	if note := r.HeldBack(r.Turn, items); note != "" {
		seen.Summary = append(slices.Clip(seen.Summary), note)
	}
	action := Do
	switch {
	case !r.inCall && len(items)+len(command.Uncovered) == 0:
		return seen, nil
	case len(command.Uncovered) == 0 && onlyFillsCaches(items, ignored, r.inCall):
		action = Cache
		seen.Summary = nil
	case !r.inCall:
		action = Job
	}
	if len(items) > 0 {
		r.stored += blockSize
	}
	return seen, r.record(r.Author, action, command, items, ignored)
}

// onlyFillsCaches reports whether nobody would think of the items as a change.
// Between calls, that holds for a job's logs and build output too.
func onlyFillsCaches(items []change.Item, ignored pathSet, inCall bool) bool {
	for _, item := range items {
		top := ignored.covering(pathOf(item))
		if top == "" || !isOnlyCache(filepath.Base(top)) && (inCall || !isGenerated(top, pathOf(item))) {
			return false
		}
		if item.Removed() && item.From == top {
			return false
		}
	}
	return true
}
