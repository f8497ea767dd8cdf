package integration

import (
	"cmp"
	"context"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/client/lsp"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

type lspEditInput struct {
	Action string `json:"action" enum:"rename,format,organize_imports,code_action"`
	Path   string `json:"path" min:"1"`
	symbolInput
	NewName  string `json:"new_name,omitempty"`
	Title    string `json:"title,omitempty" jsonschema:"as the lsp tool's code_actions lists it for the same place"`
	Expected string `json:"expected_sha256,omitempty"`
}

func (l languageTools) edit(ctx context.Context, env *tool.Env, in lspEditInput) (tool.Proposal, error) {
	path, tag, err := taggedPath(env, in.Path, workspace.Read|workspace.Change)
	if err != nil {
		return nil, err
	}
	kind, content, err := l.source(path)
	if err != nil {
		return nil, err
	}
	guard := func() error {
		draft := change.NewDraft(env.Files.Name)
		return cmp.Or(
			env.Revisions.Check(draft, revision.Claim{Path: path, Named: cmp.Or(tag, in.Expected)}),
			env.Revisions.Check(draft, revision.Claim{Path: path, Named: cmp.Or(in.Expected, tag)}),
		)
	}
	if err := cmp.Or(guard(), in.check(path, content)); err != nil {
		return nil, err
	}
	return l.using(ctx, kind, func(ctx context.Context, server *lsp.Server) (tool.Proposal, error) {
		plan, err := in.plan(ctx, server, env.Files, path)
		// The question about the server came between the first check and now.
		if err = cmp.Or(guard(), err); err != nil {
			return nil, err
		}
		for _, item := range plan.Items {
			if item.Created() || item.From == path.Abs {
				continue
			}
			other := workspace.Path{Abs: item.From, Name: env.Files.Name(item.From)}
			if err := env.Revisions.Check(change.NewDraft(env.Files.Name), revision.Claim{Path: other}); err != nil {
				return nil, err
			}
		}
		plan.Unseen = true
		return tool.FileChanges{Plan: plan}, nil
	})
}

// check finds what is wrong with a call without a server.
func (in lspEditInput) check(path workspace.Path, content *lsp.Text) (err error) {
	switch in.Action {
	case "rename":
		if !lsp.IsName(in.NewName) {
			return fault.New(fault.Invalid, "rename needs `new_name`, and %q is not a name. Give the bare name, with no spaces, dots or brackets.", text.Clip(in.NewName, 80))
		}
		_, err = content.Candidates(in.address(path), path.Name)
	case "code_action":
		_, err = content.Selected(in.selection(path))
	}
	return err
}

func (in lspEditInput) plan(ctx context.Context, server *lsp.Server, view *workspace.View, path workspace.Path) (change.Plan, error) {
	switch in.Action {
	case "rename":
		return server.Rename(ctx, view, in.address(path), in.NewName)
	case "format":
		return server.Format(ctx, view, path.Abs)
	case "organize_imports":
		return server.OrganizeImports(ctx, view, path.Abs)
	default:
		return server.Act(ctx, view, in.selection(path), in.Title)
	}
}
