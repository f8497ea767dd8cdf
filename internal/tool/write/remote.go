package write

import (
	"context"
	"io"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/client/remote"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/tool"
)

// onHost plans a change to a file on another machine, and proposes the outcome as an action.
func (call textChange) onHost(ctx context.Context, env *tool.Env, address string) (tool.Proposal, error) {
	file, tag, selected, err := env.OpenRemote(ctx, address, "change")
	if err != nil {
		return nil, err
	}
	if selected != "" {
		return nil, fault.New(fault.Unsupported, "on another machine only whole text files can be changed. Leave out :%s.", text.Clip(selected, 80))
	}
	plan, err := call.planOnHost(ctx, env, file, tag)
	if err != nil || len(plan.Items) == 0 {
		return tool.Changes(plan), err
	}
	if err := file.Writable(ctx); err != nil {
		return nil, err
	}
	item := plan.Items[0]
	var before []byte
	if item.Before != nil {
		before = item.Before.Data
	}
	preview := change.Describe(plan, asAddress)
	return tool.Action{
		Summary: preview.Summary(), Preview: &preview, Detail: "On " + file.Login + ", " + text.VisibleLine(file.Path) + ":",
		Scope: "the files of " + file.Login, Host: file.Host.Name, Port: file.Host.Port, Target: file.Login + file.Path,
		Timeout: 3 * remote.TransferTime,
		Do: func(ctx context.Context, _ io.Writer) (tool.Result, error) {
			if err := file.Store(ctx, before, item.After.Data); err != nil {
				return tool.Result{}, err
			}
			env.Revisions.Applied(plan.Items)
			return stored(preview, item), nil
		},
	}, nil
}

func (call textChange) planOnHost(ctx context.Context, env *tool.Env, file *remote.File, tag string) (change.Plan, error) {
	named, err := oneRevision(file.Name, tag, call.expected)
	if err != nil {
		return change.Plan{}, err
	}
	p := newProposalIn(env, file.Tree(ctx), asAddress)
	if err := call.apply(p, wholeFile(revision.Claim{Path: file.AsPath(), Named: named, Need: call.need})); err != nil {
		return change.Plan{}, err
	}
	return p.plan()
}

// asAddress names a path on another machine, which is its address already.
func asAddress(path string) string { return path }

func stored(preview change.Preview, item change.Item) tool.Result {
	written, data := tool.Written(item.To, item.After.Hash), tool.NewChangeData(preview)
	data.Wrote(written)
	return tool.Result{
		Text: "done: " + preview.Summary() + " (cannot be undone)\n" + text.VisibleLine(written.Path) + "#" + written.Tag + "\n" + preview.Remarks(),
		Data: data,
	}
}
