package executor

import (
	"context"
	"errors"
	"sync"

	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/process/watch"
)

// holds asks about what a running command is about to do, while it waits. One
// answer stands for the whole command, as it may try the same a thousand times.
type holds struct {
	e       *Executor
	c       *running
	ctx     context.Context
	command policy.Command
	clock   *clock

	// asking is held for a whole question.
	asking                  sync.Mutex
	mayReach                bool
	reachDenial, lossDenial error
	toldOfJob               bool

	mu        sync.Mutex
	callEnded bool
	refusal   error
	hint      string
}

var errBetweenTurns = errors.New("nobody can be asked between turns")

func (h *holds) acceptLoss(what string) error {
	h.asking.Lock()
	defer h.asking.Unlock()
	if h.lossDenial != nil {
		return h.lossDenial
	}
	return h.ask(policy.Loss{Script: h.command.Title(), What: what}, &h.lossDenial)
}

func (h *holds) reach(reach watch.Reach) error {
	h.asking.Lock()
	defer h.asking.Unlock()
	if h.mayReach || h.reachDenial != nil {
		return h.reachDenial
	}
	effect := h.command
	switch reach.Kind {
	case watch.Network, watch.Service:
		effect.About = "connect to " + reach.Target()
	case watch.Signal:
		effect.About = "send " + reach.Target()
	case watch.Unseen:
		effect.About = "go on in " + reach.Program + ", whose calls cannot be watched"
	}
	err := h.ask(effect, &h.reachDenial)
	h.mayReach = err == nil
	return err
}

// ask keeps a refusal in denial, unless the question can still be put later.
func (h *holds) ask(effect policy.Effect, denial *error) error {
	h.mu.Lock()
	isJob := h.callEnded
	h.mu.Unlock()
	ctx := h.ctx
	if isJob {
		ctx = h.e.jobContext()
	}
	err := errBetweenTurns
	if ctx != nil {
		resume := h.clock.pause()
		_, err = h.e.approve(ctx, &running{Call: h.c.Call, tool: h.c.tool, announced: true}, effect)
		resume()
		if ctx.Err() == nil {
			*denial = err
		}
	}
	if isJob && err != nil && !h.toldOfJob {
		h.toldOfJob = true
		h.e.Emit(event.Notice{Text: "A job was stopped from doing this, as nobody approved it: " + effect.Summary() + "."})
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.refusal == nil {
		h.refusal = err
	}
	return err
}

// jobContext returns the context in which a job's question may be put now, or nil.
func (e *Executor) jobContext() context.Context {
	if e.parent != nil {
		return e.parent.jobContext()
	}
	if e.AsksBetweenTurns {
		return context.Background()
	}
	if turn := e.inTurn.Load(); turn != nil {
		return turn
	}
	return nil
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
