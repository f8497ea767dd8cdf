// Package wire is what the three APIs have in common: chat completions,
// Anthropic's Messages and OpenAI's Responses. Each of those is a Format, and
// New makes a model.Provider of one.
//
// The JSON on both sides is tend's own: requests, so that the history is not
// encoded again at every step, and responses, so that a missing index differs
// from zero. The official SDKs judge both, in the tests of package conformance.
//
// A history may come from any model. Before a Format sees a message, it has
// lost what only another model can read, and its calls are in a form that
// servers accept.
//
// A Provider makes one attempt. Wrap it with package retry.
package wire

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"tend/internal/model"
	"tend/internal/model/endpoint"
	"tend/internal/model/retry"
)

// Config names a model on a server.
type Config struct {
	Endpoint endpoint.Endpoint
	Model    string
	// Blind keeps images, which the server would reject, out of requests.
	Blind bool
	// Known are the concessions that the server is known to need.
	Known Concession
	// MaxOutput is the longest answer, in tokens. Zero leaves that to the format.
	MaxOutput int
	// IdleTimeout is the longest silence, or zero for no limit. With SlowToBegin, it holds only after the first byte.
	IdleTimeout time.Duration
	SlowToBegin bool
}

// Format is one API.
type Format interface {
	// Name is the same in every version of tend, as it is stored with each model.Echo.
	Name() string
	EncodeMessage(model.Message) Entry
	// EncodeTools returns the request's list. added are the tools that its messages bring.
	EncodeTools(declared, added []model.Tool, made Concession) []byte
	Encode(Prompt, Concession) Body
	Route() Route
	// Complaints are those about the format's own optional parts, the most specific first.
	Complaints() []Complaint
	NewReply(Exchange) Reply
}

// Exchange is what a Reply knows of its request.
type Exchange struct {
	Server  endpoint.Endpoint
	OnDelta func(model.Delta)
	// Earlier are the messages that the response follows.
	Earlier []model.Message
	// Origin goes into the response's Echo.
	Origin string
	// TextBytes is the size of the request without its images.
	TextBytes int
	// Tools are those that the model was told of.
	Tools []model.Tool
	// Concede notes what later requests need, where a response shows it.
	Concede func(Concession)
}

// Provider is a model.Provider. It is safe for concurrent use.
type Provider struct {
	config  Config
	server  endpoint.Endpoint
	client  *http.Client
	format  Format
	encoder *encoder
	// made only grows: what the server rejected stays out for the rest of the run.
	made atomic.Uint32
	// accepted holds each model.Effort, and the name of each foreign tool, that the server has taken.
	accepted sync.Map
}

// New returns a provider. It makes no request.
func New(config Config, format Format) *Provider {
	p := &Provider{config: config, server: config.Endpoint, client: endpoint.NewClient(), format: format, encoder: newEncoder(config, format)}
	if config.Known.Has(PlainSchemas) {
		config.Known |= plainForeign // so that no request is spent on it
	}
	p.made.Store(uint32(config.Known))
	return p
}

// Stream implements model.Provider. A request that is refused for its form is sent again in a simpler one.
func (p *Provider) Stream(ctx context.Context, request model.Request, onDelta func(model.Delta)) (model.Response, error) {
	n := negotiation{provider: p, request: request, maxOutput: p.config.MaxOutput}
	for {
		begun := false
		response, err := p.exchange(ctx, n.next(), func(delta model.Delta) {
			begun = true
			onDelta(delta)
		})
		if err == nil {
			n.settle()
			return response, nil
		}
		refusal, refused := errors.AsType[endpoint.Refusal](err)
		if !refused {
			return model.Response{}, err
		}
		if call, found := refusal.RejectedCall(); found { // the executor can tell the model what is wrong with it
			calls := []model.Call{call}
			Exchange{Earlier: request.Messages}.FinishCalls(calls, false)
			return model.Response{Message: model.Message{Role: model.Assistant, Calls: calls}}, nil
		}
		if begun || !n.concede(refusal) {
			return model.Response{}, p.server.Explain(refusal)
		}
	}
}

// exchange sends one request. A refusal, in the status or in the stream, is returned as an [endpoint.Refusal].
func (p *Provider) exchange(ctx context.Context, a attempt, onDelta func(model.Delta)) (model.Response, error) {
	const longestError = 1 << 16
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	silence := p.watch(hangUp)
	defer silence.stop()
	body, textBytes := p.encoder.encode(a.request, a.maxOutput, a.made)
	answer, err := p.post(ctx, body)
	if err != nil {
		return model.Response{}, stalledOr(ctx, p.server.Unreachable(ctx, err))
	}
	defer answer.Body.Close()
	if answer.StatusCode >= http.StatusMultipleChoices {
		reason, _ := io.ReadAll(io.LimitReader(answer.Body, longestError)) // the status says enough without it
		return model.Response{}, endpoint.Refusal{Status: answer.StatusCode, Header: answer.Header, Body: string(reason)}
	}

	reply := p.format.NewReply(Exchange{
		Server: p.server, OnDelta: onDelta, Earlier: a.request.Messages, Origin: p.encoder.origin, TextBytes: textBytes,
		Tools: a.request.AllTools(), Concede: func(c Concession) { p.made.Or(uint32(c)) },
	})
	if err := read(ctx, p.server, watched{answer.Body, silence}, reply); err != nil {
		return model.Response{}, stalledOr(ctx, err)
	}
	// A connection is reused only if it was read to its end, which a server may never send.
	defer time.AfterFunc(50*time.Millisecond, func() { hangUp(nil) }).Stop()
	_, _ = io.Copy(io.Discard, answer.Body)
	return reply.Response()
}

// stalledOr returns the watchdog's reason if it ended the request.
func stalledOr(ctx context.Context, err error) error {
	if stalled, ok := errors.AsType[*retry.Transient](context.Cause(ctx)); ok {
		return stalled
	}
	return err
}
