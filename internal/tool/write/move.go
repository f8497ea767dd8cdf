package write

import (
	"context"
	"path/filepath"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/tool"
)

type moveInput struct {
	transferInput
	UpdateReferences bool `json:"update_references,omitempty" jsonschema:"also rewrite the paths in REAPER projects, Markdown and other text"`
}

func moveTool() *tool.Tool {
	return tool.Changer(tool.Spec{
		Name: "file_move", Organize: true,
		Description: "Move files and folders. Put all in one call: the items happen at once or not at all, and missing folders are made.",
	}, move)
}

func move(ctx context.Context, env *tool.Env, in moveInput) (change.Plan, error) {
	p := newProposal(env)
	batch, err := p.transfers(ctx, in.transferInput, carry)
	if err != nil {
		return change.Plan{}, err
	}
	all, err := p.departing(batch.transfers)
	if err == nil {
		err = p.guardReplaced(all, in.OnConflict)
	}
	if err != nil {
		return change.Plan{}, err
	}
	homes := make(map[*transfer]*change.Node, len(all))
	for _, t := range all {
		homes[t] = t.node.Parent()
		p.Detach(t.node)
	}
	if in.OnConflict == skipIt {
		all, err = p.withoutSkipped(all, func(t *transfer) error { return p.PutIn(homes[t], filepath.Base(t.from()), t.node) })
	}
	if err == nil {
		err = p.place(all, in.OnConflict)
	}
	if err == nil {
		err = p.followReferences(ctx, all, in.UpdateReferences)
	}
	if err != nil {
		return change.Plan{}, err
	}
	return p.plan()
}

// departing returns the transfers that go somewhere else, checked against what
// the conversation knows of them.
func (p *proposal) departing(all []*transfer) ([]*transfer, error) {
	var going []*transfer
	var staying []string
	seen := make(map[*change.Node]*transfer, len(all))
	for _, t := range all {
		if first := seen[t.node]; first != nil {
			return nil, fault.New(fault.Conflict, "%s would go both to %s and to %s. Give it one destination.", t.claim.Path.Name, p.name(first.to), p.name(t.to))
		}
		seen[t.node] = t
		if t.to == t.from() {
			staying = append(staying, t.claim.Path.Name)
			continue
		}
		if err := p.checkKnown(t.node); err != nil {
			return nil, err
		}
		going = append(going, t)
	}
	p.noteAll("already in place", staying)
	return going, nil
}
