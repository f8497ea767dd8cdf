package connect

import (
	"context"

	"tend/internal/model/endpoint"
	"tend/internal/model/wire"
)

var lmStudio = preset{
	name:         "lmstudio",
	url:          "http://127.0.0.1:1234/v1",
	keyVariables: []string{"LM_API_TOKEN"},
	remedy:       "Start it with `lms server start`.",
	concessions:  wire.LongerToolList,
	list:         listLMStudio,
	sought:       true,
}

func listLMStudio(ctx context.Context, server endpoint.Endpoint) ([]served, error) {
	var list struct {
		Data []struct {
			ID, Type, State string
			Context         int `json:"loaded_context_length"`
		}
	}
	if ask(ctx, server, "../api/v0/models", nil, &list) != nil || len(list.Data) == 0 {
		return listModels(ctx, server)
	}
	models := make([]served, len(list.Data))
	for i, m := range list.Data {
		models[i] = served{id: m.ID, window: m.Context, blind: m.Type == "llm", loaded: m.State == "loaded", unfit: m.Type == "embeddings"}
	}
	return models, nil
}
