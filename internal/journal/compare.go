package journal

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"tend/internal/files/change"
	"tend/internal/format/gitdir"
)

// comparison finds what happened between two snapshots.
type comparison struct {
	*Journal
	before, after snapshot
	began         time.Time
	// watched is set where nothing was destroyed without being saved or marked as lost.
	watched bool
	// gone and come are the paths whose file was there only before, or only after.
	gone, come pathSet
	ignored    pathSet
	// savedLater are the files whose present content is not the command's.
	savedLater pathSet

	items   []change.Item
	command *Command
	// uncovered are the paths whose change cannot be taken back.
	uncovered pathSet
}

// compare fills in the items.
func (c *comparison) compare() {
	c.gone = pathSet{}
	c.come = pathSet{}
	c.uncovered = pathSet{}
	before, after := c.before, c.after
	for path, was := range before {
		c.follow(path, was)
	}
	for path := range after {
		if before[path] == nil && !before.closedAbove(path) {
			c.come[path] = true
		}
	}
	c.findMoves()
	c.leaveWhatWasMovedIn()
	c.addTheRest()
	change.Sort(c.items)
}

// follow finds what became of a path of the first snapshot.
func (c *comparison) follow(path string, was *observation) {
	now := c.after[path]
	if now == nil && c.after.closedAbove(path) {
		// It has not gone, and nothing is known of its content.
		now = observe(path, time.Now())
		if now != nil && now.stamp == was.stamp {
			return
		}
		if now != nil {
			now.closed = now.mode.IsDir()
			c.after[path] = now
		}
	}
	switch {
	case now == nil && isLockedAway(path):
		if c.watched && was.held != "" {
			c.command.Uncovered = append(c.command.Uncovered, c.Name(path)+" (its folder cannot be opened) was changed or deleted")
			c.command.lose(Overwritten, c.Name(path))
		}
	case now == nil:
		c.gone[path] = true
	case now.number != was.number && (!now.mode.IsDir() || was.closed) || now.mode.Type() != was.mode.Type():
		c.gone[path], c.come[path] = true, true
	case now.stamp != was.stamp || now.hash != was.hash || was.copied:
		c.stayed(path)
	}
}

// isLockedAway reports whether a path is only out of sight, in a folder that lost its permissions.
func isLockedAway(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrPermission)
}

// findMoves pairs what went with what came by its number on the drive. That
// brings back even what is too large to save, or ignored.
func (c *comparison) findMoves() {
	left := map[fileID]string{}
	for path := range c.gone {
		if was := c.before[path]; was.number != 0 && (was.mode.IsRegular() || was.closed) {
			left[was.id()] = path
		}
	}
	if len(left) == 0 {
		return
	}
	movedFolders := pathSet{}
	for _, path := range c.come.sorted() {
		if movedFolders.covering(path) != "" {
			delete(c.come, path)
			continue
		}
		now := c.after[path]
		from, moved := left[now.id()]
		if !moved || !c.isSameFile(c.before[from], path) {
			continue
		}
		delete(left, now.id())
		delete(c.gone, from)
		delete(c.come, path)
		if now.mode.IsDir() {
			movedFolders[path] = true
		}
		c.moved(from, path)
	}
}

func (c *comparison) moved(from, to string) {
	was, now := c.before[from], c.after[to]
	item := change.Item{From: from, To: to, Moved: true, Before: was.state()}
	if was.mode != now.mode {
		item.After = now.state()
		item.After.Hash, item.After.Modified = was.hash, was.modified
	}
	if !c.isUntouched(was, now) {
		c.uncover(to, was, "changed")
	}
	c.items = append(c.items, item)
}

// isSameFile guards against a number that was used again. What the store has
// counts only if it is unchanged, as it can be restored without the file.
func (c *comparison) isSameFile(was *observation, path string) bool {
	now := c.after[path]
	if was.held != "" {
		return was.intact
	}
	if c.watched && !was.lost {
		return true
	}
	if was.mode == now.mode && was.size == now.size && was.modified == now.modified {
		return was.hash == "" || now.hash == "" || was.hash == now.hash
	}
	return was.unsaved() && was.mode.Type() == now.mode.Type() && c.predatesCommand(path)
}

// isUntouched reports whether a file certainly has its earlier content, without a digest to tell.
func (c *comparison) isUntouched(was, now *observation) bool {
	switch {
	case was.number != now.number:
		return false
	case was.held != "":
		return was.intact
	case c.watched && !was.lost:
		return true
	}
	return was.size == now.size && was.modified == now.modified
}

// uncover notes what happened to something whose content is not in the store.
func (c *comparison) uncover(path string, seen *observation, how string) {
	place, inGit := gitdir.Locate(path)
	if inGit && seen.closed && how != "deleted" {
		return // git adds objects even when it only reads
	}
	top := c.ignored.covering(path)
	generated := top != "" && isGenerated(top, path)
	name, why := c.Name(path), " (too large or unreadable)"
	switch {
	case c.watched:
		why = " (it could not be saved)"
	case inGit:
		name, why = c.Name(place.Top)+"/", " (git's data)"
	case top != "" && top != path && c.after[top] != nil:
		name = c.Name(top) + "/"
		why = " (an ignored folder)"
		how = "changed, and files in it were " + how
	case top != "" && top != path:
		name, why = c.Name(top)+"/", " (an ignored folder)"
	case seen.statOnly && !seen.mode.IsDir():
		why = " (from an ignored folder)"
	case seen.mode.IsDir():
		name, why = name+"/", " (an ignored folder)"
	}
	c.uncovered[path] = true
	c.command.Uncovered = append(c.command.Uncovered, name+why+" was "+how)
	switch deleted := c.gone[path] && !c.come[path]; {
	case c.before[path] == nil, generated && !deleted:
	case deleted && !generated:
		c.command.lose(Deleted, name)
	default:
		c.command.lose(Overwritten, name)
	}
}

func (c *comparison) addTheRest() {
	created := maps.Clone(c.come)
	c.items = slices.Grow(c.items, len(c.gone)+len(c.come))
	for path := range c.gone {
		if c.come[path] && c.before[path].mode.Type() == c.after[path].mode.Type() {
			delete(created, path)
			c.stayed(path) // replaced under its own name, as editors and sed do
		} else {
			c.removed(path)
		}
	}
	for path := range created {
		if now := c.after[path]; now.closed {
			c.uncover(path, now, "created")
		} else {
			c.items = append(c.items, change.Item{To: path, After: now.state()})
		}
	}
}

func (c *comparison) removed(path string) {
	was := c.before[path]
	if was.unsaved() {
		c.uncover(path, was, "deleted")
		return
	}
	c.items = append(c.items, change.Item{From: path, Before: was.removedState()})
}

// stayed compares what has the same name and kind in both snapshots. A new time alone is no change.
func (c *comparison) stayed(path string) {
	was, now := c.before[path], c.after[path]
	untouched := c.isUntouched(was, now)
	if c.watched && was.owner != now.owner && was.number == now.number {
		c.command.Uncovered = append(c.command.Uncovered, "the change of owners")
	}
	if was.mode.IsRegular() && (was.hash == "" || now.hash == "") && untouched {
		now.hash = was.hash
	}
	// Writing the old content into a link to another file would change that file too.
	relinked := now.links > 1 && (now.number != was.number || now.links > was.links) && (was.hash != now.hash || was.mode != now.mode)
	switch {
	case (was.closed || now.closed && was.mode == now.mode) && was.modified != now.modified, was.mode.IsRegular() && was.unsaved() && !untouched:
		c.uncover(path, was, "changed")
	case was.target != now.target, was.hash != "" && (now.hash == "" || relinked), was.hash == "" && was.held != "" && !untouched:
		c.items = append(c.items, change.Item{From: path, Before: was.removedState()}, change.Item{To: path, After: now.state()})
	case was.hash != "" && was.hash != now.hash:
		c.items = append(c.items, change.Item{From: path, To: path, Before: was.state(), After: now.state()})
	case was.mode != now.mode:
		after := now.state()
		after.Hash = was.hash
		c.items = append(c.items, change.Item{From: path, To: path, Before: was.state(), After: after})
	}
}

// drop takes items out of the result.
func (c *comparison) drop(unwanted func(change.Item) bool) {
	c.items = slices.DeleteFunc(c.items, unwanted)
}

// dropHollowFolders leaves out the deleted folders of which no file would come
// back, so that undo builds no empty likeness of what is lost.
func (c *comparison) dropHollowFolders() {
	hollow := pathSet{}
	for path := range c.uncovered {
		for ; !hollow[path]; path = change.Parent(path) {
			hollow[path] = true
		}
	}
	for _, item := range c.items {
		if !item.Created() && item.Before.Kind != change.Folder {
			for path := change.Parent(item.From); hollow[path]; path = change.Parent(path) {
				delete(hollow, path)
			}
		}
	}
	c.drop(func(item change.Item) bool {
		return item.Removed() && item.Before.Kind == change.Folder && hollow[item.From]
	})
}

// ignoredTops returns the ignored paths that cover some of the items.
func (c *comparison) ignoredTops() pathSet {
	tops := pathSet{}
	for _, item := range c.items {
		tops[c.ignored.covering(item.From)] = true
		tops[c.ignored.covering(item.To)] = true
	}
	delete(tops, "")
	return tops
}
