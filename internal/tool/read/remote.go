package read

import (
	"context"

	"tend/internal/tool"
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
