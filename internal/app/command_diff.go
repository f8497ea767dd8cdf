package app

import (
	"context"

	"tend/internal/files/change"
)

var diffCommand = Command{Name: "diff", Summary: "show all that this conversation changed", Anytime: true, Run: showDiff}

// Diff is the reply to /diff.
type Diff struct{ change.Preview }

func showDiff(_ context.Context, c *Conversation, _ string) (Reply, error) {
	preview, err := c.project.Journal.NetChange(c.Owns, c.project.Showable)
	if err != nil {
		return nil, err
	}
	if len(preview.Diffs)+len(preview.Table.Rows) == 0 {
		return Text("This conversation has changed nothing."), nil
	}
	return Diff{preview}, nil
}
