package app

import (
	"cmp"
	"context"

	"tend/internal/executor"
	"tend/internal/journal"
	"tend/internal/model"
	"tend/internal/tool"
)

// Turn is one call without a model, which may run beside others and is undone without them.
type Turn struct {
	Author journal.Author
	// FrontEnd gets its events and questions.
	FrontEnd executor.FrontEnd
	// Toolset, if set, takes the place of the conversation's.
	Toolset *tool.Toolset
}

// Call makes the turn's call. It knows the files that the conversation has read,
// and has a policy of its own, so no grant or denial reaches another call.
func (c *Conversation) Call(ctx context.Context, turn Turn, call model.Call) tool.Result {
	shared := c.Executor
	e := &executor.Executor{
		Project:  shared.Project,
		FrontEnd: turn.FrontEnd,
		Conversation: executor.Conversation{
			Workspace: shared.Workspace,
			Policy:    shared.Policy.Fresh(),
			Toolset:   cmp.Or(turn.Toolset, shared.Toolset),
			Revisions: shared.Revisions,
			Window:    shared.Window,
		},
	}
	e.BeginTurn(turn.Author)
	defer e.EndTurn()
	return e.Call(ctx, call)
}
