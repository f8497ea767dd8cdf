package acp

import (
	"context"
	"path/filepath"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/store/session"
)

// conversation is one of the editor's sessions.
type conversation struct {
	*view
	// lifetime ends when the session is closed, and closed is closed once its project is.
	lifetime context.Context
	end      context.CancelFunc
	closed   chan struct{}
	// busy is held while the agent is in use, and stop ends what it is doing.
	busy sync.Mutex
	stop context.CancelFunc
}

// start opens a conversation: the stored one with that id, or a new one.
func (s *server) start(request context.Context, id sdk.SessionId, project Project) (*conversation, error) {
	for _, folder := range append([]string{project.Root}, project.Extra...) {
		if !filepath.IsAbs(folder) {
			return nil, fault.New(fault.Invalid, "%q is not an absolute path. A session's folders must be.", folder)
		}
	}
	c := &conversation{view: &view{server: s, id: id, calls: map[string]*shownCall{}}, closed: make(chan struct{})}
	c.lifetime, c.end = context.WithCancel(s.lifetime)
	project.Emit = c.emit
	started := make(chan error, 1)
	s.mu.Lock()
	if err := s.lifetime.Err(); err != nil {
		s.mu.Unlock()
		return nil, err
	}
	s.running.Go(func() {
		defer close(c.closed)
		defer c.end()
		started <- s.Open(c.lifetime, project, func(a *agent.Agent) error { return c.live(a, started) })
	})
	s.mu.Unlock()
	defer context.AfterFunc(request, c.end)()
	if err := <-started; err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if earlier := s.open[c.id]; earlier != nil {
		earlier.end()
	}
	s.open[c.id] = c
	// The request's context ends once the editor has its answer, and so knows the session.
	context.AfterFunc(request, c.greet)
	return c, nil
}

// live returns when the session has been closed and its last turn is over.
func (c *conversation) live(a *agent.Agent, started chan<- error) error {
	defer a.Close()
	if c.id == "" {
		c.id = sdk.SessionId(a.Session)
	} else if _, err := a.Resume(string(c.id)); err != nil {
		return err
	}
	c.agent, a.Executor.Approver = a, c.approve
	if c.hasForms.Load() {
		a.Executor.Inquirer = c.inquire
	}
	started <- nil
	<-c.lifetime.Done()
	c.busy.Lock()
	defer c.busy.Unlock()
	return nil
}

func (s *server) resume(request context.Context, id sdk.SessionId, project Project) (*conversation, error) {
	if _, err := s.stored(id); err != nil {
		return nil, err
	}
	s.close(id)
	return s.start(request, id, project)
}

// stored takes only a whole id, where a person may give the start of one.
func (s *server) stored(id sdk.SessionId) (session.Info, error) {
	info, err := s.Store("").Find(string(id))
	if err == nil && info.ID != string(id) {
		err = fault.New(fault.NotFound, "there is no conversation %q. `tend sessions --all` lists them.", id)
	}
	return info, err
}

func (s *server) find(id sdk.SessionId) (*conversation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.open[id]; c != nil {
		return c, nil
	}
	return nil, fault.New(fault.NotFound, "session %q is not open. Load it, or start a new one.", id)
}

func (s *server) close(id sdk.SessionId) {
	s.mu.Lock()
	c := s.open[id]
	delete(s.open, id)
	s.mu.Unlock()
	if c != nil {
		c.end()
		<-c.closed
	}
}

// prompt waits for the prompt before it, which the SDK has cancelled.
func (c *conversation) prompt(ctx context.Context, blocks []sdk.ContentBlock) (sdk.StopReason, error) {
	c.busy.Lock()
	defer c.busy.Unlock()
	ctx, c.stop = context.WithCancel(ctx)
	defer c.stop()
	defer context.AfterFunc(c.lifetime, c.stop)()
	if ctx.Err() != nil || c.lifetime.Err() != nil {
		return sdk.StopReasonCancelled, nil
	}
	c.greet()
	message, err := compose(c.agent.Executor, blocks)
	if err != nil {
		return "", err
	}
	defer c.showUsage()
	if c.runCommand(ctx, message.Text) {
		if ctx.Err() != nil {
			return sdk.StopReasonCancelled, nil
		}
		return sdk.StopReasonEndTurn, nil
	}
	switch outcome := c.agent.Turn(ctx, message); outcome.Stop {
	case agent.Done:
		return sdk.StopReasonEndTurn, nil
	case agent.Interrupted:
		return sdk.StopReasonCancelled, nil
	case agent.MaxSteps:
		return sdk.StopReasonMaxTurnRequests, nil
	case agent.Length:
		return sdk.StopReasonMaxTokens, nil
	default:
		return "", outcome.Err
	}
}
