package journal

import (
	"slices"

	"tend/internal/change"
	"tend/internal/text"
)

// Command is what an entry knows of the command that it was seen after.
type Command struct {
	Script string `json:"script"`
	// Head is git's commit before the command, or "" if there was none. It is
	// nil for a command that was not watched.
	Head      *string  `json:"head,omitempty"`
	HeadMoved bool     `json:"head_moved,omitempty"`
	Uncovered []string `json:"uncovered,omitempty"`
}

// Explain returns the lines that go before and after a command's items in a
// listing. A nil command has none.
func (c *Command) Explain() (heading, remarks []string) {
	if c == nil {
		return nil, nil
	}
	heading = []string{"while `" + c.shortScript() + "` ran:"}
	for _, what := range c.Uncovered {
		remarks = append(remarks, "not covered: "+text.VisibleLine(what))
	}
	if c.HeadMoved {
		remarks = append(remarks, "not covered: git's HEAD moved")
	}
	return heading, remarks
}

func (c *Command) shortScript() string { return text.VisibleLine(text.Clip(c.Script, 80)) }

// warn adds to a reversal what stands against undoing the command.
func (c *Command) warn(reversal *change.Reversal, root string) {
	// Files of one commit under the HEAD of another would look like uncommitted work.
	const moved = "git's HEAD has moved, and undo does not move it back"
	if c.Head != nil && *c.Head != findRepository(root).head() && !slices.Contains(reversal.Conflicts, moved) {
		reversal.Conflicts = append(reversal.Conflicts, moved)
	}
	for _, what := range c.Uncovered {
		reversal.Notes = append(reversal.Notes, "not covered, of `"+c.shortScript()+"`: "+what)
	}
}
