package tool

import (
	"fmt"
	"strings"
)

// Checklist is the data of a result that replaces the conversation's list of
// steps. Front ends show it, and the agent keeps it before the model.
type Checklist struct {
	Steps []Step `json:"items"`
}

// Step is an item of a checklist.
type Step struct {
	Text   string     `json:"text" min:"1"`
	Status StepStatus `json:"status,omitempty" enum:"pending,in_progress,completed"`
}

// StepStatus is how far a step has come.
type StepStatus string

// The statuses.
const (
	Pending    StepStatus = "pending"
	InProgress StepStatus = "in_progress"
	Completed  StepStatus = "completed"
)

// Progress says how many of the steps are done.
func (c Checklist) Progress() string {
	done := 0
	for _, step := range c.Steps {
		if step.Status == Completed {
			done++
		}
	}
	return fmt.Sprintf("%d of %d done", done, len(c.Steps))
}

// Lines returns each step after its mark.
func (c Checklist) Lines() []string {
	lines := make([]string, len(c.Steps))
	for i, step := range c.Steps {
		lines[i] = map[StepStatus]string{Pending: "[ ] ", InProgress: "[>] ", Completed: "[x] "}[step.Status] + step.Text
	}
	return lines
}

// String returns the list as a model gets it, or "" if there are no steps.
func (c Checklist) String() string {
	if len(c.Steps) == 0 {
		return ""
	}
	return "Todo list, " + c.Progress() + ":\n" + strings.Join(c.Lines(), "\n") + "\n"
}
