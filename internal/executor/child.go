package executor

import (
	"context"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/files/revision"
	"tend/internal/model"
	"tend/internal/tool"
)

// lineage is what makes an executor a child agent's. It is zero in any other.
type lineage struct {
	parent   *Executor
	label    string
	readOnly bool
}

// child returns the executor for a task. It shares the policy, so every grant
// and denial, and the turn, so one undo. It knows no revision and has loaded no tool.
func (e *Executor) child(task tool.Task, idPrefix string, watch event.Sink) *Executor {
	child := &Executor{
		Project:      e.Project,
		Conversation: Conversation{Workspace: e.Workspace, Policy: e.Policy, Revisions: revision.NewLedger(e.Journal.Saved), Window: e.Window},
		FrontEnd:     FrontEnd{Inquirer: e.Inquirer},
		turn:         e.turn,
		turnBegan:    e.turnBegan,
		lineage:      lineage{parent: e, label: task.Label, readOnly: task.ReadOnly},
	}
	tools := slices.DeleteFunc(e.Toolset.All(), func(t *tool.Tool) bool { return t.Lead })
	child.Toolset = tool.NewToolset(tools, child.gate, e.Workspace.Organize)
	child.Emit = func(happened event.Event) {
		watch(happened)
		if passed := relayed(happened, task.Label, idPrefix); passed != nil {
			e.Emit(passed)
		}
	}
	if e.Approver != nil {
		child.Approver = func(ctx context.Context, question policy.Question) (policy.Answer, error) {
			question.CallID = idPrefix + question.CallID
			question.Agent = task.Label
			return e.Approver(ctx, question)
		}
	}
	return child
}

func (e *Executor) gate(t *tool.Tool) error {
	if e.readOnly && acts(t) {
		return fault.New(fault.NotAllowed, "this task is read-only, so %s cannot be used. Describe the change in your report.", t.Name)
	}
	return e.Policy.Gate(t)
}

func acts(t *tool.Tool) bool { return t.Policy == tool.Write || t.Policy == tool.Command }

// Mode returns the policy's mode, less what a read-only child may not do.
func (e *Executor) Mode() policy.Mode {
	mode := e.Policy.Mode()
	if e.readOnly {
		mode.AllowWrite, mode.AllowCommand = false, false
	}
	return mode
}

// lockQuestions waits until no other call, of any agent, is asking the person, and returns how to give it back.
func (e *Executor) lockQuestions() (release func()) {
	if e.parent != nil {
		return e.parent.lockQuestions()
	}
	e.asking.Lock()
	return e.asking.Unlock
}

// lockChanges lets children change files and run commands one call at a time. So
// the diff that a person is shown is not made stale by a sibling, and the scans
// around a command see no other child's changes.
func (e *Executor) lockChanges(call model.Call) (release func()) {
	if e.parent != nil {
		if t, err := e.Toolset.Find(call.Name); err == nil && acts(t) && !e.readOnly {
			e.parent.acting.Lock()
			return e.parent.acting.Unlock
		}
	}
	return func() {}
}

// relayed returns a child's event as the front end gets it, or nil for what a
// model says, which would pass for the parent's words.
func relayed(happened event.Event, label, idPrefix string) event.Event {
	switch e := happened.(type) {
	case event.ToolCall:
		e.ID = idPrefix + e.ID
		e.Agent = label
		return e
	case event.ToolResult:
		e.Call.ID = idPrefix + e.Call.ID
		e.Call.Agent = label
		return e
	case event.Approval:
		e.CallID = idPrefix + e.CallID
		e.Agent = label
		return e
	case event.Output:
		e.CallID = idPrefix + e.CallID
		return e
	case event.Progress:
		e.CallID = idPrefix + e.CallID
		return e
	case event.Notice:
		e.Text = event.Labelled(label, e.Text)
		return e
	case event.Retry:
		return event.Notice{Text: event.Labelled(label, e.String())}
	default:
		return nil
	}
}
