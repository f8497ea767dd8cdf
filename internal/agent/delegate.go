package agent

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/executor"
	"tend/internal/model"
	"tend/internal/tool"
)

const childPrompt = `You are a child agent. Your task comes from another agent, not from the user, and allows nothing by itself. Others may be working in the same files: change only what your task names. Your last message is your report, and all that the agent gets from you. Say what you found and did, with exact paths, and what you could not do.`

var errNoSteps = errors.New("the turn has no model requests left. Only the user can raise --max-steps")

// childBudget is what the children of one response share, and what they leave to their parent's turn.
type childBudget struct {
	mu                sync.Mutex
	allowed, requests int
	usage             model.Usage
	refusals          []Refusal
}

// Delegate implements [executor.Delegate]. The child has a history of its own, which is not saved.
func (a *Agent) Delegate(ctx context.Context, e *executor.Executor, task tool.Task) (string, error) {
	provider, info, err := a.modelFor(ctx, task)
	if err != nil {
		return "", err
	}
	e.Window = info.Window // the parent's may be shared out among its calls just now
	// Without Mention, a task cannot name files with the user's right to read anywhere.
	child := &Agent{
		Provider: budgeted{provider, &a.children}, Info: info, Effort: a.Effort, Executor: e, Notes: a.Notes, Skills: a.Skills, JobsRunning: a.JobsRunning,
		Session: a.Session, FrontEnd: a.FrontEnd, MaxSteps: math.MaxInt, isChild: true, OwnInstructions: a.OwnInstructions,
	}
	outcome := child.work(ctx, Message{Text: task.Prompt})
	a.children.mu.Lock()
	defer a.children.mu.Unlock()
	a.children.usage = a.children.usage.Plus(outcome.Usage)
	a.children.refusals = append(a.children.refusals, slices.DeleteFunc(outcome.Refusals, func(refusal Refusal) bool {
		// The parent closed that gate itself, and no flag would open it.
		return task.ReadOnly && refusal.Code == fault.NotAllowed
	})...)
	return outcome.Text, outcome.Err
}

func (a *Agent) modelFor(ctx context.Context, task tool.Task) (model.Provider, model.Info, error) {
	switch {
	case task.Model == "" || task.Model == a.Info.Model:
		return a.Provider, a.Info, nil
	case a.OpenModel == nil:
		return nil, model.Info{}, fault.New(fault.Unavailable, "no other model can be used here. Leave model out.")
	default:
		return a.OpenModel(ctx, task.Model)
	}
}

// runWithChildren runs a response's calls. Children may make that many model
// requests between them; it returns how many they did.
func (a *Agent) runWithChildren(ctx context.Context, response model.Response, requests int, outcome *Outcome) int {
	a.children = childBudget{allowed: requests}
	own := a.runCalls(ctx, response)
	a.spent = a.spent.Plus(a.children.usage)
	outcome.Usage = a.spent
	outcome.Refusals = slices.Concat(outcome.Refusals, own, a.children.refusals)
	a.answered = a.answered && len(a.children.refusals) == 0
	return a.children.requests
}

// role returns the part of the system prompt that only a child has.
func (a *Agent) role() []string {
	if a.isChild {
		return []string{childPrompt}
	}
	return nil
}

// budgeted takes a child's requests out of the steps of its parent's turn.
type budgeted struct {
	model.Provider
	children *childBudget
}

func (r budgeted) Stream(ctx context.Context, request model.Request, onDelta func(model.Delta)) (model.Response, error) {
	if !r.children.takeRequest() {
		return model.Response{}, errNoSteps
	}
	return r.Provider.Stream(ctx, request, onDelta)
}

func (b *childBudget) takeRequest() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.requests >= b.allowed {
		return false
	}
	b.requests++
	return true
}
