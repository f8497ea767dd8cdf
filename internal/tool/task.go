package tool

import "context"

// Task is work for a child agent.
type Task struct {
	Label    string `json:"label,omitempty" jsonschema:"a word or two that the user sees"`
	Prompt   string `json:"prompt" min:"1" jsonschema:"all that the child needs to know, and what to report"`
	ReadOnly bool   `json:"read_only,omitempty"`
	Model    string `json:"model,omitempty" jsonschema:"the id of another model of your provider, if the user named one"`
}

// Delegation is the data of a set of tasks.
type Delegation struct {
	Reports []Report `json:"reports" jsonschema:"one for each task, in order"`
}

// Report is how a task went.
type Report struct {
	Label string `json:"label"`
	// Text is the child's last message.
	Text     string   `json:"text"`
	Error    string   `json:"error,omitempty" jsonschema:"why the child stopped early"`
	Changed  []string `json:"changed,omitempty" jsonschema:"the paths that it changed"`
	Refusals []string `json:"refusals,omitempty"`
	Replies  []Reply  `json:"replies,omitempty" jsonschema:"what the user answered to its questions"`
}

// Delegator defines a tool that proposes at least one task.
func Delegator[In any](spec Spec, plan func(In) ([]Task, error)) *Tool {
	spec.Policy, spec.Lead = State, true
	return define[In, Delegation](spec, plan, func(_ context.Context, _ *Env, in In) (Proposal, error) {
		tasks, err := plan(in)
		return Tasks(tasks), err
	})
}
