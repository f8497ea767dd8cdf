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

// filesOperation changes files through the journal.
type filesOperation struct {
	e      *Executor
	c      *running
	view   *workspace.View
	plan   change.Plan
	change policy.FileChange
	// scratch is set if it needs no question and no undo.
	scratch bool
}

func (e *Executor) prepareFiles(c *running, view *workspace.View, plan change.Plan) (operation, error) {
	for _, item := range plan.Items {
		if err := checkPaths(view, item); err != nil {
			return nil, err
		}
	}
	layout := change.NewLayout(plan.Items)
	if err := layout.Check(view.Name); err != nil {
		return nil, err
	}
	scratch, err := onlyScratch(view, plan.Items)
	if err != nil {
		return nil, err
	}
	if scratch {
		effect := policy.FileChange{Items: plan.Items, Preview: change.Describe(plan, view.Name)}
		return filesOperation{e: e, c: c, view: view, plan: plan, change: effect, scratch: true}, nil
	}
	forecast := e.Journal.Forecast(plan.Items, layout)
	plan.Warnings = append(plan.Warnings, forecast.Warnings...)
	effect := policy.FileChange{Items: plan.Items, Preview: change.Describe(plan, view.Name), Irreversible: forecast.Irreversible}
	return filesOperation{e: e, c: c, view: view, plan: plan, change: effect}, nil
}

func (o filesOperation) effect() (policy.Effect, error) {
	if len(o.plan.Items) == 0 || o.scratch && !o.e.Policy.AsksAbout(o.c.tool) {
		return nil, nil
	}
	return o.change, o.e.Journal.Ready()
}

func (o filesOperation) preview() (tool.Result, error) {
	data := tool.NewChangeData(o.change.Preview)
	data.DryRun = true
	if len(o.plan.Items) == 0 {
		return o.unchanged(data), nil
	}
	return tool.Result{OK: true, Text: data.Preview, Data: data}, nil
}

func (o filesOperation) act(ctx context.Context, _ policy.Key) (tool.Proposal, error) {
	e, plan := o.e, o.plan
	preview := o.change.Preview
	data := tool.NewChangeData(preview)
	if len(plan.Items) == 0 {
		return o.unchanged(data), nil
	}
	findings := e.beginReview(ctx, plan.Items)
	commit := e.Journal.Commit
	if o.scratch {
		commit = e.commitScratch
	}
	err := commit(ctx, journal.Request{
		Author: e.turn, Items: plan.Items, Parts: plan.Parts, AcceptLoss: o.change.Irreversible,
		Progress: e.progress(o.c),
	})
	if err != nil {
		return nil, err
	}
	e.Revisions.Applied(plan.Items)
	e.Revisions.AppliedParts(plan.Parts)
	data.Turn = e.turn.Turn
	data.Wrote(written(o.view, plan)...)
	said := receipt(preview, data.Files) + findings(ctx)
	if note := e.Journal.HeldBack(e.turn.Turn, plan.Items); note != "" {
		said += "[" + note + "]\n"
	}
	if plan.Unseen {
		said += diffsOf(preview, e.Budget()/8)
	}
	return tool.Result{OK: true, Text: said, Data: data, Change: &preview}, nil
}

func (o filesOperation) unchanged(data tool.ChangeData) tool.Result {
	data.SHA256 = o.plan.Unchanged
	data.Tag = change.Tag(o.plan.Unchanged)
	said := "nothing to change: it is already so\n"
	if len(o.plan.Notes) > 0 { // they tell why, such as that everything was skipped
		said = "nothing to change\n"
	}
	return tool.Result{OK: true, Text: said + o.change.Preview.Remarks(), Data: data}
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
