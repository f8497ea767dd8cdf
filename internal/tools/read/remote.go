package read

import (
	"context"

	"tend/internal/remote"
	"tend/internal/tool"
	"tend/internal/workspace"
)

// Remote is the scheme of ssh:// addresses.
func Remote(ctx context.Context, env *tool.Env, address string) (tool.Resource, error) {
	file, _, selected, err := env.OpenRemote(ctx, address, "read")
	if err != nil {
		return tool.Resource{}, err
	}
	if file.Info == nil {
		env.Revisions.Forget(file.Name)
	}
	content, size, err := file.Reader(ctx)
	return tool.Resource{Name: file.Name, Selector: selected, Content: content, Size: size}, err
}

// entriesAt lists a folder on this machine or another.
func entriesAt(ctx context.Context, env *tool.Env, typed string) ([]string, error) {
	if address, ok := tool.RemoteAddress(typed); ok {
		file, err := env.Machines.Open(ctx, env.Net, remote.Request{Addresses: []string{address}, Verb: "list"})
		if err != nil {
			return nil, err
		}
		return file.Entries(ctx)
	}
	path, err := env.Files.Existing(typed, workspace.Look)
	if err != nil {
		return nil, err
	}
	return entriesOf(path)
}
