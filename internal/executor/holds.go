package executor

import (
	"context"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
)

// holds asks about what a running command is about to do, while it waits. One
// answer stands for the whole command, as it may try the same a thousand times.
type holds struct {
	e       *Executor
	c       *running
	ctx     context.Context
	command policy.Command
	clock   *clock

	// asking is held for a whole question, mu only for the fields.
	asking, mu  sync.Mutex
	callEnded   bool
	lossRefusal error
	refusal     error
	hint        string
}

func (h *holds) acceptLoss(what string) error {
	h.asking.Lock()
	defer h.asking.Unlock()
	if h.lossRefusal == nil {
		h.lossRefusal = h.ask(policy.Loss{Script: h.command.Title(), What: what})
	}
	return h.lossRefusal
}

func (h *holds) ask(effect policy.Effect) error {
	h.mu.Lock()
	ended := h.callEnded
	h.mu.Unlock()
	if ended {
		h.e.Emit(event.Notice{Text: "The job `" + text.VisibleLine(text.Clip(h.command.Title(), 80)) + "` was not allowed to " + effect.Summary() + "."})
		return fault.New(fault.NeedsApproval, "nobody can be asked between calls.")
	}
	defer h.clock.pause()()
	_, err := h.e.approve(h.ctx, &running{Call: h.c.Call, tool: h.c.tool}, effect)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.refusal == nil {
		h.refusal = err
	}
	return err
}

func (h *holds) refusedOwnFolder(path string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.hint == "" {
		h.hint = "[no command can change tend's own folders, so that failed for " + text.VisibleLine(path) + "]\n"
	}
}

// endCall returns a line for the result, and why a call of the command was failed.
func (h *holds) endCall() (hint string, refusal error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.callEnded = true
	return h.hint, h.refusal
}
