package executor

import (
	"context"

	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

// changeRows carries out a change to a database. For rules, grants and denials it is a change to that file.
func (e *Executor) changeRows(ctx context.Context, c *running, view *workspace.View, plan change.Plan) (tool.Result, error) {
	rows := plan.Rows
	if err := view.Check(rows.Database, workspace.Read|workspace.Change); err != nil {
		return tool.Result{}, err
	}
	effect := policy.RowChange(rows, view.Name)
	data := tool.NewChangeData(effect.Preview)
	data.DryRun = e.DryRun
	if e.DryRun {
		return tool.Result{OK: true, Text: data.Preview, Data: data}, nil
	}
	if err := e.approveChange(ctx, c, effect); err != nil {
		return tool.Result{}, err
	}
	made, err := e.Journal.CommitRows(ctx, e.turn, rows)
	if err != nil {
		return tool.Result{}, err
	}
	e.Revisions.AppliedParts(made.Parts)
	data.Turn = e.turn.Turn
	data.Wrote(written(view, change.Plan{Parts: made.Parts})...)
	// A new key or a time stamp is known only now.
	preview := policy.RowChange(made, view.Name).Preview
	return tool.Result{OK: true, Text: receipt(preview, data.Files), Data: data, Change: &preview}, nil
}
