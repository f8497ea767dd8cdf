package journal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
)

const (
	pruneEvery = 24 * time.Hour
	// pruneSteps is how many times a store is measured while it grows to its limit.
	pruneSteps = 20
)

// pruneIfDue keeps the store within its limits. Measuring reads every entry, so
// it is done daily, and when enough was added since the last time. A failure
// only leaves the store larger. The lock is held.
func (j *Journal) pruneIfDue(added int64) {
	var grown, prunedAt int64
	if data, err := os.ReadFile(j.path(growthFile)); err == nil {
		_, _ = fmt.Sscan(string(data), &grown, &prunedAt) // an unreadable note means that pruning is due
	}
	grown += added
	daily := time.Since(time.Unix(prunedAt, 0)) > min(pruneEvery, j.MaxAge)
	if names, _ := j.entryNames(); prunedAt == 0 && len(names) <= 1 {
		prunedAt = time.Now().Unix() // a new store has nothing to drop
	} else if daily || grown > j.MaxSize/pruneSteps {
		over, err := j.prune(true)
		if err != nil {
			j.Notify("The undo store could not be pruned: " + err.Error())
		}
		prunedAt = time.Now().Unix()
		if !over {
			grown = 0
		}
	}
	_ = os.WriteFile(j.path(growthFile), []byte(strconv.FormatInt(grown, 10)+" "+strconv.FormatInt(prunedAt, 10)), privateFile)
	if daily {
		j.pruneOtherProjects()
	}
}

// weight estimates how much content an entry added to the store.
func (e *Entry) weight() (size int64) {
	for _, t := range e.Rows {
		size += t.Size()
	}
	for _, s := range e.Steps {
		for _, state := range []*change.State{s.Before, s.After} {
			if state != nil && state.Source == "" && !state.Streamed && (state.Hash != "" || state.Held != "") {
				size += state.Size
			}
		}
	}
	return size
}

// pruneOtherProjects applies the age limit to projects that are no longer used.
func (j *Journal) pruneOtherProjects() {
	journals, _ := Projects(j.Options)
	for _, other := range journals {
		names, _ := other.entryNames()
		if due := len(names) > 0 && other.expired(names[0]) || other.isOld(other.statCachePath()); other.root == j.root || !due {
			continue
		}
		lock := flock.New(other.path(lockFile))
		if free, _ := lock.TryLock(); free {
			_, _ = other.prune(false)
			_ = lock.Close()
		}
	}
}

func (j *Journal) expired(name entryName) bool { return j.isOld(j.path(entriesDir, name.String())) }

func (j *Journal) isOld(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && time.Since(info.ModTime()) > j.MaxAge
}

// prune drops the turns that are past the limits, oldest first, and the content
// that only they need. It spares the turns of running sessions and, for size
// alone, the latest one. It reports whether the store is still too large.
func (j *Journal) prune(inUse bool) (over bool, err error) {
	turns, err := j.Turns()
	if pending, _ := j.pending(); err != nil || len(pending) > 0 {
		return false, err
	}
	running := j.runningSessions()
	needed := map[string]bool{}
	var size int64
	var dropped int
	var full, pastLatest bool
	for _, turn := range turns {
		files, added, err := j.filesOf(turn, needed)
		if err != nil {
			return false, err
		}
		live := slices.ContainsFunc(turn.names, func(name entryName) bool { return running[name.session] })
		full = full || pastLatest && size+added > j.MaxSize
		pastLatest = pastLatest || turn.lastAction() != Note
		if !live && (full || j.expired(turn.names[len(turn.names)-1])) {
			if err := j.drop(turn); err != nil {
				return false, err
			}
			if full && !turn.changedNothing() {
				dropped++
			}
			continue
		}
		size += added
		for _, file := range files {
			needed[file] = true
		}
	}
	if dropped > 0 && inUse {
		j.Notify(fmt.Sprintf("The undo store reached its limit of %s, so the oldest %s can no longer be undone.", text.Size(j.MaxSize), text.Count(dropped, "turn")))
	}
	if !j.isOld(j.statCachePath()) {
		needed[j.statCachePath()] = true
		for _, seen := range j.loadStatCache() {
			needed[j.path(blobsDir, seen.hash)] = true
		}
	}
	return size > j.MaxSize, j.sweep(needed)
}

// Forget drops a turn, or all if that is nil, with what the store keeps for
// them. It returns how many turns that was, and how many bytes are free again.
func (j *Journal) Forget(ctx context.Context, only *Turn) (count int, freed int64, err error) {
	if !exists(j.dir) {
		return 0, 0, nil
	}
	err = j.locked(ctx, func() error {
		if pending, _ := j.pending(); len(pending) > 0 {
			return fault.New(fault.Failed, "nothing was pruned, as a change of turn %s is not recovered yet. Connect its drive, and try again.", pending[0].turn)
		}
		turns, err := j.Turns()
		if err != nil {
			return err
		}
		before := sizeBelow(j.dir)
		note := j.pruneNote(turns, only)
		if only == nil {
			j.dropAbandonedLogs()
		}
		needed := map[string]bool{}
		for _, turn := range turns {
			if only != nil && turn.ID != only.ID {
				files, _, err := j.filesOf(turn, nil)
				if err != nil {
					return err
				}
				maps.Copy(needed, newPathSet(files))
				continue
			}
			if err := j.drop(turn); err != nil {
				return err
			}
			if !turn.changedNothing() {
				count++
			}
		}
		// The stat cache vouches for blobs, so it goes before them.
		_ = os.Remove(j.statCachePath())
		err = j.sweep(needed)
		if note != nil {
			name := entryName{note.sequence, note.Turn, Note, j.session}
			err = errors.Join(err, j.publish(j.path(entriesDir, name.String()), note.encode))
		}
		freed = max(0, before-sizeBelow(j.dir))
		return err
	})
	return count, freed, err
}

// pruneNote returns the entry that stays in place of a pruned turn, or nil. What
// the turn deleted is lost with it, and an earlier turn may have made the only copy.
func (j *Journal) pruneNote(turns []*Turn, pruned *Turn) *Entry {
	if pruned == nil || pruned.Undone() {
		return nil
	}
	entries, _ := pruned.Entries() // a damaged record tells of no loss
	if len(entries) == 0 {
		return nil
	}
	last := entries[len(entries)-1]
	isEarlier := func(turn *Turn) bool { return turn.ID != pruned.ID && turn.names[0].sequence < last.sequence }
	command := j.worstLoss(entries)
	for _, entry := range entries {
		ignored := newPathSet(entry.Ignored)
		for path, t := range transitions(slices.DeleteFunc(entry.allItems(), func(item change.Item) bool { return item.Moved })) {
			top := ignored.covering(path)
			if t.after == nil && t.before != nil && t.before.Kind == change.File && (top == "" || !isGenerated(top, path)) {
				command.lose(Deleted, j.Name(path))
			}
		}
	}
	if command.Loss < Unknown || !slices.ContainsFunc(turns, isEarlier) {
		return nil
	}
	command.Script = last.Title
	if last.Command != nil {
		command.Script = last.Command.Script
	}
	command.Uncovered = []string{"all that the turn changed, as it was pruned"}
	return &Entry{Version: formatVersion, Author: last.Author, Action: Note, Time: last.Time, Command: &command, sequence: last.sequence}
}

// HeldBack says how much of the deleted files still takes up their drive, if that is much.
func (j *Journal) HeldBack(turn string, items []change.Item) string {
	const much = 100 << 20
	var size int64
	for _, item := range items {
		if item.Removed() && item.Before.Kind == change.File {
			size += item.Before.Size
		}
	}
	if size < much {
		return ""
	}
	return fmt.Sprintf("the undo store keeps the %s that went, so that space is not free yet. The user can let it go with `tend history --prune %s`", text.Size(size), turn)
}

// filesOf returns the files of the store that a turn needs and are not yet
// counted, and their size.
func (j *Journal) filesOf(turn *Turn, counted map[string]bool) ([]string, int64, error) {
	entries, err := turn.load(turn.names)
	if fault.Is(err, fault.Failed) {
		entries = nil // a damaged record needs nothing any more
	} else if err != nil {
		return nil, 0, err
	}
	sizes := map[string]int64{}
	count := func(path string) {
		if _, seen := sizes[path]; !seen && !counted[path] {
			if info, err := os.Lstat(path); err == nil {
				sizes[path] = info.Size()
			}
		}
	}
	for _, name := range turn.names {
		count(j.path(entriesDir, name.String()))
	}
	for _, entry := range entries {
		for _, s := range entry.Steps {
			for _, state := range []*change.State{s.Before, s.After} {
				if state != nil && state.Hash != "" {
					count(j.path(blobsDir, state.Hash))
				}
				if state != nil && state.Held != "" {
					count(j.path(heldDir, state.Held))
				}
			}
		}
	}
	var total int64
	for _, size := range sizes {
		total += size
	}
	return slices.Collect(maps.Keys(sizes)), total, nil
}

// drop removes a turn's entries, earliest first, so that what a crash leaves of
// it can still be reversed.
func (j *Journal) drop(turn *Turn) error {
	for _, name := range turn.names {
		if err := j.FS.Remove(j.path(entriesDir, name.String())); err != nil {
			return err
		}
	}
	return j.FS.Sync(j.path(entriesDir))
}

// sweep removes the content that no entry needs, and what crashes left behind.
func (j *Journal) sweep(needed map[string]bool) error {
	// A command that is running needs what was saved for it, which no entry names yet.
	running := map[string]bool{}
	folders := []string{heldDir, pendingDir, blobsDir}
	for _, log := range j.commandLogs() {
		running[logID(log)] = true
		if exists(scanMarkOf(log)) {
			folders = folders[:2]
		}
	}
	for _, folder := range folders {
		names, err := readNames(j.path(folder))
		if err != nil {
			return err
		}
		for _, name := range names {
			owner, _, _ := strings.Cut(name, "-")
			if path := j.path(folder, name); !needed[path] && !running[owner] && (folder != pendingDir || strings.HasSuffix(name, tempSuffix)) {
				if err := j.FS.Remove(path); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// runningSessions returns the sessions whose processes still hold their locks.
func (j *Journal) runningSessions() map[string]bool {
	running := map[string]bool{}
	sessions, _ := readNames(j.path(liveDir))
	for _, session := range sessions {
		lock := flock.New(j.path(liveDir, session))
		if free, _ := lock.TryLock(); free {
			_ = errors.Join(lock.Close(), os.Remove(lock.Path()))
		} else {
			running[session] = true
		}
	}
	return running
}
