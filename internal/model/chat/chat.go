// Package chat speaks OpenAI-compatible chat completions, the protocol that
// nearly every server offers and nearly every server bends.
package chat

import (
	"tend/internal/model/wire"
)

// Dialect is how a server is known to differ from OpenAI's.
type Dialect struct {
	// AlwaysReasoning is for servers that want reasoning_content on every assistant message.
	AlwaysReasoning bool
	// SignsCalls is for Gemini, which rejects a call that has no signature.
	SignsCalls bool
	// CachesOnRequest is for OpenRouter, which caches a prompt for Claude only if asked to.
	CachesOnRequest bool
	// KeysCache is for servers whose cache hits more often if a conversation's requests share a key.
	KeysCache bool
	// CutsPrompts is for Ollama, which drops what does not fit its window without saying so.
	CutsPrompts bool
	// Sampling is for Ollama too, which takes 1 for what a request leaves out, whatever its model asks for.
	Sampling Sampling
}

// Sampling is how a model's next token is drawn. What is nil is left to the server.
type Sampling struct {
	Temperature *float64 `json:"temperature,omitempty"`
	TopP        *float64 `json:"top_p,omitempty"`
}

const (
	noUsage = wire.FirstOfFormat << iota
	noCaching
	newLimitName
	// Alternating is for Mistral's models, which take a user's message only after one of their own.
	Alternating
)

type format struct {
	model   string
	dialect Dialect
}

// New returns a provider. It makes no request.
func New(config wire.Config, dialect Dialect) *wire.Provider {
	return wire.New(config, format{model: config.Model, dialect: dialect})
}

func (format) Name() string { return "chat" }

func (format) Route() wire.Route { return wire.Route{Path: "chat/completions"} }

func (format) Complaints() []wire.Complaint {
	return []wire.Complaint{
		{Concession: noUsage, Phrases: []string{"stream_options", "include_usage"}},
		{Concession: noCaching, Phrases: []string{"cache_control", "prompt_cache_key"}},
		{Concession: newLimitName, Phrases: []string{"max_completion_tokens"}},
		{Concession: Alternating, Phrases: []string{"after role", "roles must alternate", "message_order"}},
	}
}

func (f format) NewReply(exchange wire.Exchange) wire.Reply {
	return &reply{Exchange: exchange, content: contentReader{onDelta: exchange.OnDelta, mayCall: len(exchange.Tools) > 0}, fromOllama: f.dialect.CutsPrompts}
}
