package write

import (
	"context"

	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

// textChange is a call that changes one text file. It finds the tree that the
// file lies in (the disk, a container or another machine), so that the tool
// itself is written once, against a draft.
type textChange struct {
	path, expected, encoding string
	access                   workspace.Access
	need                     revision.Need
	// creates is set if the file need not exist, and takesParts if it may be an entry or a cell.
	creates, takesParts bool
	// row is the edit to make if the path names a row of a database, or nil if the tool takes none.
	row   *change.RowEdit
	apply func(*proposal, textTarget) error
}

// textTarget is the file of a textChange, in the tree of its draft.
type textTarget struct {
	revision.Claim
	exists bool
	// contentName tells its kind. For a compressed file it lacks the last extension.
	contentName string
}

func wholeFile(claim revision.Claim) textTarget {
	return textTarget{Claim: claim, exists: claim.Path.Info != nil, contentName: claim.Path.Name}
}

func (call textChange) propose(ctx context.Context, env *tool.Env) (tool.Proposal, error) {
	if address, ok := tool.RemoteAddress(call.path); ok {
		return call.onHost(ctx, env, address)
	}
	plan, err := call.planLocally(ctx, newProposal(env))
	return tool.Changes(plan), err
}

func (call textChange) planLocally(ctx context.Context, p *proposal) (change.Plan, error) {
	if !call.takesParts {
		return call.onDisk(p)
	}
	at, err := p.inside(call.path, call.expected)
	switch {
	case err != nil:
		return change.Plan{}, err
	case at == nil:
		return call.onDisk(p)
	case at.isCells && call.row != nil:
		return p.planCells(ctx, at, call.row.Content)
	case at.isRow() && call.row != nil:
		return p.planRows(ctx, []*inside{at}, *call.row)
	}
	return call.inContainer(ctx, p, at)
}

func (call textChange) onDisk(p *proposal) (change.Plan, error) {
	claim, err := p.claim(call.path, call.expected, call.access, call.need)
	if err != nil {
		return change.Plan{}, err
	}
	file := wholeFile(claim)
	if file.exists { // its diff would show what a private file holds
		if err := p.env.Files.Check(claim.Path.Abs, workspace.Read); err != nil {
			return change.Plan{}, err
		}
	}
	if err := call.apply(p, file); err != nil {
		return change.Plan{}, err
	}
	return p.plan()
}
