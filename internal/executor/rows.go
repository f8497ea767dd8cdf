package executor

import (
	"context"

	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

// rowsOperation changes a database. For rules, grants and denials it is a change to that file.
type rowsOperation struct {
	e      *Executor
	view   *workspace.View
	rows   *change.RowPlan
	change policy.FileChange
}

func (e *Executor) prepareRows(view *workspace.View, rows *change.RowPlan) (operation, error) {
	if err := view.Check(rows.Database, workspace.Read|workspace.Change); err != nil {
		return nil, err
	}
	return rowsOperation{e: e, view: view, rows: rows, change: policy.RowChange(rows, view.Name)}, nil
}

func (o rowsOperation) effect() (policy.Effect, error) { return o.change, o.e.Journal.Ready() }

func (o rowsOperation) preview() (tool.Result, error) {
	data := tool.NewChangeData(o.change.Preview)
	data.DryRun = true
	return tool.Result{OK: true, Text: data.Preview, Data: data}, nil
}

func (o rowsOperation) act(ctx context.Context, _ policy.Key) (tool.Proposal, error) {
	made, err := o.e.Journal.CommitRows(ctx, o.e.turn, o.rows)
	if err != nil {
		return nil, err
	}
	o.e.Revisions.AppliedParts(made.Parts)
	data := tool.NewChangeData(o.change.Preview)
	data.Turn = o.e.turn.Turn
	data.Wrote(written(o.view, change.Plan{Parts: made.Parts})...)
	// A new key or a time stamp is known only now.
	preview := policy.RowChange(made, o.view.Name).Preview
	return tool.Result{OK: true, Text: receipt(preview, data.Files), Data: data, Change: &preview}, nil
}
