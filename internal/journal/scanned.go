package journal

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"tend/internal/files/workspace"
)

// scanned is the first snapshot of a command, taken of the whole project.
type scanned struct {
	before snapshot
	cover  []string
	// outside are the older paths beyond the project that the command may destroy.
	outside []string
	// root is the project's folder, wherever it goes.
	root   *os.File
	stored int64
	// failure says why the project was not scanned.
	failure string
}

// takeScan saves whatever the store lacks of the project, and describes the files that its disk had no room for.
func (w *Watch) takeScan(ctx context.Context) (unsaved string, err error) {
	j := w.j
	s := &scanned{cover: w.request.Cover}
	w.scanned = s
	for _, path := range s.cover {
		isNew := born(path) > 0 && !predates(path, w.request.TurnBegan)
		if !workspace.Within(j.root, path) && exists(path) && !isNew {
			s.outside = append(s.outside, path)
		}
	}
	s.root, _ = os.Open(j.root)
	if err := w.log.markScan(); err != nil {
		return "", err
	}
	if len(s.cover) > 0 {
		s.before, err = j.scan(ctx, scanOptions{known: j.loadStatCache, deep: s.cover})
	} else {
		s.before, err = j.scanNow(ctx, w.request.JustForeseen)
	}
	if errors.Is(err, errTooMany) {
		s.failure = whyUnwatched(err)
		return "", nil
	}
	if err != nil {
		return "", err
	}
	budget := j.budget(s.before)
	if err := s.save(ctx, j, s.before, budget.save, w.request.Progress); err != nil {
		return "", err
	}
	noRoom := budget.noRoom
	if s.cover != nil {
		noRoom = append(noRoom, s.holdCovered(w.holder)...)
	}
	if len(noRoom) > 0 {
		unsaved = j.describeFiles(s.before, slices.Compact(slices.Sorted(slices.Values(noRoom))))
	}
	return unsaved, nil
}

// holdCovered links the files that a command may delete and the scan has not saved. It returns those that it could not.
func (s *scanned) holdCovered(h *holder) (failed []string) {
	for path, seen := range s.before {
		named := workspace.WithinAny(s.cover, path)
		if !seen.mode.IsRegular() || seen.hash != "" || seen.statOnly && !named {
			continue
		}
		var err error
		seen.held, seen.copied, err = h.link(path, seen.size)
		if err != nil {
			seen.copied = false
			if named {
				failed = append(failed, path)
			}
		}
	}
	return failed
}

func (s *scanned) save(ctx context.Context, j *Journal, now snapshot, paths []string, progress func(done, total int64)) error {
	stored, err := j.saveContents(ctx, now, paths, progress)
	s.stored += stored
	if err != nil || !slices.ContainsFunc(paths, func(path string) bool { return now[path].hash != "" }) {
		return err
	}
	return j.storeStatCache(now)
}

// rootWasMoved tells a project that is elsewhere from one that was deleted, which is empty.
func (s *scanned) rootWasMoved(root string) bool {
	was, err := s.root.Stat()
	now, _ := os.Lstat(root)
	names, _ := s.root.Readdirnames(1)
	return err == nil && !os.SameFile(was, now) && len(names) > 0
}

// comparison takes the second snapshot. It leaves out what the watcher has seen, which may be nothing.
func (s *scanned) comparison(ctx context.Context, c *comparison, seen *touched) {
	defer s.root.Close()
	j := c.Journal
	if s.rootWasMoved(j.root) {
		c.command.Uncovered = append(c.command.Uncovered, "all that it changed, as the project's folder was moved while it ran")
		return
	}
	if seen == nil {
		c.loseUnseen(s.outside)
	}
	var after snapshot
	if s.failure == "" {
		var err error
		after, err = j.scan(ctx, scanOptions{known: func() snapshot { return s.before }, earlier: s.before, deep: s.cover})
		if err != nil {
			s.failure = whyUnwatched(err)
		}
	}
	switch {
	case s.failure != "" && seen != nil:
		c.command.Uncovered = append(c.command.Uncovered, "what a service changed for it, as "+s.failure)
		return
	case s.failure != "":
		c.command.Uncovered = append(c.command.Uncovered, "all that it changed, as "+s.failure)
		c.command.lose(Unknown, "whatever `"+c.command.shortScript()+"` destroyed")
		return
	}
	// Without the new content, undo still works; it only cannot merge later edits.
	_ = s.save(ctx, j, after, j.budget(after).save, nil)
	c.before, c.after = s.before, after
	for _, side := range []snapshot{c.before, c.after} {
		for path, observed := range side {
			if observed.ignored {
				c.ignored[path] = true
			}
		}
		if seen != nil {
			maps.DeleteFunc(side, func(path string, now *observation) bool { return seen.accountsFor(path, now) })
		}
	}
}

// accountsFor reports whether the watcher has seen what happened to a path.
func (t *touched) accountsFor(path string, seen *observation) bool {
	if _, known := t.first[path]; known {
		return true
	}
	if seen.closed && t.above[path] || seen.mode.IsRegular() && len(t.files[seen.id()]) > 0 {
		return true
	}
	for end := range t.moves {
		if workspace.Within(end, path) {
			return true
		}
	}
	return false
}
