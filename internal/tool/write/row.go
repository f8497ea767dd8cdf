package write

import (
	"context"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/format/sqlite"
)

func (at *inside) isRow() bool {
	_, ok := at.format.(sqlite.Format)
	return ok
}

func (p *proposal) deleteRows(ctx context.Context, rows []*inside, rest deleteInput) (change.Plan, error) {
	if len(rest.Paths) > 0 || slices.ContainsFunc(rows, func(at *inside) bool { return at.path.Abs != rows[0].path.Abs }) {
		return change.Plan{}, fault.New(fault.Invalid, "rows are deleted in one transaction of their database. Give the rows of each database a call of their own.")
	}
	if err := p.checkAll(rest.Expected, nil); err != nil {
		return change.Plan{}, err
	}
	return p.planRows(ctx, rows, change.RowEdit{Delete: true})
}

// planRows rehearses the same edit on rows of one database, which shows all that it would change.
func (p *proposal) planRows(ctx context.Context, rows []*inside, edit change.RowEdit) (change.Plan, error) {
	database := rows[0].path
	if database.Info.Mode()&0o222 == 0 {
		return change.Plan{}, fault.New(fault.Failed, "%s is marked read-only, so SQLite cannot change it. Make it writable first.", database.Name)
	}
	rehearsal, err := sqlite.Rehearse(ctx, database.Abs, database.Name)
	if err != nil {
		return change.Plan{}, err
	}
	defer rehearsal.Close()
	need := revision.Whole
	if edit.Delete {
		need = revision.IfKnown
	}
	var edits []change.RowEdit
	for _, at := range rows {
		row, err := rehearsal.Row(at.selector)
		if err != nil {
			return change.Plan{}, err
		}
		path := workspace.Path{Abs: database.Abs + ":" + row.Name, Name: database.Name + ":" + row.Name}
		if err := p.env.Revisions.CheckPart(revision.Claim{Path: path, Named: at.named, Need: need}, row.Revision, row.Content); err != nil {
			return change.Plan{}, err
		}
		edit.Selector, edit.Revision = row.Name, row.Revision
		if !slices.Contains(edits, edit) {
			edits = append(edits, edit)
		}
	}
	plan, err := rehearsal.Edit(edits)
	if err != nil || len(plan.Rows) == 0 && plan.Irreversible == "" {
		return change.Plan{Unchanged: edits[0].Revision}, err
	}
	return change.Plan{Rows: plan}, nil
}
