package connect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tend/internal/model/chat"
	"tend/internal/model/endpoint"
)

var openRouter = preset{
	name:         "openrouter",
	url:          "https://openrouter.ai/api/v1",
	keyVariables: []string{"OPENROUTER_API_KEY"},
	remedy:       offline,
	model:        "anthropic/claude-sonnet-5",
	names:        func(name string) bool { return strings.Contains(name, "/") },
	dialect:      chat.Dialect{CachesOnRequest: true},
	describe:     describeOpenRouter,
}

func describeOpenRouter(ctx context.Context, server endpoint.Endpoint, m served) served {
	models, _ := listModels(ctx, server) // without the list, the catalogue's word stands
	if at := slices.IndexFunc(models, func(listed served) bool { return listed.id == m.id }); at >= 0 {
		m.window = cmp.Or(models[at].window, m.window)
		m.blind = models[at].blind
		m.prices = cmp.Or(models[at].prices, m.prices)
	}
	return m
}
