package executor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

// maxListed is how many files a result's text names. Of more, it gives only
// a sample, as a model has to list them anyway.
const maxListed, sampled = 40, 8

func written(view *workspace.View, plan change.Plan) []tool.WrittenFile {
	var files []tool.WrittenFile
	// A part is named in place of its file, as its revision guards the next change there.
	named := map[string]bool{}
	for _, part := range plan.Parts {
		if part.Revision != "" {
			files, named[part.File] = append(files, tool.Written(part.Name(view.Name), part.Revision)), true
		}
	}
	for _, item := range plan.Items {
		if item.After != nil && item.After.Data != nil && !named[item.To] {
			files = append(files, tool.Written(view.Name(item.To), item.After.Hash))
		}
	}
	return files
}

// receipt tells a model what was done, without repeating the diff that it wrote.
func receipt(preview change.Preview, files []tool.WrittenFile) string {
	var lines []string
	for _, file := range files {
		lines = append(lines, text.VisibleLine(file.Path)+"#"+file.Tag)
	}
	if len(preview.Table.Rows) > 1 {
		lines = append(lines, preview.Table.Lines()...)
	}
	if len(lines) > maxListed {
		lines = append(lines[:sampled], fmt.Sprintf("[and %d more; ls or find shows them]", len(lines)-sampled))
	}
	summary := preview.Summary()
	if len(preview.Diffs) > 3 && len(preview.Diffs) == len(files) && len(preview.Table.Rows) == 0 {
		summary = "change " + text.Count(len(files), "file") // the lines below name them
	}
	return strings.Join(append([]string{"done: " + summary}, lines...), "\n") + "\n" + preview.Remarks()
}

// diffsOf returns a change's diff or, if that is too long, as many of its changed lines as fit.
func diffsOf(preview change.Preview, size int) string {
	preview.Warnings, preview.Notes = nil, nil
	diffs := preview.String()
	if len(diffs) <= size {
		return diffs
	}
	diffs = changedLines(preview)
	if len(diffs) <= size {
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
