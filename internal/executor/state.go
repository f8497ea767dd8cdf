package executor

import (
	"context"
	"fmt"

	"tend/internal/base/fault"
	"tend/internal/executor/event"
	"tend/internal/tool"
)

// keep changes what tend itself stores.
func (e *Executor) keep(ctx context.Context, keep tool.Keep, result tool.Result) (tool.Result, error) {
	if e.DryRun {
		result.Text = "[dry run] " + result.Text
		return result, nil
	}
	if err := keep.Apply(ctx); err != nil {
		return tool.Result{}, err
	}
	if keep.Notice != "" {
		e.Emit(event.Notice{Text: keep.Notice})
	}
	return result, nil
}

// inquire puts a model's question to the person. As with any message of theirs,
// an answer ends the grant for the turn's remaining changes at once; the agent
// lifts a denial when the model gets it.
func (e *Executor) inquire(ctx context.Context, inquiry tool.Inquiry) (tool.Result, error) {
	reply := tool.Reply{Question: inquiry.Question}
	if e.DryRun {
		return tool.Result{OK: true, Text: "[dry run] " + inquiry.Question + "\n", Data: reply}, nil
	}
	if e.Inquirer == nil {
		return tool.Result{}, fault.New(fault.Unavailable, "nobody is there to answer. Go on with your best judgement, and say what you assumed.")
	}
	defer e.lockQuestions()()
	inquiry.Agent = e.label
	typed, err := e.Inquirer(ctx, inquiry)
	if err != nil {
		return tool.Result{}, fmt.Errorf("the question got no answer: %w", err)
	}
	reply.Answer, reply.Choice = inquiry.Choose(typed)
	if reply.Answer == "" {
		return tool.Result{OK: true, Text: "The user gave no answer. Do not ask this again, and do not take it for a yes.\n", Data: reply}, nil
	}
	e.Policy.TurnEnded()
	return tool.Result{OK: true, Text: "The user answered: " + reply.Answer + "\n", Data: reply}, nil
}
