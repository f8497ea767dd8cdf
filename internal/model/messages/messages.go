// Package messages speaks Anthropic's Messages API: with prompt caching, with
// thinking, whose signed blocks go back as they came, and with images.
package messages

import (
	"context"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"tend/internal/model/endpoint"
	"tend/internal/model/wire"
)

const (
	// Claude 4.5 and earlier think only within a budget, and 4.7 and later only without.
	noAdaptiveThinking = wire.FirstOfFormat << iota
	noThinking
	noCaching
)

type format struct {
	client    *anthropic.Client
	model     string
	maxTokens int
}

// New returns a provider for a model whose window, in tokens, may be unknown (zero). It makes no request.
func New(config wire.Config, window int) *wire.Provider {
	server := config.Endpoint
	options := []option.RequestOption{
		option.WithBaseURL(server.URL.String()),
		option.WithHTTPClient(endpoint.NewClient()),
		option.WithMaxRetries(0),
	}
	if server.Key != "" {
		// The SDK sends a bearer token. Some servers read only the API's older header.
		options = append(options, option.WithAPIKey(server.Key), option.WithHeader("X-Api-Key", server.Key))
	}
	for name, values := range server.URL.Query() {
		options = append(options, option.WithQuery(name, values[0]))
	}
	// Not anthropic.NewClient: it would look for credentials in the environment
	// and in the user's files, whatever the address.
	return wire.New(config, format{client: &anthropic.Client{Options: options}, model: config.Model, maxTokens: outputLimit(window)})
}

// outputLimit is a bound that the API requires. It fits every Claude since 4,
// and the fifth of a window that is still free when compaction starts.
func outputLimit(window int) int {
	const most = 32_000
	if window == 0 {
		return most
	}
	return max(min(most, window/5), 1)
}

func (format) Name() string { return "messages" }

func (f format) Post(ctx context.Context, body wire.Body) (answer *http.Response, err error) {
	err = f.client.Post(ctx, "messages", nil, &answer, option.WithMiddleware(body.Attach))
	return answer, err
}

func (format) Complaints() []wire.Complaint {
	return []wire.Complaint{
		{Concession: noCaching, Phrases: []string{"cache_control"}},
		{Concession: noAdaptiveThinking, Phrases: []string{"adaptive", "thinking"}},
		{Concession: noThinking, Phrases: []string{"thinking"}},
	}
}

func (format) NewReply(exchange wire.Exchange) wire.Reply { return &reply{Exchange: exchange} }
