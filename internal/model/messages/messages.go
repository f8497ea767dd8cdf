// Package messages speaks Anthropic's Messages API: with prompt caching, with
// thinking, whose signed blocks go back as they came, and with images.
package messages

import (
	"cmp"
	"net/http"

	"tend/internal/model/wire"
)

// apiVersion is the edition of the API that the requests are written for.
const apiVersion = "2026-10-21"

const (
	// Claude 4.5 and earlier think only within a budget, and 4.7 and later only without.
	noAdaptiveThinking = wire.FirstOfFormat << iota
	noThinking
	noCaching
	noEagerInput
)

type format struct {
	key       string
	model     string
	maxTokens int
}

// New returns a provider for a model whose window, in tokens, may be unknown (zero). It makes no request.
func New(config wire.Config, window int) *wire.Provider {
	return wire.New(config, format{key: config.Endpoint.Key, model: config.Model, maxTokens: OutputLimit(window, 0)})
}

// OutputLimit is a bound that the API requires. It fits the fifth of a window that is still
// free when compaction starts, and the model's own limit or, if that is zero, every Claude's since 4.
func OutputLimit(window, own int) int {
	most := cmp.Or(own, 32_000)
	if window == 0 {
		return most
	}
	return max(min(most, window/5), 1)
}

func (format) Name() string { return "messages" }

func (f format) Route() wire.Route {
	header := http.Header{"Anthropic-Version": {apiVersion}}
	if f.key != "" {
		header.Set("X-Api-Key", f.key) // some servers read only this, the API's older header
	}
	return wire.Route{Path: "messages", Header: header}
}

func (format) Complaints() []wire.Complaint {
	return []wire.Complaint{
		{Concession: noCaching, Phrases: []string{"cache_control"}},
		{Concession: noEagerInput, Phrases: []string{"eager_input_streaming"}},
		{Concession: noAdaptiveThinking, Phrases: []string{"adaptive", "thinking"}},
		{Concession: noThinking, Phrases: []string{"thinking"}},
	}
}

func (format) NewReply(exchange wire.Exchange) wire.Reply { return &reply{Exchange: exchange} }
