package connect

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"tend/internal/model"
	"tend/internal/model/endpoint"
)

// lookUp describes a hosted model by the catalogue, then by its provider, which knows better.
func (p preset) lookUp(ctx context.Context, server endpoint.Endpoint, o Options) served {
	id := cmp.Or(o.Model, p.model)
	switch {
	case o.BaseURL == "" || p.isAt(server.URL, o.Getenv):
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		return p.described(ctx, server, catalogued(p.name, id))
	case p.offers(id): // behind a proxy
		return catalogued(p.name, id)
	default:
		return served{id: id}
	}
}

func describeAnthropic(ctx context.Context, server endpoint.Endpoint, m served) served {
	var told struct {
		Window       int `json:"max_input_tokens"`
		Capabilities struct {
			Images *struct{ Supported bool } `json:"image_input"`
		}
	}
	header := http.Header{"X-Api-Key": {server.Key}, "Anthropic-Version": {"2023-06-01"}}
	if askWith(ctx, server, header, "models/"+m.id, nil, &told) != nil {
		return m
	}
	m.window = cmp.Or(max(told.Window, 0), m.window)
	if images := told.Capabilities.Images; images != nil {
		m.blind = !images.Supported
	}
	return m
}

func describeOpenRouter(ctx context.Context, server endpoint.Endpoint, m served) served {
	models, _ := listModels(ctx, server) // without the list, the catalogue's word stands
	if at := slices.IndexFunc(models, func(listed served) bool { return listed.id == m.id }); at >= 0 {
		m.window, m.blind, m.prices = cmp.Or(models[at].window, m.window), models[at].blind, cmp.Or(models[at].prices, m.prices)
	}
	return m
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
