package state

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"tend/internal/model"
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
		Name: model.LoadTools, Policy: tool.State, Core: true, Index: true,
		Description: "Load more tools (no names describes them):",
	}, load)
}

func load(ctx context.Context, env *tool.Env, in loadInput) (tool.Answer[loadData], error) {
	data := loadData{Loaded: []string{}, Available: []string{}}
	for _, t := range env.Toolset.OnDemand() {
		data.Available = append(data.Available, t.Name)
	}
	if len(in.Names) == 0 {
		return tool.Answer[loadData]{Text: cmp.Or(describeTools(ctx, env.Toolset), "There are no more tools.\n"), Data: data}, nil
	}
	var wanted []*tool.Tool
	var remarks string
	for _, name := range in.Names {
		found, err := toolsNamed(ctx, env.Toolset, name)
		if err != nil {
			return tool.Answer[loadData]{}, err
		}
		if weight(found) > env.Budget/2 && len(found) > 1 {
			remarks += name + " has too many tools to load at once. Name those that you need: " + joinNames(found) + "\n"
		} else {
			wanted = append(wanted, found...)
		}
		if t, err := env.Toolset.Find(name); err == nil && t.Members != nil {
			remarks += t.Members.Advice()
		}
	}
	for _, t := range wanted {
		env.Toolset.Load(t)
		data.Loaded = append(data.Loaded, t.Name)
	}
	return tool.Answer[loadData]{Text: "Loaded " + cmp.Or(joinNames(wanted), "nothing") + ".\n" + remarks, Data: data}, nil
}

// toolsNamed returns the tool with a name, or the members that it stands for.
func toolsNamed(ctx context.Context, toolset *tool.Toolset, name string) ([]*tool.Tool, error) {
	t, err := toolset.FindOrDiscover(ctx, name, toolset.Admit)
	if err == nil {
		err = toolset.Admit(t)
	}
	if err != nil || t.Members == nil {
		return []*tool.Tool{t}, err
	}
	members, err := t.Members.Discover(ctx)
	return admitted(toolset, members), err
}

func admitted(toolset *tool.Toolset, tools []*tool.Tool) []*tool.Tool {
	return slices.DeleteFunc(slices.Clone(tools), func(t *tool.Tool) bool { return toolset.Admit(t) != nil })
}

// describeTools does not wait long for a server, whose own name then stands for its tools.
func describeTools(ctx context.Context, toolset *tool.Toolset) string {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	toolset.Discover(ctx, toolset.Admit)
	var listing strings.Builder
	for _, t := range toolset.OnDemand() {
		listing.WriteString(t.Name + ": " + t.Description)
		if t.Members != nil {
			listing.WriteString(" " + joinNames(admitted(toolset, t.Members.Known())))
		}
		listing.WriteString("\n")
	}
	return listing.String()
}

func weight(tools []*tool.Tool) (bytes int) {
	for _, t := range tools {
		bytes += t.Weight()
	}
	return bytes
}

func joinNames(tools []*tool.Tool) string {
	names := make([]string, len(tools))
	for i, t := range tools {
		names[i] = t.Name
	}
	return strings.Join(names, ", ")
}
