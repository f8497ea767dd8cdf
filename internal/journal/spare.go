package journal

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Undo removes what a command created. This file finds the names that are new
// to the project but may hold the only copy of something older, which must stay.

// predatesCommand reports whether the drive says that what is now at name was made earlier.
func (c *comparison) predatesCommand(name string) bool {
	made := born(c.absolute(name))
	start := earliestReading(c.began, made)
	// Arriving changed its record. If that looks earlier too, the drive's clock is behind.
	return made > 0 && made < start && c.after[name].changed >= start
}

// spareWhatWasMovedIn leaves out what came from an ignored folder or from outside the project.
func (c *comparison) spareWhatWasMovedIn() {
	var old []string
	for name := range c.come {
		if c.before[name] == nil && c.after[name].links <= 1 && c.predatesCommand(name) {
			old = append(old, name)
		}
	}
	if len(old) == 0 {
		return
	}
	surveyed := make(map[uint64]bool, len(c.before))
	for _, was := range c.before {
		surveyed[was.number] = true
	}
	spared := map[string]bool{}
	for _, name := range old {
		if !surveyed[c.after[name].number] {
			spared[name] = true
			c.uncovered = append(c.uncovered, name+" was moved in from a place that undo does not see, so undo leaves it")
		}
	}
	maps.DeleteFunc(c.come, func(name string, _ bool) bool {
		for ; name != "."; name = path.Dir(name) {
			if spared[name] {
				return true
			}
		}
		return false
	})
}

// spareWhatStandsForLostFiles leaves out what may be a packed or converted form
// of a file that is gone for good: a new file with its stem, or a large one.
func (c *comparison) spareWhatStandsForLostFiles() {
	const large = 1 << 20
	var lost []string
	for name := range c.gone {
		if was := c.before[name]; was.mode.IsRegular() && was.unsaved() && !c.come[name] {
			lost = append(lost, name)
		}
	}
	if len(lost) == 0 {
		return
	}
	slices.Sort(lost)
	byStem := map[string]string{}
	for _, name := range lost {
		byStem[stem(name)] = name
	}
	for name := range c.come {
		original, related := byStem[stem(name)]
		if now := c.after[name]; c.before[name] == nil && now.mode.IsRegular() && (related || now.size > large) {
			if !related {
				original = lost[0]
			}
			delete(c.come, name)
			c.uncovered = append(c.uncovered, name+" may be all that is left of "+original+", so undo leaves it")
		}
	}
}

func stem(name string) string {
	first, _, _ := strings.Cut(strings.TrimLeft(path.Base(name), "."), ".")
	return first
}
