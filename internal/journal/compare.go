package journal

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"tend/internal/change"
)

// comparison finds what happened between two surveys.
type comparison struct {
	*Journal
	before, after survey
	began         time.Time
	// gone and come are the paths whose file was there only before, or only after.
	gone, come map[string]bool
	items      []change.Item
	// uncovered describes the changes that cannot be taken back.
	uncovered []string
}

func (j *Journal) compare(before, after survey, began time.Time) ([]change.Item, []string) {
	c := &comparison{Journal: j, before: before, after: after, began: began, gone: map[string]bool{}, come: map[string]bool{}}
	for name, was := range before {
		now := after[name]
		if now == nil && c.closedAbove(after, name) {
			// New ignore rules hide it. It has not gone, and nothing is known of its content.
			if now = sight(j.absolute(name), time.Now()); now != nil && now.stamp == was.stamp {
				continue
			} else if now != nil {
				now.closed, after[name] = now.mode.IsDir(), now
			}
		}
		switch {
		case now == nil && c.lockedAway(name):
		case now == nil:
			c.gone[name] = true
		case now.number != was.number && !now.mode.IsDir() || now.mode.Type() != was.mode.Type():
			c.gone[name], c.come[name] = true, true
		case now.stamp != was.stamp || now.hash != was.hash:
			c.stayed(name)
		}
	}
	for name := range after {
		if before[name] == nil && !c.closedAbove(before, name) {
			c.come[name] = true
		}
	}
	c.findMoves()
	c.spareWhatWasMovedIn()
	c.spareWhatStandsForLostFiles()
	c.addTheRest()
	change.Sort(c.items)
	slices.Sort(c.uncovered)
	return c.items, c.uncovered
}

// closedAbove reports whether a survey could not have seen the path.
func (c *comparison) closedAbove(s survey, name string) bool {
	for name = path.Dir(name); name != "."; name = path.Dir(name) {
		if folder := s[name]; folder != nil {
			return folder.closed
		}
	}
	return false
}

// lockedAway reports whether a path is only out of sight, in a folder that lost its permissions.
func (c *comparison) lockedAway(name string) bool {
	_, err := os.Lstat(c.absolute(name))
	return errors.Is(err, fs.ErrPermission)
}

// findMoves pairs what went with what came by its number on the drive. That
// brings back even what is too large to save, or ignored.
func (c *comparison) findMoves() {
	left := map[uint64]string{}
	for name := range c.gone {
		if was := c.before[name]; was.number != 0 && (was.mode.IsRegular() || was.closed) {
			left[was.number] = name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.come)) {
		now := c.after[name]
		from, moved := left[now.number]
		if !moved || !c.come[name] || !c.isSameFile(c.before[from], name) {
			continue
		}
		delete(left, now.number)
		delete(c.gone, from)
		delete(c.come, name)
		if now.mode.IsDir() {
			maps.DeleteFunc(c.come, func(inside string, _ bool) bool { return strings.HasPrefix(inside, name+"/") })
		}
		was := c.before[from]
		item := change.Item{From: c.absolute(from), To: c.absolute(name), Moved: true, Before: was.state()}
		if was.mode != now.mode {
			item.After = now.state()
			item.After.Hash, item.After.Modified = was.hash, was.modified
		}
		if was.size != now.size || was.modified != now.modified {
			c.uncover(name, was, "changed")
		}
		c.items = append(c.items, item)
	}
}

// isSameFile guards against a number that was used again. What the store has
// counts only if it is unchanged, as it can be restored without the file.
func (c *comparison) isSameFile(was *sighting, name string) bool {
	now := c.after[name]
	if was.mode == now.mode && was.size == now.size && was.modified == now.modified {
		return was.hash == "" || now.hash == "" || was.hash == now.hash
	}
	return was.unsaved() && was.mode.Type() == now.mode.Type() && c.predatesCommand(name)
}

// uncover notes what happened to something whose content is not in the store.
func (c *comparison) uncover(name string, seen *sighting, how string) {
	what := " (too large or unreadable)"
	if strings.HasSuffix(name, gitSuffix) {
		if what = "/ (git's data)"; how == "changed" {
			return // git does that even when it only reads
		}
	} else if seen.mode.IsDir() {
		what = "/ (an ignored folder)"
	}
	c.uncovered = append(c.uncovered, name+what+" was "+how)
}

func (c *comparison) addTheRest() {
	for name := range c.gone {
		if c.come[name] && c.before[name].mode.Type() == c.after[name].mode.Type() {
			delete(c.come, name)
			c.stayed(name) // replaced under its own name, as editors and sed do
		} else {
			c.removed(name)
		}
	}
	for name := range c.come {
		if now := c.after[name]; now.closed {
			c.uncover(name, now, "created")
		} else {
			c.items = append(c.items, change.Item{To: c.absolute(name), After: now.state()})
		}
	}
}

func (c *comparison) removed(name string) {
	if was := c.before[name]; was.unsaved() {
		c.uncover(name, was, "deleted")
	} else {
		c.items = append(c.items, change.Item{From: c.absolute(name), Before: was.state()})
	}
}

// stayed compares what has the same name and kind in both surveys. A new time alone is no change.
func (c *comparison) stayed(name string) {
	was, now, abs := c.before[name], c.after[name], c.absolute(name)
	untouched := was.size == now.size && was.modified == now.modified && was.number == now.number
	if was.mode.IsRegular() && (was.hash == "" || now.hash == "") && untouched {
		now.hash = was.hash
	}
	// Writing the old content into a link to another file would change that file too.
	relinked := now.links > 1 && (now.number != was.number || now.links > was.links) && (was.hash != now.hash || was.mode != now.mode)
	switch {
	case (was.closed || now.closed && was.mode == now.mode) && was.modified != now.modified, was.mode.IsRegular() && was.hash == "" && !untouched:
		c.uncover(name, was, "changed")
	case was.target != now.target, was.hash != "" && (now.hash == "" || relinked):
		c.items = append(c.items, change.Item{From: abs, Before: was.state()}, change.Item{To: abs, After: now.state()})
	case was.hash != "" && was.hash != now.hash:
		c.items = append(c.items, change.Item{From: abs, To: abs, Before: was.state(), After: now.state()})
	case was.mode != now.mode:
		after := now.state()
		after.Hash = was.hash
		c.items = append(c.items, change.Item{From: abs, To: abs, Before: was.state(), After: after})
	}
}
