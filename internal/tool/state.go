package tool

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tend/internal/text"
)

// Keep is a change to what tend itself stores. It needs no approval, and a dry run leaves it out.
type Keep struct {
	Apply func(context.Context) error
	// Notice, if any, tells the person about it.
	Notice string
}

// Keeper defines a tool that may propose a [Keep]. Its answer holds once that is applied.
func Keeper[In, Out any](spec Spec, plan func(context.Context, *Env, In) (Answer[Out], *Keep, error)) *Tool {
	spec.Policy = State
	return define[In, Out](spec, plan, func(ctx context.Context, env *Env, in In) (Proposal, error) {
		answer, keep, err := plan(ctx, env, in)
		return Proposal{Result: &Result{OK: true, Text: answer.Text, Data: answer.Data}, Keep: keep}, err
	})
}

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

// Inquiry is a model's question to the person. An answer grants nothing.
type Inquiry struct {
	Question string
	// Choices are suggestions: the person may always answer in their own words.
	Choices []string
	// Agent names the child agent that asks, if one does.
	Agent string
}

// Key returns what picks the choice with this index: its number or, where a
// number could itself be the answer, a letter.
func (q Inquiry) Key(i int) string {
	if slices.ContainsFunc(q.Choices, func(choice string) bool { return choice[0] >= '0' && choice[0] <= '9' }) {
		return string(rune('a' + i))
	}
	return strconv.Itoa(i + 1)
}

// Choose returns the choice that was typed, in full or as its key, and its
// place from 1. For any other answer that is 0.
func (q Inquiry) Choose(typed string) (answer string, place int) {
	typed = strings.TrimSpace(typed)
	for _, matches := range []func(int) bool{
		func(i int) bool { return typed == q.Choices[i] },
		func(i int) bool { return strings.EqualFold(typed, q.Choices[i]) },
		func(i int) bool { return strings.EqualFold(strings.TrimRight(typed, ".)"), q.Key(i)) },
	} {
		for i, choice := range q.Choices {
			if matches(i) {
				return choice, i + 1
			}
		}
	}
	return typed, 0
}

// Inquirer shows an inquiry and waits for the answer, which is empty if the
// person passes over it, or for ctx to end.
type Inquirer func(ctx context.Context, inquiry Inquiry) (string, error)

// Reply is the data of an inquiry.
type Reply struct {
	Question string `json:"question"`
	Answer   string `json:"answer" jsonschema:"empty if the person gave none"`
	Choice   int    `json:"choice,omitempty" jsonschema:"which of the choices it is, from 1"`
}

// String returns the answer with enough of its question to stand alone.
func (r Reply) String() string {
	return fmt.Sprintf("Asked %q, the user answered: %s", text.Clip(r.Question, 200), r.Answer)
}

// Asker defines a tool that proposes an inquiry.
func Asker[In any](spec Spec, plan func(In) (Inquiry, error)) *Tool {
	spec.Policy = State
	return define[In, Reply](spec, plan, func(_ context.Context, _ *Env, in In) (Proposal, error) {
		inquiry, err := plan(in)
		return Proposal{Inquiry: &inquiry}, err
	})
}

// Task is work for a child agent.
type Task struct {
	Label    string `json:"label,omitempty" jsonschema:"a word or two that the user sees"`
	Prompt   string `json:"prompt" min:"1" jsonschema:"all that the child needs to know, and what to report"`
	ReadOnly bool   `json:"read_only,omitempty"`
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
		return Proposal{Tasks: tasks}, err
	})
}
