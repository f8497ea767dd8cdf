package write

import (
	"context"
	"io"
	"io/fs"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/client/remote"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/tool"
)

// remotely plans a change to a file on another machine as it would a local
// one, and proposes the outcome as an action.
func remotely(ctx context.Context, env *tool.Env, address string, plan func(*tool.Env) (tool.Proposal, error)) (tool.Proposal, error) {
	file, tag, selected, err := env.OpenRemote(ctx, address, "change")
	if err != nil {
		return nil, err
	}
	if selected != "" {
		return nil, fault.New(fault.Unsupported, "on another machine only whole text files can be changed. Leave out :%s.", text.Clip(selected, 80))
	}
	there := *env
	there.Elsewhere = (&tool.Elsewhere{File: file, Tag: tag})
	if file.Info != nil {
		there.Elsewhere.Data, err = file.Bytes(ctx)
		if err != nil {
			return nil, err
		}
	}
	proposed, err := plan(&there)
	files, _ := proposed.(tool.FileChanges)
	if err != nil || len(files.Items) == 0 {
		return proposed, err
	}
	if err := file.Writable(ctx); err != nil {
		return nil, err
	}
	items, preview := files.Items, change.Describe(files.Plan, func(name string) string { return name })
	return tool.Action{
		Summary: preview.Summary(), Preview: &preview, Detail: "On " + file.Login + ", " + text.VisibleLine(file.Path) + ":",
		Scope: "the files of " + file.Login, Host: file.Host.Name, Port: file.Host.Port, Target: file.Login + file.Path,
		Timeout: 3 * remote.TransferTime,
		Do: func(ctx context.Context, _ io.Writer) (tool.Result, error) {
			if err := file.Store(ctx, there.Elsewhere.Data, items[0].After.Data); err != nil {
				return tool.Result{}, err
			}
			env.Revisions.Applied(items)
			return stored(preview, items[0]), nil
		},
	}, nil
}

func stored(preview change.Preview, item change.Item) tool.Result {
	written, data := tool.Written(item.To, item.After.Hash), tool.NewChangeData(preview)
	data.Wrote(written)
	return tool.Result{
		Text: "done: " + preview.Summary() + " (cannot be undone)\n" + text.VisibleLine(written.Path) + "#" + written.Tag + "\n" + preview.Remarks(),
		Data: data,
	}
}

func remoteDraft(file *tool.Elsewhere) *change.Draft {
	var mode fs.FileMode
	if file.Info != nil {
		mode = file.Info.Mode()
	}
	return change.NewDraftOf(file.Name, file.Data, mode)
}

func remoteClaim(file *tool.Elsewhere, expected string, need revision.Need) (revision.Claim, error) {
	named, err := oneRevision(file.Name, file.Tag, expected)
	return revision.Claim{Path: file.AsPath(), Named: named, Need: need}, err
}
