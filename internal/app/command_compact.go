package app

import (
	"context"

	"tend/internal/model"
)

var compactCommand = Command{Name: "compact", Usage: "[FOCUS]", Summary: "summarise the conversation to make room", Run: compact}

// Spent is what a command's requests to the model used. It comes also with an error.
type Spent struct{ model.Usage }

// String is empty, as notices report on the work.
func (Spent) String() string { return "" }

func compact(ctx context.Context, c *Conversation, focus string) (Reply, error) {
	used, err := c.Compact(ctx, focus)
	return Spent{used}, err
}
