package write

import (
	"context"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/format/xlsx"
)

// planCells plans new content for cells of a workbook.
func (p *proposal) planCells(ctx context.Context, at *inside, content string) (change.Plan, error) {
	node, err := p.Find(at.path.Abs)
	if err != nil {
		return change.Plan{}, err
	}
	if node == nil {
		return change.Plan{}, workspace.Missing(at.path)
	}
	raw, err := p.Content(node)
	if err != nil {
		return change.Plan{}, err
	}
	cells, err := xlsx.WriteCells(ctx, fileOf(at.path, raw), at.selector, content)
	if err != nil {
		return change.Plan{}, err
	}
	part := change.Part{File: at.path.Abs, Selector: cells.After.Name, Before: cells.Before.Content, After: cells.After.Content, Revision: cells.After.Revision, Packed: true}
	if err := p.checkCells(at, node, part, cells.Before.Revision); err != nil {
		return change.Plan{}, err
	}
	if cells.Data == nil {
		return change.Plan{Unchanged: cells.Before.Revision}, nil
	}
	p.parts = append(p.parts, part)
	p.notes = append(p.notes, cells.Notes...)
	p.warnings = append(p.warnings, cells.Warnings...)
	if err := p.setContent(at.path, node, cells.Data, ""); err != nil {
		return change.Plan{}, err
	}
	return p.plan()
}

// checkCells takes the revision of the cells or that of the workbook, which reading a sheet gives. Empty cells need neither.
func (p *proposal) checkCells(at *inside, node *change.Node, part change.Part, current string) error {
	if len(part.Before) == 0 && at.named == "" {
		return nil
	}
	whole, err := p.Digest(node)
	if err != nil || len(at.named) >= 8 && strings.HasPrefix(whole, strings.ToLower(at.named)) {
		return err
	}
	claim := revision.Claim{Path: workspace.Path{Abs: part.Key(), Name: part.Name(p.name)}, Named: at.named, Need: revision.Whole}
	err = p.env.Revisions.CheckPart(claim, current, part.Before)
	if !fault.Is(err, fault.RevisionRequired) {
		return err
	}
	return p.env.Revisions.Check(p.Draft, revision.Claim{Path: at.path, Need: revision.Exact})
}
