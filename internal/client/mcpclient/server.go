// Package mcpclient talks to MCP servers, none of which can hold tend up.
//
// A server is started by the first request that needs it. Every request has a
// time limit, and all that a server sends has a limit of size or rate. One that
// dies, hangs or floods is dropped, and the next request starts it afresh.
package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/config"
	"tend/internal/process/proc"
)

const (
	// maxStart leaves a package manager the time to fetch a server.
	maxStart = 30 * time.Second
	// rest is how long a server that could not start is left alone.
	rest = 30 * time.Second
	// pingTime is how long a server that missed a limit has to show that it lives.
	pingTime = 3 * time.Second
)

// Options are what all servers share.
type Options struct {
	Root, Version string
	// Permit returns why a server may not be started or contacted now, or nil.
	Permit func(server *Server, running bool) error
	Start  func(proc.Spec) (*proc.Process, error)
	// Logins is the folder of OAuth tokens.
	Logins string
}

// Server is one configured server. It is safe for concurrent use.
type Server struct {
	// Config has its variables replaced, so it may hold secrets.
	Config  config.Server
	options Options
	// connecting is held by the one request that may start the server.
	connecting chan struct{}

	mu     sync.Mutex
	link   *link
	closed bool
	// trouble is what went wrong last, until a request succeeds.
	trouble string
	// failedAt is when it last failed to start, and doubted set while it may hang.
	failedAt time.Time
	doubted  bool
	tools    []Tool
	prompts  []Prompt
}

// New returns a server. It starts nothing.
func New(resolved config.Server, options Options) *Server {
	return &Server{Config: resolved, options: options, connecting: make(chan struct{}, 1)}
}

// Health reports whether a request is worth trying, and what is wrong, if anything. It starts nothing.
func (s *Server) Health() (usable bool, trouble string) {
	if s.Config.Problem != nil {
		return false, s.Config.Problem.Error()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == nil && s.Config.Type == config.Stdio {
		if _, err := s.program(); err != nil {
			return false, err.Error()
		}
	}
	return time.Since(s.failedAt) > rest, s.trouble
}

// file returns where the server is configured, for a message.
func (s *Server) file() string { return s.Config.Source.Path(config.ServersFile) }

func (s *Server) String() string { return "the MCP server " + text.VisibleLine(s.Config.Name) }

func (s *Server) unavailable(format string, args ...any) *fault.Error {
	return fault.New(fault.Unavailable, "%s %s", s, fmt.Sprintf(format, args...))
}

// Host returns where the server is contacted, or nothing for a program.
func (s *Server) Host() (name string, port int) {
	address, err := url.Parse(s.Config.URL)
	if err != nil || s.Config.URL == "" {
		return "", 0
	}
	port, _ = net.DefaultResolver.LookupPort(context.Background(), "tcp", cmp.Or(address.Port(), address.Scheme)) // a bad one fails the request
	return address.Hostname(), port
}

// Permitted returns why the server may not be used now, or nil.
func (s *Server) Permitted() error {
	s.mu.Lock()
	running := s.link != nil
	s.mu.Unlock()
	return s.options.Permit(s, running)
}

// connected returns a link that is believed to work. A start goes on if ctx ends, for the next request.
func (s *Server) connected(ctx context.Context) (*link, error) {
	select {
	case s.connecting <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var l *link
	done := make(chan error, 1)
	go func() {
		var err error
		l, err = s.connect()
		<-s.connecting
		done <- err
	}()
	select {
	case err := <-done:
		return l, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Server) connect() (*link, error) {
	s.mu.Lock()
	l, doubted := s.link, s.doubted
	s.mu.Unlock()
	if l != nil && doubted && !l.answersPing() {
		l.end(errors.New("stopped answering"))
	}
	if l != nil && l.alive() {
		return l, nil
	} else if l != nil {
		s.lost(l)
	}
	if err := s.Permitted(); err != nil {
		return nil, err
	}
	if usable, trouble := s.Health(); !usable {
		return nil, fault.New(fault.Unavailable, "%s", trouble)
	}
	if err := s.Config.Source.Unchanged(); err != nil {
		return nil, err
	}
	l, err := s.open()
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.trouble, s.failedAt = err.Error(), time.Now()
		return nil, err
	}
	s.link = l
	s.trouble = ""
	s.doubted = false
	if s.closed {
		l.end(errClosed)
	}
	context.AfterFunc(l.life, func() { s.lost(l) })
	return l, nil
}

// lost notes why a link ended.
func (s *Server) lost(l *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == l {
		s.link, s.trouble = nil, fmt.Sprintf("%s %s. It is started again when it is next needed.%s", s, context.Cause(l.life), l.lastWords())
	}
}

// request does one thing with the server, within its time limit.
func request[T any](ctx context.Context, s *Server, do func(context.Context, *link) (T, error)) (answer T, err error) {
	l, err := s.connected(ctx)
	if err != nil {
		return answer, err
	}
	limited, cancel := context.WithTimeout(ctx, s.Config.Limit())
	defer cancel()
	answer, err = await(limited, l, do)
	if errors.Is(err, errExpired) {
		l.end(errors.New("ended the session"))
		l, err = s.connected(ctx)
		if err != nil {
			return answer, err
		}
		answer, err = await(limited, l, do)
	}
	return answer, s.explain(ctx, l, err)
}

// explain words a request's failure, and keeps the health up to date.
func (s *Server) explain(ctx context.Context, l *link, err error) error {
	const doubt = " What was asked may have been done, so check before you try again."
	known, worded := errors.AsType[*fault.Error](err)
	refusal, answered := serverError(err)
	if err != nil && !worded && !answered && !errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		l.fail(err)
	}
	if err != nil && !l.alive() {
		s.lost(l)
		return fault.New(fault.Failed, "%s %s.%s%s", s, context.Cause(l.life), doubt, l.lastWords())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case worded:
		if known.Code == fault.Unavailable {
			s.trouble = known.Message
		}
		return known
	case err == nil || answered:
		if s.link == l {
			s.trouble, s.doubted = "", false
		}
		return s.refusal(refusal)
	case ctx.Err() != nil:
		s.doubted = true
		return ctx.Err()
	}
	s.trouble, s.doubted = fmt.Sprintf("%s gave no answer within %s. If it needs longer, raise its timeout in %s.", s, s.Config.Limit(), s.file()), true
	return fault.New(fault.Timeout, "%s%s", s.trouble, doubt)
}

func (s *Server) refusal(answer *jsonrpc.Error) error {
	const resourceNotFound = -32002
	if answer == nil {
		return nil
	}
	code := fault.Failed
	switch answer.Code {
	case resourceNotFound:
		code = fault.NotFound
	case jsonrpc.CodeInvalidParams:
		code = fault.Invalid
	case jsonrpc.CodeMethodNotFound:
		code = fault.Unsupported
	}
	return fault.New(code, "%s answered: %s", s, answer.Message)
}

// Disconnect ends the connection and forgets its troubles, so that the next request starts afresh.
func (s *Server) Disconnect() {
	s.mu.Lock()
	l := s.link
	s.link = nil
	s.trouble = ""
	s.failedAt = time.Time{}
	s.mu.Unlock()
	if l != nil {
		l.close()
	}
}

// Close ends the connection politely, and does not wait long for that.
func (s *Server) Close() {
	s.mu.Lock()
	l := s.link
	s.link, s.closed = nil, true
	s.mu.Unlock()
	if l != nil {
		l.close()
	}
}

// Each visits the servers at the same time, so that a slow one holds up no other.
func Each(servers []*Server, visit func(*Server)) {
	var visiting sync.WaitGroup
	for _, server := range servers {
		visiting.Go(func() { visit(server) })
	}
	visiting.Wait()
}
