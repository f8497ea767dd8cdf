// Package acp lets an editor drive the agent over the Agent Client Protocol.
//
// Each of the editor's sessions is a conversation with a project of its own.
// Files are read and changed by tend, never through the editor, so that the
// revision guard and undo hold as they do everywhere else.
package acp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"tend/internal/app"
	"tend/internal/base/fault"
	"tend/internal/config"
	"tend/internal/files/workspace"
)

// workplace is what an editor asks a conversation to work with.
type workplace struct {
	Root    string
	Extra   []string
	Servers []config.Server
}

type server struct {
	// options open each conversation as if tend had been started in its folder.
	options app.Options
	// log gets the lines that the editor is not sent.
	log    io.Writer
	editor *sdk.AgentSideConnection
	// lifetime ends with the connection.
	lifetime context.Context
	// hasForms is set if the editor can put a model's question to the person.
	hasForms atomic.Bool

	mu   sync.Mutex
	open map[sdk.SessionId]*conversation
	// running counts the projects that are not closed yet.
	running sync.WaitGroup
}

// Serve answers one editor until its input or ctx ends, and returns when every conversation has ended.
func Serve(ctx context.Context, options app.Options, in io.Reader, out, log io.Writer) {
	lifetime, end := context.WithCancel(ctx)
	options.LocalModels = &app.LocalModels{Lifetime: lifetime}
	defer options.LocalModels.Close()
	s := &server{options: options, log: log, lifetime: lifetime, open: map[sdk.SessionId]*conversation{}}
	messages, feed := io.Pipe()
	out = &serialWriter{to: out}
	s.editor = sdk.NewAgentSideConnection(s, out, messages)
	s.editor.SetLogger(slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelWarn})))
	go func() { _ = feed.CloseWithError(relay(in, feed, out)) }()
	select {
	case <-s.editor.Done():
	case <-ctx.Done():
	}
	s.mu.Lock()
	end()
	s.mu.Unlock()
	s.running.Wait()
}

// failure puts the cause where editors show it.
func failure(err error) error {
	const internal, invalid, notFound = -32603, -32602, -32002
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	known := fault.From(err)
	code := internal
	switch known.Code {
	case fault.Invalid, fault.Unsupported, fault.TooLarge:
		code = invalid
	case fault.NotFound:
		code = notFound
	default:
	}
	return sdk.NewRequestError(code, known.Text(), nil)
}

func (s *server) Initialize(_ context.Context, request sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	forms := request.ClientCapabilities.Elicitation
	s.hasForms.Store(forms != nil && forms.Form != nil)
	return sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		AgentInfo:       &sdk.Implementation{Name: "tend", Version: s.options.Version},
		AuthMethods:     []sdk.AuthMethod{},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			McpCapabilities:    sdk.McpCapabilities{Http: true, Sse: true},
			PromptCapabilities: sdk.PromptCapabilities{Image: true, EmbeddedContext: true},
			SessionCapabilities: sdk.SessionCapabilities{
				AdditionalDirectories: &sdk.SessionAdditionalDirectoriesCapabilities{},
				Close:                 &sdk.SessionCloseCapabilities{},
				Delete:                &sdk.SessionDeleteCapabilities{},
				List:                  &sdk.SessionListCapabilities{},
				Resume:                &sdk.SessionResumeCapabilities{},
			},
		},
	}, nil
}

func (s *server) NewSession(ctx context.Context, request sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	c, err := s.start(ctx, "", workplace{Root: request.Cwd, Extra: request.AdditionalDirectories, Servers: servers(request.McpServers)})
	if err != nil {
		return sdk.NewSessionResponse{}, failure(err)
	}
	return sdk.NewSessionResponse{SessionId: c.id, Modes: c.modes()}, nil
}

func (s *server) LoadSession(ctx context.Context, request sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	c, err := s.resume(ctx, request.SessionId, workplace{Root: request.Cwd, Extra: request.AdditionalDirectories, Servers: servers(request.McpServers)})
	if err == nil {
		err = c.replay()
	}
	if err != nil {
		return sdk.LoadSessionResponse{}, failure(err)
	}
	return sdk.LoadSessionResponse{Modes: c.modes()}, nil
}

func (s *server) ResumeSession(ctx context.Context, request sdk.ResumeSessionRequest) (sdk.ResumeSessionResponse, error) {
	c, err := s.resume(ctx, request.SessionId, workplace{Root: request.Cwd, Extra: request.AdditionalDirectories, Servers: servers(request.McpServers)})
	if err != nil {
		return sdk.ResumeSessionResponse{}, failure(err)
	}
	return sdk.ResumeSessionResponse{Modes: c.modes()}, nil
}

func (s *server) Prompt(ctx context.Context, request sdk.PromptRequest) (sdk.PromptResponse, error) {
	c, err := s.find(request.SessionId)
	if err != nil {
		return sdk.PromptResponse{}, failure(err)
	}
	stop, err := c.prompt(ctx, request.Prompt)
	return sdk.PromptResponse{StopReason: stop}, failure(err)
}

// Cancel has nothing left to do: the SDK has ended the prompt's context.
func (s *server) Cancel(context.Context, sdk.CancelNotification) error { return nil }

func (s *server) SetSessionMode(_ context.Context, request sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	c, err := s.find(request.SessionId)
	if err == nil {
		err = c.setMode(request.ModeId)
	}
	return sdk.SetSessionModeResponse{}, failure(err)
}

func (s *server) CloseSession(_ context.Context, request sdk.CloseSessionRequest) (sdk.CloseSessionResponse, error) {
	s.close(request.SessionId)
	return sdk.CloseSessionResponse{}, nil
}

func (s *server) DeleteSession(_ context.Context, request sdk.DeleteSessionRequest) (sdk.DeleteSessionResponse, error) {
	s.close(request.SessionId)
	info, err := s.stored(request.SessionId)
	if err == nil {
		err = info.Delete()
	} else if fault.Is(err, fault.NotFound) {
		err = nil // one without a message was never stored
	}
	return sdk.DeleteSessionResponse{}, failure(err)
}

func (s *server) ListSessions(_ context.Context, request sdk.ListSessionsRequest) (sdk.ListSessionsResponse, error) {
	list := app.SessionsAt(s.lifetime, "").ListAll
	if request.Cwd != nil {
		list = app.SessionsAt(s.lifetime, workspace.Physical(*request.Cwd)).List
	}
	infos, err := list()
	listed := make([]sdk.SessionInfo, len(infos))
	for i, info := range infos {
		// An editor knows its project by the name that it gave, links and all.
		cwd := *cmp.Or(request.Cwd, &info.Project)
		listed[i] = sdk.SessionInfo{SessionId: sdk.SessionId(info.ID), Cwd: cwd, Title: &info.Title, UpdatedAt: new(info.Updated.Format(time.RFC3339))}
	}
	return sdk.ListSessionsResponse{Sessions: listed}, failure(err)
}

// tend offers no way to sign in and no options, so an editor has no cause to call these.

func (s *server) Authenticate(context.Context, sdk.AuthenticateRequest) (sdk.AuthenticateResponse, error) {
	return sdk.AuthenticateResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodAuthenticate)
}

func (s *server) Logout(context.Context, sdk.LogoutRequest) (sdk.LogoutResponse, error) {
	return sdk.LogoutResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

func (s *server) SetSessionConfigOption(context.Context, sdk.SetSessionConfigOptionRequest) (sdk.SetSessionConfigOptionResponse, error) {
	return sdk.SetSessionConfigOptionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionSetConfigOption)
}
