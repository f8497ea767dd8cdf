package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"tend/internal/base/text"
	"tend/internal/journal"
)

var historyCommand = Command{Name: "history", Summary: "list what changed here, turn by turn", Anytime: true, Run: showHistory}

// History is the reply to /history: the project's turns, the latest first.
type History []*journal.Turn

// Latest returns the turns that a conversation shows, and a note on the others, if there are any.
func (h History) Latest() (turns History, note string) {
	const most = 10
	if len(h) <= most {
		return h, ""
	}
	return h[:most], fmt.Sprintf("`tend history` also shows %s.", text.Count(len(h)-most, "earlier turn"))
}

func (h History) String() string {
	if len(h) == 0 {
		return "No changes yet."
	}
	turns, note := h.Latest()
	var out strings.Builder
	for _, turn := range turns {
		line := turn.ID + "  (unreadable)"
		entries, err := turn.Entries()
		if err == nil && len(entries) > 0 {
			first := entries[0]
			line = fmt.Sprintf("%s  %s  %s: %s", turn.ID, first.Time.Local().Format(time.DateTime), first.By, first.Title)
		}
		if turn.Undone() {
			line += "  (undone)"
		} else if turn.PartlyUndone() {
			line += "  (partly undone)"
		}
		out.WriteString(text.VisibleLine(line) + "\n")
	}
	return out.String() + note
}

func showHistory(ctx context.Context, c *Conversation, _ string) (Reply, error) {
	turns, err := c.project.Turns(ctx, false)
	if err != nil {
		return nil, err
	}
	return History(turns), nil
}
