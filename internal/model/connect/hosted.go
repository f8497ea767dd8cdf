package connect

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"tend/internal/model"
	"tend/internal/model/endpoint"
)

// offline is the remedy for a hosted provider that cannot be reached.
const offline = "Check the network connection, or run a model on this machine with --local."

// startingWith recognises models by the start of their names.
func startingWith(prefixes ...string) func(string) bool {
	return func(name string) bool {
		// A colon marks Ollama's names, such as gpt-oss:20b.
		return !strings.Contains(name, ":") && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
}

// offers reports whether a model's name is of the kind that the provider uses.
func (p preset) offers(name string) bool { return p.names != nil && p.names(name) }

// lookUp describes a hosted model by the catalogue, then by its provider, which knows better.
func (p preset) lookUp(ctx context.Context, server endpoint.Endpoint, o Options) served {
	id := cmp.Or(o.Model, p.model)
	switch {
	case o.BaseURL == "" || p.isAt(server.URL, o.Getenv):
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		return p.described(ctx, server, p.catalogued(id))
	case p.offers(id) || id == p.model: // behind a proxy
		return p.catalogued(id)
	default:
		return served{id: id}
	}
}

// listedPrices reads dollars for one token, as OpenRouter and gateways like it list them.
// It returns nil if they are not stated, or are negative because they vary.
func listedPrices(pricing []byte) *model.Prices {
	perMillion := func(name string) float64 { return gjson.GetBytes(pricing, name).Float() * 1e6 }
	if !gjson.GetBytes(pricing, "prompt").Exists() || perMillion("prompt") < 0 {
		return nil
	}
	return &model.Prices{
		Input: perMillion("prompt"), Output: perMillion("completion"),
		CacheRead: perMillion("input_cache_read"), CacheWrite: perMillion("input_cache_write"),
	}
}

func describeFromList(ctx context.Context, server endpoint.Endpoint, m served) served {
	models, _ := listModels(ctx, server) // without the list, the catalogue's word stands
	if at := slices.IndexFunc(models, func(listed served) bool { return listed.id == m.id }); at >= 0 {
		m.window = cmp.Or(models[at].window, m.window)
		if models[at].sightListed {
			m.blind = models[at].blind
		}
		m.prices = cmp.Or(models[at].prices, m.prices)
	}
	return m
}
