package connect

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"slices"
	"strconv"
	"strings"

	"tend/internal/model/chat"
	"tend/internal/model/endpoint"
	"tend/internal/model/wire"
)

const ollamaPort = "11434"

var ollama = preset{
	name:        "ollama",
	url:         "http://127.0.0.1:" + ollamaPort + "/v1",
	remedy:      "Start it with `ollama serve`.",
	dialect:     chat.Dialect{CutsPrompts: true},
	concessions: wire.LongerToolList,
	list:        listOllama,
	describe:    describeOllama,
	movedTo:     ollamaAddress,
	sought:      true,
}

// ollamaAddress completes OLLAMA_HOST, in which the scheme, the host and the port are each optional.
func ollamaAddress(getenv func(string) string) string {
	host := strings.TrimSpace(getenv("OLLAMA_HOST"))
	if host == "" {
		return ""
	}
	host = strings.TrimRight(host, "/")
	if strings.Contains(host, "://") {
		return host + "/v1"
	}
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		name = strings.Trim(host, "[]")
		port = ollamaPort
	}
	if name == "0.0.0.0" { // where it listens, not where it is
		name = ""
	}
	return "http://" + net.JoinHostPort(cmp.Or(name, "127.0.0.1"), port) + "/v1"
}

type loadedModel struct {
	Name    string
	Context int `json:"context_length"`
}

func runningInOllama(ctx context.Context, server endpoint.Endpoint) []loadedModel {
	var running struct{ Models []loadedModel }
	_ = ask(ctx, server, "../api/ps", nil, &running) // an older version does not tell
	return running.Models
}

func listOllama(ctx context.Context, server endpoint.Endpoint) ([]served, error) {
	models, err := listModels(ctx, server)
	if err != nil {
		return models, err
	}
	for _, loaded := range runningInOllama(ctx, server) {
		if at := slices.IndexFunc(models, func(m served) bool { return m.id == loaded.Name }); at >= 0 {
			models[at].loaded = true
			models[at].window = loaded.Context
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
		m.unfit = !slices.Contains(shown.Capabilities, "tools")
		m.blind = !slices.Contains(shown.Capabilities, "vision")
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
