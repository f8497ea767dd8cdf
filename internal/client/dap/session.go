package dap

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	protocol "github.com/google/go-dap"

	"tend/internal/base/fault"
	"tend/internal/process/proc"
)

// farewell is how long an adapter has to end its program.
const farewell = 3 * time.Second

// State is what a program is doing.
type State string

// The states.
const (
	Running State = "running"
	Stopped State = "stopped"
	Exited  State = "exited"
)

// Status is a program's state, and how it came to that.
type Status struct {
	State State
	// Reason and Thread belong to a stop.
	Reason string
	Thread int
	// Exit is nil if the adapter gave no status.
	Exit *int
}

// Session is one run of a program under an adapter.
type Session struct {
	// Process is the adapter.
	Process *proc.Process

	adapter      Adapter
	client       *client
	scratch      string
	capabilities protocol.Capabilities
	ending       sync.Once

	mu sync.Mutex
	// news is closed and replaced whenever a field below changes.
	news        chan struct{}
	initialised bool
	stop        *protocol.StoppedEventBody
	ended       bool
	exit        *int
	pid         int
	breakpoints []Breakpoint
	// output is the last of written bytes, of which shown were returned.
	output         []byte
	written, shown int
}

func (s *Session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.news)
	s.news = make(chan struct{})
}

func (s *Session) await(ctx context.Context, condition func() bool) error {
	for gone := false; ; {
		s.mu.Lock()
		met, news := condition(), s.news
		s.mu.Unlock()
		if met {
			return nil
		} else if gone {
			return errGone
		}
		select {
		case <-news:
		case <-s.client.gone:
			gone = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func decoded[Body any](raw json.RawMessage) (body Body) {
	_ = json.Unmarshal(raw, &body) // a field of another type is left out
	return body
}

func (s *Session) hear(event string, body json.RawMessage) {
	s.update(func() {
		switch event {
		case "initialized":
			s.initialised = true
		case "stopped":
			s.stop = new(decoded[protocol.StoppedEventBody](body))
		case "exited":
			s.exit = new(decoded[protocol.ExitedEventBody](body).ExitCode)
		case "terminated":
			s.ended = true
		case "process":
			if process := decoded[protocol.ProcessEventBody](body); process.IsLocalProcess && process.StartMethod != "attach" {
				s.pid = process.SystemProcessId
			}
		case "breakpoint":
			now := decoded[protocol.BreakpointEventBody](body).Breakpoint
			if i := slices.IndexFunc(s.breakpoints, func(b Breakpoint) bool { return b.id == now.Id }); i >= 0 && now.Id != 0 {
				s.breakpoints[i].settle(now)
			}
		case "output":
			s.record(decoded[protocol.OutputEventBody](body))
		}
	})
}

// Status returns what the program is doing now.
func (s *Session) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ended || s.exit != nil:
		return Status{State: Exited, Exit: s.exit}
	case s.stop != nil:
		return Status{State: Stopped, Reason: s.stop.Reason, Thread: s.stop.ThreadId}
	}
	return Status{State: Running}
}

// Wait returns when the program stops or ends, or else after the time given.
func (s *Session) Wait(ctx context.Context, limit time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := s.await(limited, func() bool { return s.stop != nil || s.ended })
	if s.Status().State == Exited {
		s.End()
		return nil
	}
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	if errors.Is(err, context.Canceled) { // whoever stops the work does not want the program to go on
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
		defer cancel()
		_ = s.Pause(brief) // an adapter that does not answer is ended
	}
	return s.explain(err)
}

// Resume sends continue, next, stepIn or stepOut. A thread of 0 is the one that stopped.
func (s *Session) Resume(ctx context.Context, command string, thread int) error {
	var was *protocol.StoppedEventBody
	s.update(func() { was, s.stop = s.stop, nil })
	if was == nil {
		return nil
	}
	if thread == 0 {
		thread = was.ThreadId
	}
	err := s.ask(ctx, command, protocol.PauseArguments{ThreadId: thread}, nil)
	if err != nil {
		s.update(func() { s.stop = was })
	}
	return err
}

// Pause asks a running program to stop.
func (s *Session) Pause(ctx context.Context) error {
	threads, err := s.Threads(ctx)
	if err != nil {
		return err
	}
	first := protocol.PauseArguments{ThreadId: 1}
	if len(threads) > 0 {
		first.ThreadId = threads[0].ID
	}
	return s.ask(ctx, "pause", first, nil)
}

// Focus makes a thread the one that a stop stands for.
func (s *Session) Focus(thread int) {
	s.update(func() {
		if s.stop != nil {
			s.stop.ThreadId = thread
		}
	})
}

func (s *Session) ask(ctx context.Context, command string, arguments, body any) error {
	return s.explain(s.client.call(ctx, command, arguments, body))
}

// explain words a failure, and ends a session whose adapter has died or hangs.
func (s *Session) explain(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		return fault.New(fault.Failed, "interrupted by the user. Use stack to see where the program is.")
	case errors.Is(err, context.DeadlineExceeded):
		s.End()
		return fault.New(fault.Timeout, "%s gave no answer in time, so it and the program were ended. Launch again.", s.adapter.Name)
	case errors.Is(err, errGone):
		s.End()
		return fault.New(fault.Failed, "%s ended unexpectedly, and the program with it. Launch again.%s", s.adapter.Name, s.lastWords())
	}
	return err
}

func (s *Session) lastWords() string {
	if said := strings.TrimSpace(s.Process.Log.Tail(1500)); said != "" {
		return " It said:\n" + said
	}
	return ""
}

// End ends the program and the adapter, and removes what was built. Nothing is
// left to do about a failure.
func (s *Session) End() {
	s.ending.Do(func() {
		if s.client != nil {
			ctx, cancel := context.WithTimeout(context.Background(), farewell)
			defer cancel()
			err := s.client.call(ctx, "disconnect", protocol.DisconnectArguments{TerminateDebuggee: true}, nil)
			if err != nil && s.Status().State != Exited {
				s.killProgram()
			}
			_ = s.client.conn.Close()
		}
		_ = s.Process.Close()
		_ = os.RemoveAll(s.scratch)
		s.update(func() { s.ended = true })
	})
}

// killProgram is for when the adapter cannot: the program has a process group of its own.
func (s *Session) killProgram() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pid <= 1 {
		return
	}
	if program, err := os.FindProcess(s.pid); err == nil {
		_ = program.Kill()
	}
}
