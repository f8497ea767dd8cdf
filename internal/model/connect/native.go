package connect

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"tend/internal/model/chat"
	"tend/internal/model/endpoint"
)

// The compatible API does not tell a model's window or abilities, so each local
// server is asked through its own API, beside /v1. Where that fails, as with an
// older version, they stay unknown.

func listOllama(ctx context.Context, server endpoint.Endpoint) ([]served, error) {
	models, err := listModels(ctx, server)
	var running struct {
		Models []struct {
			Name    string
			Context int `json:"context_length"`
		}
	}
	if err != nil || ask(ctx, server, "../api/ps", nil, &running) != nil {
		return models, err
	}
	for _, loaded := range running.Models {
		if at := slices.IndexFunc(models, func(m served) bool { return m.id == loaded.Name }); at >= 0 {
			models[at].loaded, models[at].window = true, loaded.Context
		}
	}
	return models, nil
}

// describeOllama ignores the window that the model was trained with: Ollama runs it with a smaller one.
func describeOllama(ctx context.Context, server endpoint.Endpoint, m served) served {
	question, _ := json.Marshal(map[string]string{"model": m.id}) // strings always encode
	var shown struct {
		Parameters   string
		Capabilities []string
	}
	if ask(ctx, server, "../api/show", question, &shown) != nil {
		return m
	}
	if len(shown.Capabilities) > 0 {
		m.unfit, m.blind = !slices.Contains(shown.Capabilities, "tools"), !slices.Contains(shown.Capabilities, "vision")
	}
	parameters := map[string]float64{"temperature": 0.8, "top_p": 0.9} // the defaults of Ollama's own API
	for line := range strings.Lines(shown.Parameters) {
		name, value, _ := strings.Cut(line, " ")
		if number, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil {
			parameters[name] = number
		}
	}
	m.window = cmp.Or(m.window, int(parameters["num_ctx"]))
	m.sampling = chat.Sampling{Temperature: new(parameters["temperature"]), TopP: new(parameters["top_p"])}
	return m
}

func describeLlama(ctx context.Context, server endpoint.Endpoint, m served) served {
	var properties struct {
		Settings struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Modalities *struct{ Vision bool }
	}
	if ask(ctx, server, "../props", nil, &properties) == nil {
		m.window, m.blind = properties.Settings.Context, properties.Modalities != nil && !properties.Modalities.Vision
	}
	return m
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
