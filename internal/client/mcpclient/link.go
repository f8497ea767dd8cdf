package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/config"
	"tend/internal/files/workspace"
	"tend/internal/process/proc"
)

const (
	// maxMessage is the size of the largest message that a server may send.
	maxMessage = 16 << 20
	// maxUnasked is how many notifications and stray lines a server may send within floodWindow.
	maxUnasked  = 20_000
	floodWindow = 10 * time.Second
	// handshakeVersion is the last version of the protocol that begins with `initialize`.
	handshakeVersion = "2025-11-25"
	// farewell is how long a server has to end by itself.
	farewell = 300 * time.Millisecond
)

var (
	errTooLong = errors.New("sent a message of more than 16 MiB")
	errClosed  = errors.New("was closed")
)

// link is one connection, from its start to its end.
type link struct {
	session *mcp.ClientSession
	// process is nil for a server that is reached by HTTP.
	process *proc.Process
	// life ends with a cause that completes the sentence "the server ...".
	life context.Context
	end  context.CancelCauseFunc

	tools, prompts listState
	// watchers holds the writer of each running call, by its progress token.
	watchers sync.Map

	mu      sync.Mutex
	unasked int
	since   time.Time
	// stray is the last line of output that was no message.
	stray string
}

// listState counts how often the server has announced a change of a list. listed is one more once it is known.
type listState struct{ changes, listed atomic.Int64 }

// open starts or contacts the server and shakes hands.
func (s *Server) open() (*link, error) {
	limit, login := s.Config.Limit(), s.storedLogin()
	if s.Config.Timeout == 0 {
		limit = maxStart
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	// Later versions open with a request that ends or stalls many older servers, so they come second.
	l, err := s.attempt(ctx, handshakeVersion, login)
	if _, declined := serverError(err); declined {
		if later, failure := s.attempt(ctx, "", login); failure == nil {
			return later, nil
		}
	}
	if known, worded := errors.AsType[*fault.Error](err); err == nil {
		return l, nil
	} else if worded {
		return nil, known
	}
	return nil, s.unavailable("%s before it was ready. Check its entry in %s.%s", context.Cause(l.life), s.file(), l.lastWords())
}

// attempt returns a link that has ended, if it fails.
func (s *Server) attempt(ctx context.Context, version string, login auth.OAuthHandler) (*link, error) {
	l := &link{}
	l.life, l.end = context.WithCancelCause(context.Background())
	transport, err := s.transport(l, login)
	if err == nil {
		l.session, err = await(ctx, l, func(context.Context, *link) (*mcp.ClientSession, error) {
			return s.client(l).Connect(l.life, transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
		})
	}
	if err != nil {
		l.fail(err)
		return l, err
	}
	context.AfterFunc(l.life, func() { _ = l.session.Close() })
	go func() { l.fail(errors.Join(l.session.Wait(), io.EOF)) }()
	return l, nil
}

func (s *Server) transport(l *link, login auth.OAuthHandler) (mcp.Transport, error) {
	switch s.Config.Type {
	case config.HTTP:
		return &mcp.StreamableClientTransport{Endpoint: s.Config.URL, HTTPClient: s.httpClient(l), OAuthHandler: login, MaxRetries: 2, MaxEventSize: maxMessage}, nil
	case config.SSE:
		return &mcp.SSEClientTransport{Endpoint: s.Config.URL, HTTPClient: s.httpClient(l), MaxEventSize: maxMessage}, nil
	}
	return s.startProcess(l)
}

// client offers the server the project's root and nothing else: no model, and no way to the person.
func (s *Server) client(l *link) *mcp.Client {
	client := mcp.NewClient(&mcp.Implementation{Name: "tend", Version: s.options.Version}, &mcp.ClientOptions{
		ToolListChangedHandler:   func(context.Context, *mcp.ToolListChangedRequest) { l.tools.changes.Add(1) },
		PromptListChangedHandler: func(context.Context, *mcp.PromptListChangedRequest) { l.prompts.changes.Add(1) },
		ProgressNotificationHandler: func(_ context.Context, note *mcp.ProgressNotificationClientRequest) {
			l.showProgress(note.Params)
		},
	})
	root := workspace.FileURL(s.options.Root)
	client.AddRoots(&mcp.Root{URI: root.String(), Name: filepath.Base(s.options.Root)}) //nolint:staticcheck // deprecated, but servers for files rely on it
	client.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, received mcp.Request) (mcp.Result, error) {
			if l.process == nil { // a process's lines are counted as they are read
				l.countUnasked()
			}
			return next(ctx, method, received)
		}
	})
	return client
}

// await returns when ctx or the link ends, even if do is stuck in a write.
func await[T any](ctx context.Context, l *link, do func(context.Context, *link) (T, error)) (answer T, err error) {
	type outcome struct {
		answer T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- outcome{err: fmt.Errorf("its answer is malformed: %v", cause)}
			}
		}()
		answer, err := do(ctx, l)
		done <- outcome{answer, err}
	}()
	select {
	case got := <-done:
		return got.answer, got.err
	case <-ctx.Done():
		return answer, ctx.Err()
	case <-l.life.Done():
	}
	select {
	case got := <-done: // a server may answer and then exit
		return got.answer, got.err
	case <-time.After(farewell):
		return answer, context.Cause(l.life)
	}
}

// serverError returns the error that the server itself answered with, if it did.
func serverError(err error) (*jsonrpc.Error, bool) {
	// The SDK's transports report their own failures in the same type, with these codes.
	const serverClosing, clientClosing, rejected = -32004, -32003, -32005
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || answer.Code == serverClosing || answer.Code == clientClosing || answer.Code == rejected {
		return nil, false
	}
	return answer, true
}

func (l *link) alive() bool { return l.life.Err() == nil }

// fail ends the link, with the most telling cause that can be found for an error.
func (l *link) fail(err error) {
	if errors.Is(err, context.DeadlineExceeded) {
		l.end(errors.New("ran out of time"))
	}
	if l.process != nil {
		select {
		case <-l.process.Done():
			status, _ := l.process.Status()
			l.end(fmt.Errorf("exited with status %d", status))
		case <-l.life.Done():
		case <-time.After(farewell):
		}
	}
	// The address is left out, as it may hold a key.
	if request, ok := errors.AsType[*url.Error](err); ok {
		l.end(fmt.Errorf("could not be reached (%w)", request.Err))
	}
	reason, _, _ := strings.Cut(err.Error(), "\n")
	l.end(fmt.Errorf("failed (%s)", text.VisibleLine(text.Clip(reason, 300))))
}

func (l *link) answersPing() bool {
	ctx, cancel := context.WithTimeout(l.life, pingTime)
	defer cancel()
	_, err := await(ctx, l, func(ctx context.Context, l *link) (any, error) { return nil, l.session.Ping(ctx, nil) })
	_, answered := serverError(err)
	return err == nil || answered
}

// countUnasked ends a server that floods.
func (l *link) countUnasked() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.since) > floodWindow {
		l.unasked, l.since = 0, time.Now()
	}
	l.unasked++
	if l.unasked > maxUnasked {
		l.end(fmt.Errorf("flooded tend with more than %d messages in %s", maxUnasked, floodWindow))
	}
}

// lastWords returns a sentence with the end of what the process printed, if it printed anything.
func (l *link) lastWords() string {
	const size = 600
	if l.process == nil {
		return ""
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	printed := text.OneLine(l.stray + " " + l.process.Log.Tail(size))
	if printed == "" {
		return ""
	}
	return " Its last output: " + text.VisibleLine(printed)
}

func (l *link) close() {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_ = l.session.Close()
		if l.process != nil {
			<-l.process.Done()
		}
	}()
	select {
	case <-closed:
	case <-time.After(farewell):
	}
	l.end(errClosed)
}
