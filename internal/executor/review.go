package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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

// diffsOf returns a change's diff or, if that is too long, as many of its changed lines as fit.
func diffsOf(preview change.Preview, size int) string {
	preview.Warnings, preview.Notes = nil, nil
	diffs := preview.String()
	if len(diffs) <= size {
		return diffs
	}
	if diffs = changedLines(preview); len(diffs) <= size {
		return diffs
	}
	head := text.Head(diffs, size)
	return head[:strings.LastIndexByte(head, '\n')+1] + "[the diff goes on; read shows the files]\n"
}

// changedLines leaves out the context, which is most of a wide rename's diff.
func changedLines(preview change.Preview) string {
	var out strings.Builder
	for _, diff := range preview.Diffs {
		for _, hunk := range diff.Hunks {
			fmt.Fprintf(&out, "@@ %s:%d\n", text.VisibleLine(cmp.Or(diff.To, diff.From)), hunk.NewStart+max(0, slices.IndexFunc(hunk.Lines, isChanged)))
			for _, line := range hunk.Lines {
				if isChanged(line) {
					fmt.Fprintf(&out, "%c%s\n", line.Op, text.Visible(line.Text))
				}
			}
		}
	}
	return out.String()
}

func isChanged(line change.Line) bool { return line.Op != ' ' }
