// Package chat speaks OpenAI-compatible chat completions, the protocol that
// nearly every server offers and nearly every server bends.
//
// The SDK carries the request and splits the event stream. The JSON on both
// sides is this package's own: requests, because the SDK would encode the whole
// history again at every step, and responses, because its types cannot tell a
// missing index from zero.
//
// A Provider makes one attempt. Wrap it with package retry.
package chat

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"tend/internal/model"
	"tend/internal/model/endpoint"
)

// Config names a model on a server.
type Config struct {
	Endpoint endpoint.Endpoint
	Model    string
	// Blind keeps images, which the server would reject, out of requests.
	Blind   bool
	Dialect Dialect
}

// Dialect is how a server is known to differ from OpenAI's.
type Dialect struct {
	// PlainSchemas is for servers that reject most JSON Schema keywords.
	PlainSchemas bool
	// AlwaysReasoning is for servers that want reasoning_content on every assistant message.
	AlwaysReasoning bool
	// CutsPrompts is for Ollama, which drops what does not fit its window without saying so.
	CutsPrompts bool
}

// Provider is a model.Provider. It is safe for concurrent use.
type Provider struct {
	config  Config
	client  openai.Client
	history history

	// What the server turned out to reject stays off for the rest of the run.
	plainSchemas, noUsage atomic.Bool
}

// New returns a provider. It makes no request.
func New(config Config) *Provider {
	options := []option.RequestOption{
		option.WithBaseURL(config.Endpoint.URL.String()),
		option.WithHTTPClient(endpoint.NewClient()),
		option.WithMaxRetries(0),
		option.WithAPIKey(config.Endpoint.Key),
	}
	for name, values := range config.Endpoint.URL.Query() {
		options = append(options, option.WithQuery(name, values[0]))
	}
	// Not openai.NewClient: it would add OPENAI_API_KEY and other headers from
	// the environment, whatever the address.
	p := &Provider{config: config, client: openai.Client{Options: options}}
	p.plainSchemas.Store(config.Dialect.PlainSchemas)
	return p
}

// Stream implements model.Provider.
func (p *Provider) Stream(ctx context.Context, request model.Request, onDelta func(model.Delta)) (model.Response, error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	answer, textBytes, err := p.send(ctx, request)
	if err != nil {
		return model.Response{}, err
	}
	defer answer.Body.Close()

	reply := reply{server: p.config.Endpoint, onDelta: onDelta}
	if err := reply.read(ctx, answer.Body); err != nil {
		return model.Response{}, err
	}
	// A connection is reused only if it was read to its end, which a server may never send.
	defer time.AfterFunc(50*time.Millisecond, hangUp).Stop()
	_, _ = io.Copy(io.Discard, answer.Body)

	response := reply.response(request.Messages, p.config.origin())
	if p.config.Dialect.CutsPrompts || reply.fromOllama {
		response.Notice = cutPromptNotice(textBytes, response.Usage.Input)
	}
	return response, nil
}

// send returns a successful response, and the size of the request without its images.
func (p *Provider) send(ctx context.Context, request model.Request) (*http.Response, int, error) {
	const longestError = 1 << 16
	for {
		used := features{plainSchemas: p.plainSchemas.Load(), usage: !p.noUsage.Load()}
		encoded, textBytes := p.encode(request, used)
		var answer *http.Response
		err := p.client.Post(ctx, "chat/completions", nil, &answer, option.WithMiddleware(encoded.attach))
		if answer == nil {
			return nil, 0, p.config.Endpoint.Unreachable(ctx, err)
		}
		if answer.StatusCode < http.StatusMultipleChoices {
			return answer, textBytes, nil
		}
		reason, _ := io.ReadAll(io.LimitReader(answer.Body, longestError)) // the status says enough without it
		_ = answer.Body.Close()
		refusal := endpoint.Refusal{Status: answer.StatusCode, Header: answer.Header, Body: string(reason)}
		if !p.giveUpFeature(used, refusal) {
			return nil, 0, p.config.Endpoint.Explain(refusal)
		}
	}
}

// giveUpFeature turns off an optional part of the request that the server
// complained about, and reports whether there was one.
func (p *Provider) giveUpFeature(used features, refusal endpoint.Refusal) bool {
	if refusal.Status != http.StatusBadRequest && refusal.Status != http.StatusUnprocessableEntity {
		return false
	}
	switch {
	case used.usage && refusal.Mentions("stream_options", "include_usage"):
		p.noUsage.Store(true)
	case !used.plainSchemas && refusal.Mentions("schema", "additionalproperties", "function_declarations", "function.parameters"):
		p.plainSchemas.Store(true)
	default:
		return false
	}
	return true
}

func (c Config) origin() string { return "chat " + c.Model }
