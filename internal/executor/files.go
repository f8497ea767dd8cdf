package executor

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"

	"tend/internal/base/fault"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/journal"
	"tend/internal/tool"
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
	data := tool.NewChangeData(effect.Preview)
	data.DryRun = e.DryRun
	if len(plan.Items) == 0 {
		data.SHA256, data.Tag = plan.Unchanged, change.Tag(plan.Unchanged)
		return tool.Result{OK: true, Text: "nothing to change: it is already so\n" + effect.Preview.Remarks(), Data: data}, nil
	}
	if e.DryRun {
		return tool.Result{OK: true, Text: data.Preview, Data: data}, nil
	}
	if err := e.approveChange(ctx, c, effect); err != nil {
		return tool.Result{}, err
	}
	findings := e.beginReview(ctx, plan.Items)
	err := e.Journal.Commit(ctx, journal.Request{
		Author: e.turn, Items: plan.Items, Parts: plan.Parts, AcceptLoss: forecast.Irreversible,
		Progress: e.progress(c),
	})
	if err != nil {
		return tool.Result{}, err
	}
	e.Revisions.Applied(plan.Items)
	e.Revisions.AppliedParts(plan.Parts)
	data.Turn = e.turn.Turn
	data.Wrote(written(view, plan)...)
	said := receipt(effect.Preview, data.Files) + findings(ctx)
	if plan.Unseen {
		said += diffsOf(effect.Preview, e.Budget()/8)
	}
	return tool.Result{OK: true, Text: said, Data: data, Change: &effect.Preview}, nil
}

// approveChange asks nobody about a change that the store could not take.
func (e *Executor) approveChange(ctx context.Context, c *running, effect policy.FileChange) error {
	if err := e.Journal.Ready(); err != nil {
		return err
	}
	_, err := e.approve(ctx, c, effect)
	return err
}

// progress tells the front end how far a call's copying has come.
func (e *Executor) progress(c *running) func(done, total int64) {
	return func(done, total int64) { e.Emit(event.Progress{CallID: c.ID, Done: done, Total: total}) }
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
