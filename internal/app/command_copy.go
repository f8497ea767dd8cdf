package app

import (
	"context"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/model"
)

var copyCommand = Command{
	Name: "copy", Summary: "copy the last answer to the clipboard", Run: copyAnswer,
	Offered: func(front FrontEnd) bool { return front.Dialog != nil },
}

// Copy is text that the front end puts on the clipboard.
type Copy struct{ Text string }

func (c Copy) String() string {
	return "Sent the last answer to the clipboard: " + text.Count(len(text.Lines(c.Text)), "line") + "."
}

func copyAnswer(_ context.Context, c *Conversation, _ string) (Reply, error) {
	for _, message := range slices.Backward(c.History()) {
		if message.Role == model.Assistant && strings.TrimSpace(message.Text) != "" {
			return Copy{text.Visible(message.Text)}, nil // it may be pasted into a terminal
		}
	}
	return nil, fault.New(fault.NotFound, "there is no answer to copy yet.")
}
