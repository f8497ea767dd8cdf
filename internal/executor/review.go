package executor

import (
	"context"
	"strings"

	"tend/internal/change"
	"tend/internal/text"
)

// Review looks at the project just before an approved change is made. What it
// returns is called afterwards, and gives whole lines for the result. Both bound their own time.
type Review func(context.Context, []change.Item) (findings func(context.Context) string)

func (e *Executor) beginReview(ctx context.Context, items []change.Item) func(context.Context) string {
	if e.Review == nil {
		return func(context.Context) string { return "" }
	}
	return e.Review(ctx, items)
}

// diffsOf returns as many of a change's first lines as fit.
func diffsOf(preview change.Preview, size int) string {
	preview.Warnings, preview.Notes = nil, nil
	diffs := preview.String()
	if len(diffs) <= size {
		return diffs
	}
	head := text.Head(diffs, size)
	return head[:strings.LastIndexByte(head, '\n')+1] + "[the diff goes on; read shows the files]\n"
}
