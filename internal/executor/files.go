package executor

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"tend/internal/change"
	"tend/internal/event"
	"tend/internal/fault"
	"tend/internal/journal"
	"tend/internal/policy"
	"tend/internal/text"
	"tend/internal/tool"
	"tend/internal/workspace"
)

const (
	// maxPreview bounds a result's data. A question always shows everything.
	maxPreview = 4 << 20
	// maxListed is how many files a result's text names. Of more, it gives only
	// a sample, as a model has to list them anyway.
	maxListed, sampled = 40, 8
)

func (e *Executor) changeFiles(ctx context.Context, c *running, view *workspace.View, plan change.Plan) (tool.Result, error) {
	if plan.Rows != nil {
		return e.changeRows(ctx, c, view, plan)
	}
	for _, item := range plan.Items {
		if err := checkPaths(view, item); err != nil {
			return tool.Result{}, err
		}
	}
	layout := change.NewLayout(plan.Items)
	if err := layout.Check(view.Name); err != nil {
		return tool.Result{}, err
	}
	forecast := e.Journal.Forecast(plan.Items, layout)
	plan.Warnings = append(plan.Warnings, forecast.Warnings...)
	effect := policy.FileChange{Items: plan.Items, Preview: change.Describe(plan, view.Name), Irreversible: forecast.Irreversible}
	data := tool.ChangeData{Preview: text.Valid(text.Clip(effect.Detail(), maxPreview)), Warnings: effect.Preview.Warnings, DryRun: e.DryRun}
	if len(plan.Items) == 0 {
		data.SHA256, data.Tag = plan.Unchanged, change.Tag(plan.Unchanged)
		return tool.Result{OK: true, Text: "nothing to change: it is already so\n" + effect.Preview.Remarks(), Data: data}, nil
	}
	if e.DryRun {
		return tool.Result{OK: true, Text: data.Preview, Data: data}, nil
	}
	if err := e.Journal.Ready(); err != nil {
		return tool.Result{}, err
	}
	if _, err := e.approve(ctx, c, effect); err != nil {
		return tool.Result{}, err
	}
	findings := e.beginReview(ctx, plan.Items)
	err := e.Journal.Commit(ctx, journal.Request{
		Author: e.turn, Items: plan.Items, Parts: plan.Parts, AcceptLoss: forecast.Irreversible,
		Progress: func(done, total int64) { e.Emit(event.Progress{CallID: c.ID, Done: done, Total: total}) },
	})
	if err != nil {
		return tool.Result{}, err
	}
	e.Revisions.Applied(plan.Items)
	e.Revisions.AppliedParts(plan.Parts)
	data.Turn, data.Files = e.turn.Turn, written(view, plan)
	if len(data.Files) == 1 {
		data.SHA256, data.Tag = data.Files[0].SHA256, data.Files[0].Tag
	}
	said := receipt(effect.Preview, data.Files) + findings(ctx)
	if plan.Unseen {
		said += diffsOf(effect.Preview, e.Budget()/8)
	}
	return tool.Result{OK: true, Text: said, Data: data, Change: &effect.Preview}, nil
}

// checkPaths applies the path rules to all that an item touches, whatever the
// tool checked while it planned.
func checkPaths(view *workspace.View, item change.Item) error {
	was := item.From
	if item.Created() {
		was = item.After.Source
	}
	var err error
	switch {
	case item.Leaves() && view.IsRoot(item.From):
		return fault.New(fault.Protected, "%s is a root, which cannot be moved or deleted. Name what is in it instead.", view.Name(item.From))
	case item.Removed() && item.Before.Data == nil:
		err = view.Check(was, workspace.Change)
	case !item.Created():
		err = view.Check(was, workspace.Read|workspace.Change)
	case was != "":
		err = view.Check(was, workspace.Read)
	}
	if err != nil || !item.Arrives() {
		return err
	}
	if err := cmp.Or(view.Check(item.To, workspace.Change), view.CheckNewName(item.To, filepath.Base(was))); err != nil {
		return err
	}
	if !item.Moved || item.Before.Kind != change.Folder {
		return nil
	}
	// What cannot be listed has no name to check, and stays as unreadable where it goes.
	return filepath.WalkDir(item.From, func(path string, _ fs.DirEntry, _ error) error {
		return cmp.Or(view.Check(path, workspace.Read|workspace.Change), view.Check(item.To+path[len(item.From):], workspace.Change))
	})
}

func written(view *workspace.View, plan change.Plan) []tool.WrittenFile {
	var files []tool.WrittenFile
	// A part is named in place of its file, as its revision guards the next change there.
	named := map[string]bool{}
	for _, part := range plan.Parts {
		if part.Revision != "" {
			files, named[part.File] = append(files, tool.WrittenFile{Path: part.Name(view.Name), SHA256: part.Revision, Tag: change.Tag(part.Revision)}), true
		}
	}
	for _, item := range plan.Items {
		if item.After != nil && item.After.Data != nil && !named[item.To] {
			files = append(files, tool.WrittenFile{Path: view.Name(item.To), SHA256: item.After.Hash, Tag: change.Tag(item.After.Hash)})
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
	return strings.Join(append([]string{"done: " + preview.Summary()}, lines...), "\n") + "\n" + preview.Remarks()
}
