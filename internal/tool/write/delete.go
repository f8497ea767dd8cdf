package write

import (
	"cmp"
	"context"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

type deleteInput struct {
	Paths     []string  `json:"paths" min:"1"`
	Recursive bool      `json:"recursive,omitempty" jsonschema:"needed for a folder that is not empty"`
	Expected  revisions `json:"expected_sha256,omitempty" jsonschema:"path to revision"`
}

func deleteTool() *tool.Tool {
	return tool.Changer(tool.Spec{
		Name:        "file_delete",
		Description: "Delete files, links, folders, archive entries, notebook cells or database rows, all or none. The user can undo it.",
	}, deleteFiles)
}

func deleteFiles(ctx context.Context, env *tool.Env, in deleteInput) (change.Plan, error) {
	p := newProposal(env)
	in, parts, err := p.sortOutParts(in)
	if err != nil {
		return change.Plan{}, err
	}
	if slices.ContainsFunc(parts, (*inside).isRow) {
		return p.deleteRows(ctx, parts, in)
	}
	if err := p.deleteParts(ctx, parts, in.Recursive); err != nil {
		return change.Plan{}, err
	}
	nodes, err := p.doomed(in)
	if err != nil {
		return change.Plan{}, err
	}
	for _, node := range nodes {
		if err := cmp.Or(p.checkKnownWithin(ctx, node, in.Recursive), p.pin(node)); err != nil {
			return change.Plan{}, err
		}
	}
	for _, node := range nodes {
		p.Detach(node)
	}
	// A folder whose entries are all named too is empty by now.
	for _, node := range nodes {
		held, err := p.Children(node)
		if err != nil {
			return change.Plan{}, err
		}
		if len(held) > 0 && !in.Recursive {
			return change.Plan{}, fault.New(fault.Invalid, "%s is a folder that holds %s. Set recursive to delete it with all that is in it.", p.name(node.Origin()), text.Count(len(held), "item"))
		}
	}
	return p.plan()
}

// doomed finds the named nodes, and checks the revisions that the call gives.
func (p *proposal) doomed(in deleteInput) ([]*change.Node, error) {
	claims := make([]revision.Claim, len(in.Paths))
	touched := map[string]bool{}
	for i, typed := range in.Paths {
		claim, err := p.claim(typed, "", workspace.Change|workspace.Itself, revision.IfKnown)
		if err := cmp.Or(refuseEmpty(typed), err); err != nil {
			return nil, err
		}
		claims[i], touched[claim.Path.Abs] = claim, true
	}
	if err := p.checkAll(in.Expected, touched); err != nil {
		return nil, err
	}
	nodes := make([]*change.Node, len(claims))
	for i, claim := range claims {
		var err error
		nodes[i], err = p.existing(claim)
		if err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

// checkKnownWithin is checkKnown for a node and, if deep, for all that it holds.
func (p *proposal) checkKnownWithin(ctx context.Context, node *change.Node, deep bool) error {
	if err := cmp.Or(ctx.Err(), p.checkKnown(node)); err != nil || !deep {
		return err
	}
	held, err := p.Children(node)
	for i := 0; err == nil && i < len(held); i++ {
		err = p.checkKnownWithin(ctx, held[i], deep)
	}
	return err
}
