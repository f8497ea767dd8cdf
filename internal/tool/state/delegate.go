package state

import (
	"cmp"
	"fmt"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/tool"
)

const maxTasks, maxLabel = 8, 32

type delegateInput struct {
	Tasks []tool.Task `json:"tasks" min:"1"`
}

func delegateTool(hasModel func() bool) *tool.Tool {
	return tool.Delegator(tool.Spec{
		Name: "delegate",
		Description: "Give independent tasks to child agents, which work at the same time and each return a report. " +
			"A child has your tools and rights, and knows nothing of this conversation. Give no two the same file to change.",
		Subject: subjectOf(labels),
		Health:  onlyWith(hasModel, "it needs a model. Use it in a conversation or in `tend run`."),
	}, delegate)
}

func delegate(in delegateInput) ([]tool.Task, error) {
	if len(in.Tasks) > maxTasks {
		return nil, fault.New(fault.TooLarge, "a call takes at most %d tasks, so none was begun. Send them in several calls.", maxTasks)
	}
	taken := map[string]bool{}
	for i := range in.Tasks {
		task := &in.Tasks[i]
		if strings.TrimSpace(task.Prompt) == "" {
			return nil, fault.New(fault.Invalid, "tasks[%d] has no prompt. Say what the child is to do.", i)
		}
		// The person must be able to tell who asks, and front ends put a label in brackets.
		label := strings.NewReplacer("[", "(", "]", ")").Replace(text.OneLine(task.Label))
		task.Label = cmp.Or(text.VisibleLine(text.Clip(label, maxLabel)), fmt.Sprintf("task %d", i+1))
		for taken[task.Label] {
			task.Label += fmt.Sprintf(" %d", i+1)
		}
		taken[task.Label] = true
	}
	return in.Tasks, nil
}

func labels(in delegateInput) string {
	tasks, _ := delegate(in)
	names := make([]string, len(tasks))
	for i, task := range tasks {
		names[i] = task.Label
	}
	return strings.Join(names, ", ")
}
