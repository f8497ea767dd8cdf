package journal

import (
	"context"
	"os"
	"path/filepath"

	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/format/gitdir"
)

// A held file brings its content back, but only a blob on each side gives a diff
// and lets undo keep later edits. This file decides which content becomes one.

const (
	// maxCompared is how many changed files get blobs. The others are replaced whole.
	maxCompared = 2000
	// Created and deleted files get blobs only if they are few and small, as nothing but their diff needs them.
	maxShown, maxShownSize = 50, 1 << 20
)

// markIntact finds the held files whose content the command did not change after all.
func (c *comparison) markIntact() {
	places := make(map[fileID]string, len(c.after))
	for path, now := range c.after {
		if now.mode.IsRegular() {
			places[now.id()] = path
		}
	}
	for _, was := range c.before {
		if was.held == "" {
			continue
		}
		held := c.path(heldDir, was.held)
		path, survives := places[was.id()]
		switch {
		case !was.copied && !c.watched && !holds(held, was.state()):
			was.held = "" // it was written in place, and the link with it
		case !survives:
		case !was.copied:
			was.intact = true
		case was.stamp == c.after[path].stamp && !was.recent:
			was.intact = true
		default:
			was.intact = was.size == c.after[path].size && sameBytes(held, path)
		}
	}
}

func sameBytes(a, b string) bool {
	file, err := volume.Open(a)
	if err != nil {
		return false
	}
	defer file.Close()
	return fileEquals(b, file)
}

// storeBlobs gives digests to the files that are worth it. A failure only leaves them without.
func (c *comparison) storeBlobs(ctx context.Context) (stored int64) {
	needed, optional := snapshot{}, snapshot{}
	for path, was := range c.before {
		now := c.after[path]
		switch {
		case was.held == "" || was.hash != "" || was.intact && now != nil && now.number == was.number:
		case now == nil && isGitState(path) && filepath.Base(path) == "index":
			needed[c.path(heldDir, was.held)] = was // redo compares it with what git makes of it
		case now == nil || !now.mode.IsRegular():
			if was.size <= maxShownSize && was.links <= 1 && !was.intact && len(optional) <= maxShown && c.isListed(path) {
				optional[c.path(heldDir, was.held)] = was
			}
		case max(was.size, now.size) <= change.MaxEditable && (isGitState(path) || was.links > 1 || len(needed) < 2*maxCompared && c.isListed(path)):
			needed[c.path(heldDir, was.held)] = was
			needed[path] = now
		}
	}
	for path, now := range c.after {
		switch {
		case !c.watched || c.before[path] != nil || !now.mode.IsRegular() || now.size > maxShownSize:
		case isGitState(path):
			needed[path] = now
		case len(optional) <= maxShown && c.isListed(path):
			optional[path] = now
		}
	}
	if len(optional) <= maxShown {
		for path, seen := range optional {
			needed[path] = seen
		}
	}
	var paths []string
	room := int64(0)
	if len(needed) > 0 {
		room = c.room()
	}
	attributes := map[*observation][]volume.Attribute{}
	for path, seen := range needed {
		room -= seen.size + blockSize
		if room > 0 && seen.hash == "" && !c.savedLater[path] {
			paths = append(paths, path)
		}
		if seen.copied || seen.altered {
			attributes[seen] = seen.attributes // the held file no longer has them
		}
	}
	stored, _ = c.saveContents(ctx, needed, paths, nil)
	for seen, had := range attributes {
		seen.attributes = had
	}
	return stored
}

// isListed reports whether a path's change is shown on its own, and not summed up.
func (c *comparison) isListed(path string) bool {
	_, inGit := gitdir.Locate(path)
	top := c.ignored.covering(path)
	return !inGit && (top == "" || top == path && !isGenerated(top, path))
}

func isGitState(path string) bool {
	place, inGit := gitdir.Locate(path)
	return inGit && place.Role() != gitdir.Object
}

// keepHeld hands the held files of the items over to the entry, ready to be renamed back.
func (c *comparison) keepHeld(h *holder) (size int64, err error) {
	t := &transaction{Journal: c.Journal, dirty: unsynced{}}
	var unsyncedPaths []string
	for _, item := range c.items {
		if item.Before == nil || item.Before.Held == "" {
			continue
		}
		was, held := c.before[item.From], h.path(item.Before.Held)
		delete(h.unused, item.Before.Held)
		size += was.size + blockSize
		if was.copied || was.altered && isOnlyName(held) {
			if err := t.dress(held, item.Before, true); err != nil {
				return size, err
			}
		}
		// Syncing many files syncs the drive, and a build should not wait for that.
		if top := c.ignored.covering(item.From); was.copied && (top == "" || !isGenerated(top, item.From)) {
			unsyncedPaths = append(unsyncedPaths, held)
		}
	}
	if size == 0 {
		return 0, nil
	}
	return size, c.FS.Sync(append(unsyncedPaths, c.path(heldDir))...)
}

func isOnlyName(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && volume.Links(path, info) == 1
}
