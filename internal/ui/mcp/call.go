package mcp

import (
	"context"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tend/internal/base/text"
	"tend/internal/executor"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/journal"
	"tend/internal/model"
	"tend/internal/tool"
)

// turn is one call of the client's.
type turn struct {
	*server
	request *sdk.CallToolRequest
	name    string
	// onFloor is set while the call holds the server's floor.
	onFloor bool
}

func (s *server) call(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	if request.Params.RequestState != "" {
		return s.resume(ctx, request), nil
	}
	t := &turn{server: s, request: request, name: ctx.Value(nameKey{}).(string)}
	// The SDK lets a request run on when the server is told to end.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.lifetime, cancel)()
	switch {
	case !canAsk(request):
		return encode(t.run(ctx, nil)), nil
	case request.ProtocolVersion() >= roundTripsSince:
		return t.detach().await(ctx), nil
	default:
		return encode(t.run(ctx, t.elicit)), nil
	}
}

// run makes the call. approver is nil if nobody can be asked.
func (t *turn) run(ctx context.Context, approver policy.Approver) tool.Result {
	e := &executor.Executor{Project: t.executor.Project, Conversation: t.executor.Conversation, FrontEnd: executor.FrontEnd{Emit: t.executor.Emit, Approver: approver}}
	e.Policy = e.Policy.Fresh()
	if token := t.request.Params.GetProgressToken(); token != nil {
		e.Emit = t.withProgress(ctx, token)
	}
	call := model.Call{ID: "call", Name: t.name, Arguments: string(t.request.Params.Arguments)}
	if call.Arguments == "null" {
		call.Arguments = ""
	}
	title := t.name
	if found, err := e.Toolset.Find(t.name); err == nil && (found.Policy == tool.Write || found.Policy == tool.Command) {
		if err := t.lockQuestions(ctx); err != nil {
			return tool.Failure(err)
		}
		defer t.leaveFloor()
		title = strings.TrimSpace(found.Name + " " + found.Subject(call.Arguments))
	}
	e.BeginTurn(journal.Author{By: author(t.request), Title: title})
	defer e.EndTurn()
	return e.Call(ctx, call)
}

// lockQuestions lets changes and commands go one at a time. So a diff is not made
// stale by the call beside it, and no turn holds another's changes.
func (t *turn) lockQuestions(ctx context.Context) error {
	select {
	case t.floor <- struct{}{}:
		t.onFloor = true
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *turn) leaveFloor() {
	if t.onFloor {
		t.onFloor = false
		<-t.floor
	}
}

// withProgress returns a sink that also tells the client that a long call is alive.
func (t *turn) withProgress(ctx context.Context, token any) event.Sink {
	const every = 250 * time.Millisecond
	var last time.Time
	var count float64
	return event.Serial(func(e event.Event) {
		t.executor.Emit(e)
		var message string
		switch e := e.(type) {
		case event.Output:
			message = strings.TrimSpace(e.Text)
			message = text.Clip(message[strings.LastIndexByte(message, '\n')+1:], 200)
		case event.Progress:
			if e.Done == e.Total {
				last = time.Time{} // what follows a copy is news
				return
			}
			message = "copied " + text.Size(e.Done) + " of " + text.Size(e.Total)
		}
		if message != "" && time.Since(last) >= every {
			last, count = time.Now(), count+1
			// A lost connection ends the call by itself.
			_ = t.request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: message})
		}
	})
}
