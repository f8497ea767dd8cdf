package executor

import (
	"context"

	"tend/internal/files/change"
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
