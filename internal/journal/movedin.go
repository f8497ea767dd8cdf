package journal

import (
	"maps"
	"slices"
	"time"

	"tend/internal/base/text"
)

// predatesCommand reports whether the drive says that what is now at path was made earlier.
func (c *comparison) predatesCommand(path string) bool {
	made := born(path)
	start := earliestReading(c.began, made)
	// Arriving changed its record. If that looks earlier too, the drive's clock is behind.
	return made > 0 && made < start && c.after[path].changed >= start
}

// leaveWhatWasMovedIn leaves out what came from a place that the first snapshot
// lacks. Undo removes what a command created, and this would be the only copy.
func (c *comparison) leaveWhatWasMovedIn() {
	var old []string
	for path := range c.come {
		if c.after[path].links <= 1 && c.predatesCommand(path) {
			old = append(old, path)
		}
	}
	if len(old) == 0 {
		return
	}
	known := make(map[fileID]bool, len(c.before))
	for _, was := range c.before {
		known[was.id()] = true
	}
	left := pathSet{}
	for _, path := range old {
		switch {
		case known[c.after[path].id()]:
		case c.before[path] != nil:
			c.command.lose(Overwritten, "the file that was moved to "+c.Name(path))
		default:
			left[path] = true
			c.command.Uncovered = append(c.command.Uncovered, c.Name(path)+" was moved in from a place that undo does not see, so undo leaves it")
		}
	}
	maps.DeleteFunc(c.come, func(path string, _ bool) bool { return left.covering(path) != "" })
}

// predates reports whether the drive says that a file was made before a moment.
func predates(path string, moment time.Time) bool {
	made := born(path)
	return made > 0 && made < earliestReading(moment, made)
}

// loseUnseen notes those of the paths, where undo does not look, that are gone.
func (c *comparison) loseUnseen(paths []string) {
	gone := slices.DeleteFunc(slices.Sorted(slices.Values(paths)), exists)
	byPlace := map[string][]string{}
	for _, path := range gone {
		place := "outside the project"
		if c.scope().skips(path) {
			place = "the paths in undo.skip"
		}
		byPlace[place] = append(byPlace[place], c.Name(path))
	}
	for place, names := range byPlace {
		c.command.Uncovered = append(c.command.Uncovered, "what went from "+place+": "+text.SomeOf(names, 3))
		c.command.lose(Overwritten, names[0])
	}
}
