package write

import (
	"context"

	"tend/internal/files/change"
	"tend/internal/tool"
)

type mkdirInput struct {
	Paths []string `json:"paths" min:"1"`
}

func mkdirTool() *tool.Tool {
	return tool.Changer(tool.Spec{
		Name: "file_mkdir", Organize: true,
		Description: "Make folders, with their parents. Moving, copying and writing make missing folders by themselves.",
	}, mkdir)
}

func mkdir(_ context.Context, env *tool.Env, in mkdirInput) (change.Plan, error) {
	p := newProposal(env)
	var present []string
	for _, typed := range in.Paths {
		if err := refuseEmpty(typed); err != nil {
			return change.Plan{}, err
		}
		to, err := p.target(typed)
		if err != nil {
			return change.Plan{}, err
		}
		if to.folder.Info != nil && to.folder.Info.IsDir() {
			present = append(present, to.entry.Name)
		} else if _, err := p.Mkdir(to.entry.Abs); err != nil {
			return change.Plan{}, err
		}
	}
	p.noteAll("already there", present)
	return p.plan()
}
