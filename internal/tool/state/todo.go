package state

import (
	"cmp"
	"context"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/tool"
)

// maxList bounds the text of a list, as no compaction shortens it.
const maxList = 8000

type todoInput struct {
	Items []tool.Step `json:"items" jsonschema:"the whole list; empty clears it"`
}

func todoTool() *tool.Tool {
	return tool.Reader(tool.Spec{
		Name: "todo", Policy: tool.State, Lead: true,
		Subject:     func(string) string { return "" }, // the result shows the list
		Description: "Set the list of steps for a long task, and again as each is begun or completed. The user sees it, and it outlasts compaction.",
	}, todo)
}

func todo(_ context.Context, env *tool.Env, in todoInput) (tool.Answer[tool.Checklist], error) {
	list := tool.Checklist{Steps: []tool.Step{}}
	for i, step := range in.Items {
		step.Text = text.OneLine(step.Text)
		if step.Text == "" {
			return tool.Answer[tool.Checklist]{}, fault.New(fault.Invalid, "items[%d] has no text. Name the step, or leave it out.", i)
		}
		step.Status = cmp.Or(step.Status, tool.Pending)
		list.Steps = append(list.Steps, step)
	}
	shown := list.String()
	if limit := min(maxList, env.Budget); len(shown) > limit {
		return tool.Answer[tool.Checklist]{}, fault.New(fault.TooLarge, "the list has %d bytes, and the limit is %d, so it stays as it was. Use fewer or shorter steps.", len(shown), limit)
	}
	return tool.Answer[tool.Checklist]{Text: cmp.Or(shown, "The todo list is empty.\n"), Data: list}, nil
}
