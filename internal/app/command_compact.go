package app

import (
	"context"

	"tend/internal/model"
)

var compactCommand = Command{Name: "compact", Usage: "[FOCUS | show]", Summary: "summarise to make room, or show the summary", Run: compact}

// Spent is what a command's requests to the model used. It comes also with an error.
type Spent struct{ model.Usage }

// String is empty, as notices report on the work.
func (Spent) String() string { return "" }

func compact(ctx context.Context, c *Conversation, focus string) (Reply, error) {
	if focus == "show" {
		return showSummary(c), nil
	}
	used, err := c.Compact(ctx, focus)
	if err == nil {
		c.project.Notify("`/compact show` prints the summary.")
	}
	return Spent{used}, err
}

func showSummary(c *Conversation) Reply {
	for _, message := range c.History() {
		if message.Digest != nil {
			return Text(message.Digest.Summary)
		}
	}
	return Text("Nothing has been summarised. /compact does that.")
}
