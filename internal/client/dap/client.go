package dap

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"

	protocol "github.com/google/go-dap"

	"tend/internal/base/text"
)

// errGone means that the connection to the adapter has ended.
var errGone = errors.New("the debugger has ended")

// message is a request, a response or an event. Bodies are decoded by whoever
// wants them, so that an adapter's own messages do no harm.
type message struct {
	Seq        int             `json:"seq"`
	Type       string          `json:"type"`
	Command    string          `json:"command,omitempty"`
	Arguments  any             `json:"arguments,omitempty"`
	RequestSeq int             `json:"request_seq,omitempty"`
	Success    *bool           `json:"success,omitempty"`
	Message    string          `json:"message,omitempty"`
	Event      string          `json:"event,omitempty"`
	Body       json.RawMessage `json:"body,omitempty"`
}

// client matches requests with responses.
type client struct {
	conn io.ReadWriteCloser
	// gone is closed after the last event was handled.
	gone    chan struct{}
	writing sync.Mutex

	mu      sync.Mutex
	seq     int
	pending map[int]chan message
}

func newClient(conn io.ReadWriteCloser, onEvent func(name string, body json.RawMessage)) *client {
	c := &client{conn: conn, gone: make(chan struct{}), pending: map[int]chan message{}}
	go func() {
		defer close(c.gone)
		for reader := bufio.NewReader(conn); ; {
			var m message
			if raw, err := protocol.ReadBaseMessage(reader); err != nil || json.Unmarshal(raw, &m) != nil {
				return
			}
			switch m.Type {
			case "event":
				onEvent(m.Event, m.Body)
			case "response":
				c.deliver(m)
			case "request": // such as for a terminal, which would start a process unseen
				c.send(message{Type: "response", Command: m.Command, RequestSeq: m.Seq, Success: new(false), Message: "not supported"})
			}
		}
	}()
	return c
}

func (c *client) deliver(response message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if waiting := c.pending[response.RequestSeq]; waiting != nil {
		waiting <- response
		delete(c.pending, response.RequestSeq)
	}
}

// send does not wait for an adapter that has stopped reading.
func (c *client) send(m message) <-chan message {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seq++
	response := make(chan message, 1)
	m.Seq = c.seq
	if m.Type == "request" {
		c.pending[m.Seq] = response
	}
	go func() {
		c.writing.Lock()
		defer c.writing.Unlock()
		encoded, _ := json.Marshal(m)                  // arguments are structs and decoded settings
		_ = protocol.WriteBaseMessage(c.conn, encoded) // the reader learns that the adapter is gone
	}()
	return response
}

func (c *client) start(command string, arguments any) <-chan message {
	return c.send(message{Type: "request", Command: command, Arguments: arguments})
}

func (c *client) call(ctx context.Context, command string, arguments, body any) error {
	return c.finish(ctx, c.start(command, arguments), body)
}

func (c *client) finish(ctx context.Context, response <-chan message, body any) error {
	select {
	case m := <-response:
		return m.decode(body)
	case <-ctx.Done():
		return ctx.Err()
	case <-c.gone:
		if len(response) > 0 {
			return (<-response).decode(body)
		}
		return errGone
	}
}

// refusal is an adapter's own error.
type refusal string

func (r refusal) Error() string { return text.Clip(string(r), 4000) }

func (m message) decode(body any) error {
	if m.Success != nil && *m.Success {
		if body == nil || m.Body == nil {
			return nil
		}
		return json.Unmarshal(m.Body, body)
	}
	var failure protocol.ErrorResponseBody
	if json.Unmarshal(m.Body, &failure) != nil || failure.Error == nil {
		return refusal(strings.TrimSpace(cmp.Or(m.Message, m.Command+" failed")))
	}
	reason := failure.Error.Format
	for name, value := range failure.Error.Variables {
		reason = strings.ReplaceAll(reason, "{"+name+"}", value)
	}
	return refusal(strings.TrimSpace(reason))
}
