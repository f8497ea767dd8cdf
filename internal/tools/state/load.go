package state

import (
	"cmp"
	"context"
	"strings"

	"tend/internal/tool"
)

type loadInput struct {
	Names []string `json:"names,omitempty"`
}

type loadData struct {
	Loaded    []string `json:"loaded"`
	Available []string `json:"available" jsonschema:"the tools that load on demand"`
}

func loadTool() *tool.Tool {
	return tool.Reader(tool.Spec{
		Name: "load_tools", Policy: tool.State, Core: true, Index: true,
		Description: "Add more tools by name, or describe them if no names are given:",
	}, load)
}

func load(_ context.Context, env *tool.Env, in loadInput) (tool.Answer[loadData], error) {
	data := loadData{Loaded: []string{}, Available: []string{}}
	var listing strings.Builder
	for _, t := range env.Shelf.OnDemand() {
		data.Available = append(data.Available, t.Name)
		listing.WriteString(t.Name + ": " + t.Description + "\n")
	}
	if len(in.Names) == 0 {
		return tool.Answer[loadData]{Text: cmp.Or(listing.String(), "There are no more tools.\n"), Data: data}, nil
	}
	var wanted []*tool.Tool
	for _, name := range in.Names {
		t, err := env.Shelf.Find(name)
		if err == nil {
			err = env.Shelf.Admit(t)
		}
		if err != nil {
			return tool.Answer[loadData]{}, err
		}
		wanted, data.Loaded = append(wanted, t), append(data.Loaded, t.Name)
	}
	for _, t := range wanted {
		env.Shelf.Load(t)
	}
	return tool.Answer[loadData]{Text: "Loaded " + strings.Join(data.Loaded, ", ") + ".\n", Data: data}, nil
}
