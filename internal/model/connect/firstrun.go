package connect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/model/local"
)

// openFirstFound chooses a provider when the settings name none.
func openFirstFound(ctx context.Context, o Options) (*Connection, error) {
	if strings.HasSuffix(strings.ToLower(o.Model), ".gguf") {
		return nil, fault.New(fault.Invalid, "%s is a model file. Add --local to run it.", o.Model)
	}
	keyed := slices.DeleteFunc(hostedPresets(), func(p preset) bool {
		return strings.TrimSpace(o.Getenv(p.keyVariable(o.Getenv))) == "" || p.address(o.Getenv) == "" || o.Model != "" && !p.offers(o.Model)
	})
	if len(keyed) > 0 && !keyed[0].afterLocal {
		return openKeyed(ctx, keyed[0], o)
	}
	found := seekServer(ctx, o)
	if found != nil {
		fmt.Fprintf(o.Progress, "Using %s from %s.\n", found.Info.Model, found.Info.Provider)
		return found, nil
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if len(keyed) > 0 {
		return openKeyed(ctx, keyed[0], o)
	}
	if o.Model != "" {
		return nil, fault.New(fault.NotFound, "no provider with a key here, and no server on this machine, is known to have the model %q. "+
			"Say where it is with --provider, --base-url or --local.", o.Model)
	}
	if o.Confirm != nil && o.Confirm(ctx, "No provider key and no running model server were found. "+local.Offer) {
		return openLocal(ctx, o)
	}
	return nil, fault.New(fault.Unavailable, "no model is set up. Choose one with `tend setup`; or run one on this machine with --local; "+
		"or set a key such as ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY; or start Ollama, llama.cpp or LM Studio with a model; "+
		"or give --base-url and --model.")
}

// openKeyed says what it chose, because the conversation is about to leave the machine.
func openKeyed(ctx context.Context, p preset, o Options) (*Connection, error) {
	o.Provider = p.name
	connection, err := openNamed(ctx, o)
	if err == nil {
		fmt.Fprintf(o.Progress, "Using %s from %s, as %s is set.\n", connection.Info.Model, p.name, p.keyVariable(o.Getenv))
	}
	return connection, err
}

// seekServer asks the usual servers at once, and returns the most preferred one that has a fitting model.
func seekServer(ctx context.Context, o Options) *Connection {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	moved := movedServers(o.Getenv)
	var answers []chan *Connection
	for _, p := range localPresets() {
		if moved == nil && p.sought || moved[p.name] != "" {
			answer := make(chan *Connection, 1)
			answers = append(answers, answer)
			go func() { answer <- p.seek(ctx, o) }()
		}
	}
	for _, answer := range answers {
		found := <-answer
		if found != nil {
			return found
		}
	}
	return nil
}

// seek returns nil for whatever goes wrong: any program may be listening on the port.
func (p preset) seek(ctx context.Context, o Options) *Connection {
	o.Headers = nil
	server, err := p.endpoint(o)
	if err != nil {
		return nil
	}
	if server.KeyVariable == ownKeyVariable {
		server.Key = "" // that key is for an address which the user named
	}
	chosen, err := p.choose(ctx, server, o.Model)
	if err != nil || chosen.unlisted {
		return nil
	}
	return p.connect(server, chosen, o)
}
