package connect

import (
	"cmp"
	"context"
	"net/http"

	"tend/internal/model/endpoint"
)

var anthropic = preset{
	name:         "anthropic",
	url:          "https://api.anthropic.com/v1",
	keyVariables: []string{"ANTHROPIC_API_KEY"},
	remedy:       offline,
	model:        "claude-sonnet-5-5",
	names:        startingWith("claude-"),
	api:          messagesAPI,
	describe:     describeAnthropic,
}

func describeAnthropic(ctx context.Context, server endpoint.Endpoint, m served) served {
	var told struct {
		Window       int `json:"max_input_tokens"`
		Output       int `json:"max_tokens"`
		Capabilities struct {
			Images *struct{ Supported bool } `json:"image_input"`
		}
	}
	header := http.Header{"X-Api-Key": {server.Key}, "Anthropic-Version": {"2023-06-01"}}
	if askWith(ctx, server, header, "models/"+m.id, nil, &told) != nil {
		return m
	}
	m.window = cmp.Or(max(told.Window, 0), m.window)
	m.output = cmp.Or(max(told.Output, 0), m.output)
	if images := told.Capabilities.Images; images != nil {
		m.blind = !images.Supported
	}
	return m
}
