package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tend/internal/base/text"
)

// reminders is what no compaction may lose, as paragraphs to append to a message.
func (a *Agent) reminders() string {
	out := "\n\n[" + a.told + "]"
	if pinned := strings.TrimSpace(a.Pinned); pinned != "" {
		out += "\n\n" + pinned
	}
	if changed := a.changedFiles(); len(changed) > 0 {
		out += "\n\nFiles changed in this conversation:\n" + listWithin(changed, a.Executor.Budget()/3)
	}
	return out
}

func listWithin(lines []string, budget int) string {
	for i, line := range lines {
		budget -= len(line) + 1
		if budget < 0 {
			return strings.Join(append(lines[:i:i], fmt.Sprintf("and %d more, which `tend history` lists", len(lines)-i)), "\n")
		}
	}
	return strings.Join(lines, "\n")
}

// changedFiles returns the names of all that this conversation's turns changed, sorted.
func (a *Agent) changedFiles() []string {
	var began time.Time
	if a.log != nil && len(a.log.Origins) == 0 {
		began = a.log.Created
	}
	turns, _ := a.turnsSince(began) // a journal that cannot be read is reported by the next change
	var names []string
	for _, turn := range turns {
		for _, entry := range turn.entries {
			for _, item := range entry.Items() {
				name := a.Executor.Workspace.Name(cmp.Or(item.To, item.From))
				if item.Removed() {
					name += " (deleted)"
				} else if item.Moved {
					name += " (was " + a.Executor.Workspace.Name(item.From) + ")"
				}
				names = append(names, text.VisibleLine(name))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
