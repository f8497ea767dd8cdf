package executor

import (
	"context"
	"fmt"

	"tend/internal/base/fault"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/tool"
)

// keepOperation changes what tend itself stores.
type keepOperation struct {
	e    *Executor
	keep tool.Keep
}

func (keepOperation) effect() (policy.Effect, error) { return nil, nil }

func (o keepOperation) preview() (tool.Result, error) {
	result := o.keep.Result
	result.Text = "[dry run] " + result.Text
	return result, nil
}

func (o keepOperation) act(ctx context.Context, _ policy.Key) (tool.Proposal, error) {
	if err := o.keep.Apply(ctx); err != nil {
		return nil, err
	}
	if o.keep.Notice != "" {
		o.e.Emit(event.Notice{Text: o.keep.Notice})
	}
	return o.keep.Result, nil
}

// inquiryOperation puts a model's question to the person. As with any message of
// theirs, an answer ends the grant for the turn's remaining changes at once; the
// agent lifts a denial when the model gets it.
type inquiryOperation struct {
	e       *Executor
	inquiry tool.Inquiry
}

func (inquiryOperation) effect() (policy.Effect, error) { return nil, nil }

func (o inquiryOperation) preview() (tool.Result, error) {
	question := o.inquiry.Question
	return tool.Result{OK: true, Text: "[dry run] " + question + "\n", Data: tool.Reply{Question: question}}, nil
}

func (o inquiryOperation) act(ctx context.Context, _ policy.Key) (tool.Proposal, error) {
	e, inquiry := o.e, o.inquiry
	if e.Inquirer == nil {
		return nil, fault.New(fault.Unavailable, "nobody is there to answer. Go on with your best judgement, and say what you assumed.")
	}
	defer e.lockQuestions()()
	inquiry.Agent = e.label
	typed, err := e.Inquirer(ctx, inquiry)
	if err != nil {
		return nil, fmt.Errorf("the question got no answer: %w", err)
	}
	reply := tool.Reply{Question: inquiry.Question}
	reply.Answer, reply.Choice = inquiry.Choose(typed)
	if reply.Answer == "" {
		return tool.Result{OK: true, Text: "The user gave no answer. Do not ask this again, and do not take it for a yes.\n", Data: reply}, nil
	}
	e.Policy.TurnEnded()
	return tool.Result{OK: true, Text: "The user answered: " + reply.Answer + "\n", Data: reply}, nil
}
