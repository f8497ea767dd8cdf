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
}

// New returns a provider. It makes no request.
func New(config Config, format Format) *Provider {
	p := &Provider{config: config, server: config.Endpoint, client: endpoint.NewClient(), format: format, encoder: newEncoder(config, format)}
	p.made.Store(uint32(config.Known))
	return p
}

// Stream implements model.Provider.
func (p *Provider) Stream(ctx context.Context, request model.Request, onDelta func(model.Delta)) (model.Response, error) {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	silence := p.watch(hangUp)
	defer silence.stop()
	answer, textBytes, err := p.send(ctx, request)
	if err != nil {
		return model.Response{}, stalledOr(ctx, err)
	}
	defer answer.Body.Close()

	reply := p.format.NewReply(Exchange{
		Server: p.server, OnDelta: onDelta, Earlier: request.Messages, Origin: p.encoder.origin, TextBytes: textBytes,
		Tools: request.AllTools(), Concede: func(c Concession) { p.made.Or(uint32(c)) },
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

// send returns a successful response, and the size of the request without its images.
func (p *Provider) send(ctx context.Context, request model.Request) (*http.Response, int, error) {
	const longestError, shortestUsefulAnswer = 1 << 16, 1000
	maxOutput := p.config.MaxOutput
	for {
		made := Concession(p.made.Load())
		request.Effort = acceptableEffort(request.Effort, made)
		body, textBytes := p.encoder.encode(request, maxOutput, made)
		answer, err := p.post(ctx, body)
		if err != nil {
			return nil, 0, p.server.Unreachable(ctx, err)
		}
		if answer.StatusCode < http.StatusMultipleChoices {
			return answer, textBytes, nil
		}
		reason, _ := io.ReadAll(io.LimitReader(answer.Body, longestError)) // the status says enough without it
		_ = answer.Body.Close()
		refusal := endpoint.Refusal{Status: answer.StatusCode, Header: answer.Header, Body: string(reason)}
		if limit := refusal.OutputLimit(); limit >= shortestUsefulAnswer && (maxOutput == 0 || limit < maxOutput) {
			maxOutput = limit
		} else if !p.concede(refusal, request, made) {
			return nil, 0, p.server.Explain(refusal)
		}
	}
}
