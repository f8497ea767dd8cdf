package journal

import (
	"maps"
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
	// gone and come are the paths whose file was there only before, or only after.
	gone, come map[string]bool
	items      []change.Item
	// uncovered describes the changes that cannot be taken back.
	uncovered []string
}

func (j *Journal) compare(before, after survey) ([]change.Item, []string) {
	c := &comparison{Journal: j, before: before, after: after, gone: map[string]bool{}, come: map[string]bool{}}
	for name, was := range before {
		now := after[name]
		if now == nil && c.closedAbove(after, name) {
			// New ignore rules hide it. It has not gone, and nothing is known of its content.
			if now = sight(j.absolute(name), time.Now()); now != nil && now.stamp == was.stamp {
				continue
			} else if now != nil {
				after[name] = now
			}
		}
		switch {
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

// findMoves pairs what went with what came by its number on the drive. That
// brings back even what is too large to save, or ignored.
func (c *comparison) findMoves() {
	type identity struct {
		number         uint64
		size, modified int64
		isFolder       bool
	}
	identify := func(s *sighting) identity { return identity{s.number, s.size, s.modified, s.mode.IsDir()} }
	left := map[identity]string{}
	for name := range c.gone {
		if was := c.before[name]; was.number != 0 && (was.mode.IsRegular() || was.closed) {
			left[identify(was)] = name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.come)) {
		now := c.after[name]
		from, moved := left[identify(now)]
		// A number can be used again, so content has the last word where it is known.
		if !moved || !c.come[name] || now.mode != c.before[from].mode || now.hash != "" && c.before[from].hash != "" && now.hash != c.before[from].hash {
			continue
		}
		delete(left, identify(now))
		delete(c.gone, from)
		delete(c.come, name)
		if now.mode.IsDir() {
			maps.DeleteFunc(c.come, func(inside string, _ bool) bool { return strings.HasPrefix(inside, name+"/") })
		}
		c.items = append(c.items, change.Item{From: c.absolute(from), To: c.absolute(name), Moved: true, Before: c.before[from].state()})
	}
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
			c.uncovered = append(c.uncovered, name+"/ (an ignored folder) was created")
		} else {
			c.items = append(c.items, change.Item{To: c.absolute(name), After: now.state()})
		}
	}
}

func (c *comparison) removed(name string) {
	switch was := c.before[name]; {
	case was.closed:
		c.uncovered = append(c.uncovered, name+"/ (an ignored folder) was deleted")
	case was.mode.IsRegular() && was.hash == "":
		c.uncovered = append(c.uncovered, name+" (too large or unreadable) was deleted")
	default:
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
	switch {
	case was.closed && was.modified != now.modified:
		c.uncovered = append(c.uncovered, name+"/ (an ignored folder) was changed")
	case was.mode.IsRegular() && was.hash == "" && !untouched:
		c.uncovered = append(c.uncovered, name+" (too large or unreadable) was changed")
	case was.target != now.target, was.hash != "" && now.hash == "":
		c.items = append(c.items, change.Item{From: abs, Before: was.state()}, change.Item{To: abs, After: now.state()})
	case was.hash != "" && was.hash != now.hash:
		c.items = append(c.items, change.Item{From: abs, To: abs, Before: was.state(), After: now.state()})
	case was.mode != now.mode:
		after := now.state()
		after.Hash = was.hash
		c.items = append(c.items, change.Item{From: abs, To: abs, Before: was.state(), After: after})
	}
}
