package lsp

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// inbox is what a server has said without being asked.
type inbox struct {
	kind    *Kind
	folders []folder

	mu sync.Mutex
	// news is closed and replaced whenever a field below changes.
	news chan struct{}
	// lastNews is when diagnostics or progress last came.
	lastNews  time.Time
	published map[string]publication
	// tasks are the progress tokens that have begun and not ended.
	tasks   map[string]bool
	loading bool
	// pulls is set if the server gives diagnostics on request.
	pulls bool
}

type folder struct {
	URI  uri    `json:"uri"`
	Name string `json:"name"`
}

type publication struct {
	URI         uri               `json:"uri"`
	Version     int               `json:"version"`
	Diagnostics []json.RawMessage `json:"diagnostics"`
}

// incoming has the parameters of every message that the inbox reads.
type incoming struct {
	publication
	Token         json.RawMessage
	Value         struct{ Kind string }
	Message       string
	Quiescent     bool
	Items         []struct{ Section string }
	Registrations []struct{ Method string }
}

func (b *inbox) handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	var params incoming
	if request.Params != nil {
		_ = json.Unmarshal(*request.Params, &params) // other methods use these names for other things
	}
	switch request.Method {
	case "textDocument/publishDiagnostics":
		path := params.URI.path()
		b.update(func() { b.published[path], b.lastNews = params.publication, time.Now() })
	case "$/progress":
		b.update(func() {
			b.lastNews = time.Now()
			switch params.Value.Kind {
			case "end":
				delete(b.tasks, string(params.Token))
			case "begin":
				b.tasks[string(params.Token)] = true
			}
		})
	case "experimental/serverStatus":
		b.update(func() { b.loading = !params.Quiescent })
	case "window/logMessage":
		if b.kind.loadedLog != "" && strings.Contains(params.Message, b.kind.loadedLog) {
			b.update(func() { b.loading = false })
		}
	case "client/registerCapability":
		for _, registration := range params.Registrations {
			b.update(func() { b.pulls = b.pulls || registration.Method == "textDocument/diagnostic" })
		}
	case "workspace/configuration":
		values := make([]any, len(params.Items))
		for i, item := range params.Items {
			values[i] = b.kind.setting(item.Section)
		}
		return values, nil
	case "workspace/workspaceFolders":
		return b.folders, nil
	case "workspace/applyEdit":
		return json.RawMessage(`{"applied": false, "failureReason": "edits are applied only after the user has seen them"}`), nil
	case "client/unregisterCapability", "window/workDoneProgress/create", "window/showMessageRequest", "workspace/diagnostic/refresh":
	default:
		if !request.Notif {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "not supported"}
		}
	}
	return nil, nil
}

func (b *inbox) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	close(b.news)
	b.news = make(chan struct{})
}

// holds evaluates a condition on the inbox's fields.
func (b *inbox) holds(condition func() bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return condition()
}

func (b *inbox) idle() bool { return !b.loading && len(b.tasks) == 0 }

// await reports whether the condition came to hold, with no news for the quiet
// time, before the context or the connection ended.
func (b *inbox) await(ctx context.Context, gone <-chan struct{}, quiet time.Duration, condition func() bool) bool {
	for {
		b.mu.Lock()
		met := condition()
		news := b.news
		left := quiet - time.Since(b.lastNews)
		b.mu.Unlock()
		var calm <-chan time.Time
		if met && left <= 0 {
			return true
		} else if met {
			calm = time.After(left)
		}
		select {
		case <-news:
		case <-calm:
		case <-gone:
			return false
		case <-ctx.Done():
			return false
		}
	}
}
