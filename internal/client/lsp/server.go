// Package lsp asks language servers about code.
//
// A [Pool] knows which server is for which file, and holds those that run. It
// starts no process itself. The disk is the truth: before each piece of work a
// server is told what changed there, whoever changed it. A server's edits come
// back as a change.Plan, and nothing here writes.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/workspace"
	"tend/internal/process/proc"
)

// Server is a running language server. Its methods are for use inside [Server.Do].
type Server struct {
	*Kind
	files   *workspace.Workspace
	process *proc.Process
	conn    *jsonrpc2.Conn
	inbox   *inbox
	timeout time.Duration
	// lapses counts the reviews in a row that it was too slow for.
	lapses atomic.Int32

	// turn is held for one piece of work, and guards the fields below.
	turn         chan struct{}
	capabilities map[string]json.RawMessage
	stamps       map[string]stamp
	private      []string
	opened       map[string]*openFile
	// clock numbers requests, and uses and versions of files. changedAt is its value at the last change on disk.
	clock, changedAt int
	// unsettled is set if the work went ahead while the server was still loading.
	unsettled bool
	// unopened counts the files with a name in question that were too many to open.
	unopened int
}

func connect(kind *Kind, files *workspace.Workspace, process *proc.Process, timeout time.Duration) *Server {
	b := &inbox{
		kind: kind, news: make(chan struct{}), published: map[string]publication{}, tasks: map[string]bool{},
		loading: kind.reportsStatus || kind.loadedLog != "",
	}
	for _, root := range files.Roots() {
		b.folders = append(b.folders, folder{uriOf(root), filepath.Base(root)})
	}
	stream := jsonrpc2.NewBufferedStream(&outbox{Reader: process.Stdout, Closer: process, to: process.Stdin}, jsonrpc2.VSCodeObjectCodec{})
	conn := jsonrpc2.NewConn(context.Background(), stream, jsonrpc2.HandlerWithError(b.handle), jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	return &Server{Kind: kind, files: files, process: process, conn: conn, inbox: b, timeout: timeout, turn: make(chan struct{}, 1), opened: map[string]*openFile{}}
}

func (s *Server) alive() bool {
	select {
	case <-s.conn.DisconnectNotify():
		return false
	default:
		return true
	}
}

// Stop ends the server. It holds nothing that the disk does not.
func (s *Server) Stop() { _ = s.conn.Close() }

// Do brings the server up to date and runs work, within the time limit. A
// server that lets that pass, and does not say that it is busy, is ended.
func (s *Server) Do(ctx context.Context, work func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	err := s.withTurn(limited, work)
	switch {
	case err == nil:
		s.lapses.Store(0)
		return nil
	case ctx.Err() != nil:
		return fault.New(fault.Failed, "interrupted by the user.")
	case !errors.Is(err, context.DeadlineExceeded):
		return err
	case s.inbox.holds(func() bool { return len(s.inbox.tasks) > 0 }):
		return fault.New(fault.Timeout, "%s is still working on the project after %s. Try again later, or use grep meanwhile.", s.Name, s.timeout)
	}
	s.Stop()
	return fault.New(fault.Timeout, "%s gave no answer within %s and was ended. The next call starts it again; the limit is the lsp.timeout setting.", s.Name, s.timeout)
}

func (s *Server) withTurn(ctx context.Context, work func(context.Context) error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	s.unsettled, s.unopened = false, 0
	s.closeUnused()
	if _, err := s.sync(ctx); err != nil {
		return err
	}
	if s.capabilities == nil {
		if err := s.initialize(ctx); err != nil {
			s.Stop() // it cannot be asked twice
			return err
		}
	}
	return work(ctx)
}

func (s *Server) initialize(ctx context.Context) error {
	params := struct {
		ProcessID    int             `json:"processId"`
		ClientInfo   json.RawMessage `json:"clientInfo"`
		Root         uri             `json:"rootUri"`
		Folders      []folder        `json:"workspaceFolders"`
		Capabilities json.RawMessage `json:"capabilities"`
		Options      table           `json:"initializationOptions,omitempty"`
	}{os.Getpid(), json.RawMessage(`{"name": "tend"}`), uriOf(s.files.Root), s.inbox.folders, json.RawMessage(clientCapabilities), s.optionsFor(maps.Keys(s.stamps))}
	result := struct{ Capabilities map[string]json.RawMessage }{map[string]json.RawMessage{}}
	if err := s.conn.Call(ctx, "initialize", params, &result); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		said := s.lastWords()
		if answer, answered := errors.AsType[*jsonrpc2.Error](err); answered {
			said = " It said:\n" + text.Clip(s.withoutPrivate(answer.Message), 1500)
		}
		return fault.New(fault.Unavailable, "%s did not start. %s%s", s.Name, s.Install, said)
	}
	s.capabilities = result.Capabilities
	s.inbox.update(func() { s.inbox.pulls = s.inbox.pulls || s.offers("diagnosticProvider") })
	s.notify("initialized", struct{}{})
	s.notify("workspace/didChangeConfiguration", struct {
		Settings table `json:"settings"`
	}{merged(nil, s.Settings)})
	return nil
}

func (s *Server) lastWords() string {
	_ = s.process.Close() // waits for the last of its output
	if said := strings.TrimSpace(s.process.Log.Tail(1500)); said != "" {
		return " It said:\n" + s.withoutPrivate(said)
	}
	return ""
}

func (s *Server) offers(capability string) bool {
	value := string(s.capabilities[capability])
	return value != "" && value != "false" && value != "null"
}

func (s *Server) must(capability, what string) error {
	if s.offers(capability) {
		return nil
	}
	return fault.New(fault.Unsupported, "%s cannot %s. Use another tool or a command for that.", s.Name, what)
}

// notify cannot block, and the next request finds out if the server is gone.
func (s *Server) notify(method string, params any) {
	_ = s.conn.Notify(context.Background(), method, params)
}

// refusal is a server's own error.
type refusal struct{ server, message string }

func (r *refusal) Error() string { return r.server + " says: " + text.Clip(r.message, 1500) }

// call asks again as long as the server says that it was overtaken by a change.
func (s *Server) call(ctx context.Context, method string, params, result any) error {
	const requestCancelled, contentModified, serverCancelled = -32800, -32801, -32802
	for ctx.Err() == nil {
		id := jsonrpc2.ID{Num: uint64(s.tick())}
		err := s.conn.Call(ctx, method, params, result, jsonrpc2.PickID(id))
		answer, answered := errors.AsType[*jsonrpc2.Error](err)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil || !s.alive():
			s.notify("$/cancelRequest", struct {
				ID jsonrpc2.ID `json:"id"`
			}{id})
			return s.interrupted(ctx)
		case !answered:
			return fmt.Errorf("%s gave an answer to %s that makes no sense: %w", s.Name, method, err)
		case answer.Code != requestCancelled && answer.Code != contentModified && answer.Code != serverCancelled:
			return &refusal{s.Name, s.withoutPrivate(answer.Message)}
		}
		time.Sleep(50 * time.Millisecond)
	}
	return ctx.Err()
}

// interrupted says why a wait came to nothing: the context or the server has ended.
func (s *Server) interrupted(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.New(fault.Failed, "%s ended unexpectedly. The next call starts it again.%s", s.Name, s.lastWords())
}

// settle waits until the server has loaded the project, for at most half of the time left.
func (s *Server) settle(ctx context.Context) {
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	if s.unsettled || s.inbox.await(ctx, s.conn.DisconnectNotify(), 0, s.inbox.idle) {
		return
	}
	s.unsettled = true
	if s.loadedLog != "" { // a setting can silence the log
		s.inbox.update(func() { s.inbox.loading = false })
	}
}

// Caveat says why the answers of this piece of work may be incomplete, or is "".
func (s *Server) Caveat() string {
	switch {
	case s.unsettled:
		return s.Name + " is still loading the project, so this may be incomplete"
	case s.unopened > 0:
		return s.Name + " may have overlooked " + text.Count(s.unopened, "file") + " with this name; check with grep"
	}
	return ""
}
