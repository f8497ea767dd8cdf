package journal

import (
	"slices"
	"strings"

	"tend/internal/base/text"
)

// Command is what an entry knows of the command that it was seen after.
type Command struct {
	Script string `json:"script"`
	// Head is git's commit before the command, or "" if there was none. It is
	// nil where that is not known.
	Head *string `json:"head,omitempty"`
	// HeadMoved is set if it moved, and the items do not move it back.
	HeadMoved bool `json:"head_moved,omitempty"`
	// Watched is set if its items are certainly its own. A scan cannot tell them from a person's saves.
	Watched bool `json:"watched,omitempty"`
	// Summary stands for the items in git's folders and in ignored ones.
	Summary   []string `json:"summary,omitempty"`
	Uncovered []string `json:"uncovered,omitempty"`
	// Loss is the worst that it destroyed beyond undo, and Lost names that.
	Loss Loss   `json:"loss,omitempty"`
	Lost string `json:"lost,omitempty"`
}

// migrateFromVersion1 derives the loss, which that version told only in words.
func (c *Command) migrateFromVersion1() {
	for _, what := range c.Uncovered {
		name, _, _ := strings.Cut(what, " (")
		if strings.HasSuffix(what, " was deleted") {
			c.lose(Deleted, name)
		} else if strings.HasSuffix(what, "unreadable) was changed") {
			c.lose(Overwritten, name)
		}
	}
}

func (c *Command) lose(loss Loss, name string) {
	if loss > c.Loss || loss == c.Loss && name < c.Lost {
		c.Loss, c.Lost = loss, name
	}
}

// Explain returns the lines that go before and after a command's items in a
// listing. A nil command has none.
func (c *Command) Explain() (heading, remarks []string) {
	if c == nil {
		return nil, nil
	}
	remarks = slices.Clone(c.Summary)
	for _, what := range c.Uncovered {
		remarks = append(remarks, "not covered: "+what)
	}
	if c.HeadMoved {
		remarks = append(remarks, "not covered: git's HEAD moved")
	}
	for i, remark := range remarks {
		remarks[i] = text.VisibleLine(remark)
	}
	return []string{"while `" + c.shortScript() + "` ran:"}, remarks
}

func (c *Command) shortScript() string { return shortScript(c.Script) }

func shortScript(script string) string { return text.VisibleLine(text.Clip(script, 80)) }
