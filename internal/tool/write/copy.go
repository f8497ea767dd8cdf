package write

import (
	"cmp"
	"context"

	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

func copyTool() *tool.Tool {
	return tool.Changer(tool.Spec{
		Name: "file_copy", Organize: true,
		Description: "Copy files and folders, with their times and modes. Put all in one call: the items happen at once or not at all, and missing folders are made.",
	}, copyFiles)
}

func copyFiles(ctx context.Context, env *tool.Env, in transferInput) (change.Plan, error) {
	p := newProposal(env)
	all, err := p.transfers(ctx, in, workspace.Read)
	if err == nil {
		err = p.guardReplaced(all, in.OnConflict)
	}
	if err == nil && in.OnConflict == skipIt {
		all, err = p.withoutSkipped(all, func(*transfer) error { return nil })
	}
	if err != nil {
		return change.Plan{}, err
	}
	// Every copy is taken before any arrives, so none holds another.
	for _, t := range all {
		t.node, err = p.Copy(t.node)
		if err != nil || ctx.Err() != nil {
			return change.Plan{}, cmp.Or(err, ctx.Err())
		}
	}
	if err := p.place(all, in.OnConflict); err != nil {
		return change.Plan{}, err
	}
	return p.plan()
}
