package connect

import (
	"context"

	"tend/internal/model/endpoint"
	"tend/internal/model/wire"
)

var llamaCpp = preset{
	name:         "llama.cpp",
	url:          "http://127.0.0.1:8080/v1",
	keyVariables: []string{"LLAMA_API_KEY"},
	remedy:       "Start `llama-server`, or let tend do it with --local.",
	concessions:  wire.LongerToolList,
	list:         listModels,
	describe:     describeLlama,
	sought:       true,
}

func describeLlama(ctx context.Context, server endpoint.Endpoint, m served) served {
	var properties struct {
		Settings struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Modalities *struct{ Vision bool }
	}
	if ask(ctx, server, "../props", nil, &properties) == nil {
		m.window = properties.Settings.Context
		m.blind = properties.Modalities != nil && !properties.Modalities.Vision
	}
	return m
}
