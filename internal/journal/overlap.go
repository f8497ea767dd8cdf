package journal

import (
	"context"
	"slices"

	"tend/internal/files/workspace"
	"tend/internal/format/gitdir"
	"tend/internal/process/watch"
)

// A job and a command can change one file in turn. Each entry must end where the
// next begins, so the one that was there first is recorded before the other goes on.

// recordOverlapping does that for a call. The watch's lock is not held.
func (w *Watch) recordOverlapping(c watch.Change) {
	w.j.watches.Range(func(key, _ any) bool {
		other := key.(*Watch)
		if other != w && (w.overlaps(other, c, c.Path) || w.overlaps(other, c, c.To)) {
			other.recordSoFar()
		}
		return true
	})
}

func (w *Watch) overlaps(other *Watch, c watch.Change, path string) bool {
	theirs, otherInCall := other.hasTouched(path)
	if !theirs {
		return false
	}
	mine, inCall := w.hasTouched(path)
	if mine || inCall && otherInCall || c.Kind == watch.Create && exists(path) {
		return false
	}
	// Git's files make sense only together, and two builds would take turns without end.
	_, inGit := gitdir.Locate(path)
	return !inGit && (!workspace.Within(w.j.root, path) || !isGenerated(w.j.root, path))
}

func (w *Watch) hasTouched(path string) (touched, inCall bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, touched = w.touched.first[path]
	return touched, w.inCall
}

// recordSoFar records the changes up to now, and keeps them for the result of a call that is waiting.
func (w *Watch) recordSoFar() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended {
		return
	}
	seen := w.recordUnasked(closedFiles)
	if w.inCall {
		w.earlier = w.earlier.then(seen)
		w.scanForServices()
	}
}

// recordUnasked records where no caller can be told of a failure. The watch's lock is held.
func (w *Watch) recordUnasked(how extent) Observed {
	if len(w.touched.first) == 0 && w.scanned == nil {
		return Observed{}
	}
	seen, err := w.record(context.Background(), how)
	if err != nil {
		w.j.Notify("What `" + (&Command{Script: w.request.Script}).shortScript() + "` changed could not be recorded: " + err.Error())
	}
	w.log.restart(w.header(true), w.touched)
	return seen
}

// then joins two parts of what a command changed.
func (o Observed) then(later Observed) Observed {
	if len(o.Items) > 0 {
		later.Items = slices.Concat(o.Items, later.Items)
	}
	later.Summary = slices.Concat(o.Summary, later.Summary)
	later.Uncovered = slices.Concat(o.Uncovered, later.Uncovered)
	later.Warnings = slices.Concat(o.Warnings, later.Warnings)
	return later
}
