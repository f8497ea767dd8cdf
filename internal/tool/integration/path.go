package integration

import (
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

// taggedPath finds an existing path that may end in #TAG. A file that has the whole name wins.
func taggedPath(env *tool.Env, typed string, access workspace.Access) (path workspace.Path, tag string, err error) {
	if whole, err := env.Files.Locate(typed, workspace.Itself); err != nil || whole.Info == nil {
		typed, tag = revision.CutTag(typed)
	}
	path, err = env.Files.Existing(typed, access)
	return path, tag, err
}
