// Package model is the provider-neutral shape of a conversation with a
// language model. The packages below it speak the wire formats.
package model

import (
	"context"
	"errors"
	"strings"
	"time"
)

// Role says who a message is from.
type Role string

// The roles of a conversation. The system prompt is Request.System.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one entry of a conversation.
type Message struct {
	Role   Role    `json:"role"`
	Text   string  `json:"text,omitempty"`
	Images []Image `json:"images,omitempty"`

	// Reasoning and Calls belong to the assistant.
	Reasoning string `json:"reasoning,omitempty"`
	Calls     []Call `json:"calls,omitempty"`
	// Echo must stay with the message for as long as it is in the history.
	Echo Echo `json:"echo,omitzero"`

	// CallID and IsError belong to a tool result.
	CallID  string `json:"call_id,omitempty"`
	IsError bool   `json:"is_error,omitempty"`

	// Tools can be called from this message on. It is the user's, or a result of [LoadTools].
	Tools []Tool `json:"tools,omitempty"`
}

// Echo is what a model wants back with its own message, such as the signature
// of its reasoning. Only the provider that wrote it can read it.
type Echo struct {
	// Origin names the wire format and the model. No other gets the data.
	Origin string `json:"origin"`
	Data   string `json:"data,omitempty"`
}

// Bound reports whether the echo is void once anything before it changes, as Anthropic's thinking is.
func (e Echo) Bound() bool { return strings.HasPrefix(e.Origin, "messages ") }

// Image is an encoded picture.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// Call is a model's request to run a tool.
type Call struct {
	// ID is never empty and is unique in its conversation.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is what the model sent, which need not be valid JSON.
	Arguments string `json:"arguments"`
}

// Request asks for the next assistant message.
type Request struct {
	System   string
	Messages []Message
	// Tools may be empty, as for a summary, whatever calls the messages hold.
	Tools  []Tool
	Effort Effort
	// CacheKey is the same for the requests of one conversation.
	CacheKey string
}

// Effort is how hard a model thinks. The empty one leaves that to the model.
type Effort string

// The levels of effort.
const (
	EffortOff    Effort = "off"
	EffortLow    Effort = "low"
	EffortMedium Effort = "medium"
	EffortHigh   Effort = "high"
	EffortMax    Effort = "max"
)

// Efforts are the levels, the lowest first.
var Efforts = []Effort{EffortOff, EffortLow, EffortMedium, EffortHigh, EffortMax}

// Usage counts tokens. Input includes those read from a cache and those written to one.
type Usage struct {
	Input       int `json:"input_tokens"`
	Output      int `json:"output_tokens"`
	Cached      int `json:"cached_tokens"`
	CacheWrites int `json:"cache_write_tokens"`
}

// Plus returns the sum of two counts.
func (u Usage) Plus(more Usage) Usage {
	return Usage{
		Input: u.Input + more.Input, Output: u.Output + more.Output,
		Cached: u.Cached + more.Cached, CacheWrites: u.CacheWrites + more.CacheWrites,
	}
}

// Response is a complete assistant message.
type Response struct {
	Message Message
	Usage   Usage
	// CutOff is set when the model ran out of output tokens.
	CutOff bool
	// Swallowed is set when the model seems to have made a call that did not arrive as one.
	Swallowed bool
	// Window is the model's window, if the server tells it only once the model runs.
	Window int
	// Notice is a warning for the person, such as that the server cut the prompt.
	Notice string
}

// Delta is one piece of a response in progress. One field is set.
type Delta struct {
	Text      string
	Reasoning string
	Call      *CallDelta
	// Retry voids every earlier delta of this request.
	Retry *Retry
}

// CallDelta is more of the arguments of the response's Index-th call.
type CallDelta struct {
	Index     int
	Name      string
	Arguments string
}

// Retry announces that the request failed and is sent again after Wait.
type Retry struct {
	Reason string
	Wait   time.Duration
}

// Provider is a connection to one model.
type Provider interface {
	// Stream sends the request, reports progress to onDelta and returns the
	// whole response. A stream that breaks off is an error, never a response.
	// A request that overflows the model's window fails with fault.TooLarge,
	// and one with an image that the server will not take with ErrImageRejected.
	Stream(ctx context.Context, request Request, onDelta func(Delta)) (Response, error)
}

// ErrImageRejected is wrapped by the failure of a request that may succeed without its images.
var ErrImageRejected = errors.New("an image was rejected")
