package executor

import (
	"context"
	"sync"
	"time"
)

// clock times a command, and stands still while the command is held for a question.
type clock struct {
	mu    sync.Mutex
	timer *time.Timer
	ends  time.Time
}

// timedContext ends as one with a deadline does.
type timedContext struct {
	context.Context
	timed context.Context
}

func (c timedContext) Done() <-chan struct{} { return c.timed.Done() }

func (c timedContext) Err() error {
	if c.timed.Err() != nil && c.Context.Err() == nil {
		return context.Cause(c.timed)
	}
	return c.timed.Err()
}

func (c *clock) withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	timed, cancel := context.WithCancelCause(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ends = time.Now().Add(limit)
	timer := time.AfterFunc(limit, func() { cancel(context.DeadlineExceeded) })
	c.timer = timer
	return timedContext{ctx, timed}, func() {
		timer.Stop()
		cancel(nil)
	}
}

func (c *clock) pause() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer == nil || !c.timer.Stop() {
		return func() {}
	}
	left := time.Until(c.ends)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.ends = time.Now().Add(left)
		c.timer.Reset(left)
	}
}
