package executor

import (
	"context"
	"fmt"

	"tend/internal/executor/policy"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

// operation is a proposal that has passed the path rules. There is a type for each kind.
type operation interface {
	// effect returns what policy decides on, or nil if no approval is needed.
	// It fails for what could not be done anyway, so that nobody is asked in vain.
	effect() (policy.Effect, error)
	// preview returns what a dry run gives in place of acting.
	preview() (tool.Result, error)
	// act does it, and returns the result or the tool's next proposal.
	// key is the person's answer, if they were asked.
	act(ctx context.Context, key policy.Key) (tool.Proposal, error)
}

func (e *Executor) prepare(ctx context.Context, c *running, view *workspace.View, proposal tool.Proposal) (operation, error) {
	switch p := proposal.(type) {
	case tool.FileChanges:
		return e.prepareFiles(c, view, p.Plan)
	case tool.RowChanges:
		return e.prepareRows(view, p.RowPlan)
	case tool.Invocation:
		if err := e.passScratch(&p); err != nil {
			return nil, err
		}
		return e.prepareCommand(ctx, c, p), nil
	case tool.Action:
		return e.prepareAction(ctx, c, p), nil
	case tool.Keep:
		return keepOperation{e: e, keep: p}, nil
	case tool.Inquiry:
		return inquiryOperation{e: e, inquiry: p}, nil
	case tool.Tasks:
		return tasksOperation{e: e, c: c, tasks: p}, nil
	}
	return nil, fmt.Errorf("%s proposed a %T, and nothing was done. This is a bug in tend; please report it", c.tool.Name, proposal)
}

// carryOut takes one proposal through steps 3 to 5, and returns what follows from it.
func (e *Executor) carryOut(ctx context.Context, c *running, view *workspace.View, proposal tool.Proposal) (tool.Proposal, error) {
	if err := e.refuseMarkers(c, proposal); err != nil {
		return nil, err
	}
	op, err := e.prepare(ctx, c, view, proposal)
	if err != nil {
		return nil, err
	}
	if e.DryRun && !neededForPreview(op) {
		return op.preview()
	}
	effect, err := op.effect()
	if err != nil {
		return nil, err
	}
	if err := e.beforeUse(ctx, c, proposal); err != nil {
		return nil, err
	}
	if effect == nil && c.hooked.doubt != "" {
		effect = c.use()
	}
	if asking, ok := proposal.(tool.Inquiry); ok && e.Inquirer != nil {
		defer e.announceQuestion(ctx, "elicitation_dialog", "tend asks: "+asking.Question)()
	}
	var key policy.Key
	if effect != nil {
		key, err = e.approve(ctx, c, effect)
		if err != nil {
			return nil, err
		}
	}
	return op.act(ctx, key)
}
