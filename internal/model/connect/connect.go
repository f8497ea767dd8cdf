// Package connect turns settings into a connection to a model. The first rule
// that applies decides:
//
//  1. Local starts a llama.cpp server.
//  2. A provider's name or a base URL is used as given.
//  3. A hosted provider whose key is in the environment.
//  4. Ollama, llama.cpp or LM Studio on its usual loopback port.
//  5. The hosted providers that come after those.
//  6. The person is offered a local model.
//
// A provider's key goes only to that provider's own address. Any other address
// gets TEND_API_KEY or nothing.
package connect

import (
	"cmp"
	"context"
	"io"
	"math"
	"net/http"
	"strings"
	"time"
	"unicode"

	"tend/internal/base/fault"
	"tend/internal/model"
	"tend/internal/model/endpoint"
	"tend/internal/model/local"
	"tend/internal/model/messages"
	"tend/internal/model/retry"
	"tend/internal/model/wire"
	"tend/internal/process/proc"
)

// Options are the settings that choose a model. Getenv and Progress must be set.
type Options struct {
	Provider, Model, BaseURL string
	// API is "chat", "messages" or "responses". Empty means the provider's own.
	API string
	// Local overrides Provider and BaseURL.
	Local bool
	// Window, if not zero, overrides what is known of the model's window.
	Window int
	// Blind keeps images from the model, whatever is known of it.
	Blind bool
	// Prices, unless all are zero, are those of a model for which none are known.
	Prices model.Prices
	// MaxOutput, if not zero, is the longest answer, in tokens.
	MaxOutput int
	// IdleTimeout, if not zero, is the longest silence of any server.
	IdleTimeout time.Duration
	// Headers go with every request to a server that the user chose. It may be nil.
	Headers func() (http.Header, error)
	// CacheDir is where models are downloaded to.
	CacheDir string
	Getenv   func(string) string
	// Environment is that of a local server and its installer.
	Environment proc.Environment
	// Confirm asks a yes-or-no question. It is nil when nobody is there.
	Confirm  func(ctx context.Context, question string) bool
	Progress io.Writer
	// Interactive says that Progress is a terminal.
	Interactive bool
}

// Connection is a model that is ready for requests, and retries them.
type Connection struct {
	model.Provider
	Info model.Info

	server *local.Server
}

// Close stops the server that Open started, if it started one.
func (c *Connection) Close() error {
	if c.server != nil {
		c.server.Stop()
	}
	return nil
}

// Open chooses a model. The caller must Close the connection. ctx bounds only the opening.
func Open(ctx context.Context, o Options) (*Connection, error) {
	o.Model = strings.TrimSpace(o.Model)
	o.API = strings.ToLower(strings.TrimSpace(o.API))
	if err := checkAPI(o.API); err != nil {
		return nil, err
	}
	switch {
	case o.Local:
		return openLocal(ctx, o)
	case o.Provider != "" || o.BaseURL != "":
		return openNamed(ctx, o)
	default:
		return openFirstFound(ctx, o)
	}
}

func openNamed(ctx context.Context, o Options) (*Connection, error) {
	preset, err := presetNamed(o.Provider)
	if err != nil {
		return nil, err
	}
	return preset.open(ctx, o)
}

func (p preset) open(ctx context.Context, o Options) (*Connection, error) {
	server, err := p.endpoint(o)
	if err != nil {
		return nil, err
	}
	chosen := served{id: o.Model}
	switch {
	case p.hosted():
		chosen = p.lookUp(ctx, server, o)
	case p.name != compatible || o.Model == "":
		chosen, err = p.choose(ctx, server, o.Model)
		if err != nil {
			return nil, err
		}
	}
	return p.connect(server, chosen, o), nil
}

func (p preset) connect(server endpoint.Endpoint, chosen served, o Options) *Connection {
	api := p.speaks(o)
	info := model.Info{
		Provider: p.name, Model: chosen.id, Window: cmp.Or(o.Window, chosen.window), Blind: chosen.blind || o.Blind,
		WritesPatches: api == responsesAPI, Prices: chosen.prices,
	}
	if info.Prices == nil && o.Prices != (model.Prices{}) {
		info.Prices = &o.Prices
	}
	p.dialect.Sampling = chosen.sampling
	config := wire.Config{
		Endpoint: server, Model: info.Model, Blind: info.Blind, Known: p.knownConcessions(api, info.Model), MaxOutput: o.MaxOutput,
		IdleTimeout: cmp.Or(o.IdleTimeout, 5*time.Minute),
		// A local server may take an hour to load a model and read a prompt.
		SlowToBegin: o.IdleTimeout == 0 && !p.hosted() && (p.name != compatible || server.IsLocal()),
	}
	if config.MaxOutput == 0 && api == messagesAPI {
		config.MaxOutput = messages.OutputLimit(info.Window, chosen.output)
	} else if config.MaxOutput == 0 && p.pricesLongestAnswer {
		config.MaxOutput = min(messages.OutputLimit(info.Window, 0), cmp.Or(chosen.output, math.MaxInt))
	}
	provider := retry.Default().Wrap(p.provider(api, config, info.Window))
	if p.name == ollama.name || server.URL.Port() == ollamaPort {
		provider = &ollamaWindow{Provider: provider, server: server, info: info}
	}
	return &Connection{Provider: provider, Info: info}
}

// endpoint pairs an address with the only key that may go there.
func (p preset) endpoint(o Options) (endpoint.Endpoint, error) {
	address, err := p.baseURL(o)
	if err != nil {
		return endpoint.Endpoint{}, err
	}
	server := endpoint.Endpoint{URL: address, KeyVariable: ownKeyVariable}
	atHome := o.BaseURL == "" || p.name != compatible && p.isAt(address, o.Getenv)
	if atHome {
		server.Remedy = p.remedy
		server.KeyVariable = p.keyVariable(o.Getenv)
	}
	server.Key = strings.TrimSpace(o.Getenv(server.KeyVariable))
	switch {
	case atHome && p.hosted() && server.Key == "":
		return server, fault.New(fault.Unavailable, "%s needs a key. Set %s, or run a model on this machine with --local.", p.name, server.KeyVariable)
	case strings.ContainsFunc(server.Key, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }):
		return server, fault.New(fault.Invalid, "%s holds a line break or another character that no key has. Copy the key again.", server.KeyVariable)
	case o.Headers != nil:
		server.Header, err = o.Headers()
	}
	return server, err
}
