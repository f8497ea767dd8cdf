package mcp

import (
	"context"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tend/internal/app"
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
	// locked is set while the call holds the lock on changes.
	locked bool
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
	front := executor.FrontEnd{Emit: t.conversation.Executor.Emit, Approver: approver}
	if token := t.request.Params.GetProgressToken(); token != nil {
		front.Emit = t.withProgress(ctx, token)
	}
	call := model.Call{ID: "call", Name: t.name, Arguments: string(t.request.Params.Arguments)}
	if call.Arguments == "null" {
		call.Arguments = ""
	}
	title := t.name
	if found, err := t.toolset.Find(t.name); err == nil && (found.Policy == tool.Write || found.Policy == tool.Command) {
		if err := t.lockChanges(ctx); err != nil {
			return tool.Failure(err)
		}
		defer t.unlockChanges()
		title = strings.TrimSpace(found.Name + " " + found.Subject(call.Arguments))
	}
	return t.conversation.Call(ctx, app.Turn{Author: journal.Author{By: author(t.request), Title: title}, FrontEnd: front, Toolset: t.toolset}, call)
}

// lockChanges lets changes and commands go one at a time. So a diff is not made
// stale by the call beside it, and no turn holds another's changes.
func (t *turn) lockChanges(ctx context.Context) error {
	select {
	case t.changing <- struct{}{}:
		t.locked = true
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *turn) unlockChanges() {
	if t.locked {
		t.locked = false
		<-t.changing
	}
}

// withProgress returns a sink that also tells the client that a long call is alive.
func (t *turn) withProgress(ctx context.Context, token any) event.Sink {
	const every = 250 * time.Millisecond
	var last time.Time
	var count float64
	return event.Serial(func(e event.Event) {
		t.conversation.Executor.Emit(e)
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
			last = time.Now()
			count++
			// A lost connection ends the call by itself.
			_ = t.request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: message})
		}
	})
}
