package acp

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"tend/internal/agent"
	"tend/internal/app"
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
func (s *server) start(request context.Context, id sdk.SessionId, place workplace) (*conversation, error) {
	for _, folder := range append([]string{place.Root}, place.Extra...) {
		if !filepath.IsAbs(folder) {
			return nil, fault.New(fault.Invalid, "%q is not an absolute path. A session's folders must be.", folder)
		}
	}
	c := &conversation{view: &view{server: s, id: id, calls: map[string]*shownCall{}}, closed: make(chan struct{})}
	c.lifetime, c.end = context.WithCancel(s.lifetime)
	started := make(chan error, 1)
	s.mu.Lock()
	if err := s.lifetime.Err(); err != nil {
		s.mu.Unlock()
		return nil, err
	}
	s.running.Go(func() {
		defer close(c.closed)
		defer c.end()
		started <- c.live(place, started)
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
func (c *conversation) live(place workplace, started chan<- error) error {
	options := c.options
	options.Root = place.Root
	options.Extra = slices.Concat(options.Extra, place.Extra)
	options.Servers = place.Servers
	var err error
	c.project, err = app.Open(c.lifetime, options, c.frontEnd())
	if err != nil {
		return err
	}
	defer c.project.Close(c.lifetime)
	c.agent, err = c.project.Start(c.lifetime, string(c.id))
	if err != nil {
		return err
	}
	if c.id == "" {
		c.id = sdk.SessionId(c.agent.Session)
	}
	started <- nil
	<-c.lifetime.Done()
	c.busy.Lock()
	defer c.busy.Unlock()
	return nil
}

func (c *conversation) frontEnd() app.FrontEnd {
	front := app.FrontEnd{Name: "tend acp", Progress: c.log, KeepsConversations: true}
	front.Emit = c.emit
	front.Approver = c.approve
	if c.hasForms.Load() {
		front.Inquirer = c.inquire
	}
	return front
}

func (s *server) resume(request context.Context, id sdk.SessionId, place workplace) (*conversation, error) {
	if _, err := s.stored(id); err != nil {
		return nil, err
	}
	s.close(id)
	return s.start(request, id, place)
}

// stored takes only a whole id, where a person may give the start of one.
func (s *server) stored(id sdk.SessionId) (session.Info, error) {
	info, err := app.SessionsAt(s.lifetime, "").Find(string(id))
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
	message, send := c.runCommand(ctx, message)
	if !send {
		if ctx.Err() != nil {
			return sdk.StopReasonCancelled, nil
		}
		return sdk.StopReasonEndTurn, nil
	}
	outcome := c.agent.Turn(ctx, message)
	c.showReceipt()
	switch outcome.Stop {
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
