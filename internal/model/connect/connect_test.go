package connect_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/model"
	"tend/internal/model/connect"
	"tend/internal/testutil/modeltest"
)

// options makes up an environment from NAME=VALUE pairs. A first run looks only where it says.
func options(o connect.Options, environment ...string) connect.Options {
	values := map[string]string{"TEND_SERVERS": "none"}
	for _, pair := range environment {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	o.Getenv, o.Progress = func(name string) string { return values[name] }, io.Discard
	return o
}

func mustOpen(t *testing.T, o connect.Options) *connect.Connection {
	t.Helper()
	connection, err := connect.Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = connection.Close() })
	return connection
}

// site serves fixed pages and records each request with its key.
type site struct {
	url  string
	mu   sync.Mutex
	seen []string
}

func serve(t *testing.T, pages map[string]string) *site {
	t.Helper()
	s := &site{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.seen = append(s.seen, r.URL.RequestURI()+r.Header.Get("Authorization"))
		question, _ := io.ReadAll(r.Body)
		page, found := pages[r.URL.Path+string(question)]
		if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, page)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL + "/v1"
	return s
}

func (s *site) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

func ollama(t *testing.T, running string) *site {
	t.Helper()
	return serve(t, map[string]string{
		"/v1/models":                       `{"data":[{"id":"chatty:1b"},{"id":"able:latest"},{"id":"seeing:4b"}]}`,
		"/api/ps":                          running,
		`/api/show{"model":"chatty:1b"}`:   `{"capabilities":["completion"]}`,
		`/api/show{"model":"able:latest"}`: `{"capabilities":["tools"],"parameters":"top_k 20\nnum_ctx     9000"}`,
		`/api/show{"model":"seeing:4b"}`:   `{"capabilities":["tools","vision"]}`,
	})
}

func TestWhichModelIsChosen(t *testing.T) {
	idle := "ollama=" + ollama(t, `{}`).url
	busy := "ollama=" + ollama(t, `{"models":[{"name":"seeing:4b","context_length":4096}]}`).url
	llama := serve(t, map[string]string{
		"/v1/models": `{"data":[{"id":"q.gguf"}]}`,
		"/props":     `{"default_generation_settings":{"n_ctx":8192},"modalities":{"vision":false}}`,
	}).url
	studio := serve(t, map[string]string{"/api/v0/models": `{"data":[{"id":"e","type":"embeddings","state":"loaded"},{"id":"cold","type":"llm"},` +
		`{"id":"warm","type":"vlm","state":"loaded","loaded_context_length":7000}]}`}).url
	vllm := serve(t, map[string]string{"/v1/models": `{"data":[{"id":"v","max_model_len":32000}]}`}).url
	website := serve(t, map[string]string{"/v1/models": "<html>"}).url
	for name, test := range map[string]struct {
		options connect.Options
		want    model.Info
	}{
		"a key before a server": {
			options(connect.Options{}, "DEEPSEEK_API_KEY=k", "TEND_SERVERS="+idle),
			model.Info{Provider: "deepseek", Model: "deepseek-v4-pro", Window: 1_000_000, Blind: true},
		},
		"the key that fits the model": {
			options(connect.Options{Model: "gemini-x", Window: 5000}, "ANTHROPIC_API_KEY=k", "GOOGLE_API_KEY=k"),
			model.Info{Provider: "gemini", Model: "gemini-x", Window: 5000},
		},
		"the server that has the model": {
			options(connect.Options{Model: "able"}, "OPENAI_API_KEY=k", "TEND_SERVERS="+idle),
			model.Info{Provider: "ollama", Model: "able:latest", Window: 9000, Blind: true},
		},
		"a model that calls tools": {
			options(connect.Options{}, "TEND_SERVERS=llama.cpp="+llama+","+idle),
			model.Info{Provider: "ollama", Model: "able:latest", Window: 9000, Blind: true},
		},
		"a loaded model":  {options(connect.Options{}, "TEND_SERVERS="+busy), model.Info{Provider: "ollama", Model: "seeing:4b", Window: 4096}},
		"past a web site": {options(connect.Options{}, "TEND_SERVERS=llama.cpp="+website+",lmstudio="+studio), model.Info{Provider: "lmstudio", Model: "warm", Window: 7000}},
		"OLLAMA_HOST": {
			options(connect.Options{Provider: "ollama"}, "OLLAMA_HOST="+strings.TrimSuffix(strings.TrimPrefix(busy, "ollama=http://"), "/v1")),
			model.Info{Provider: "ollama", Model: "seeing:4b", Window: 4096},
		},
		"a preset elsewhere": {
			options(connect.Options{Provider: "LlamaCpp", BaseURL: llama}), model.Info{Provider: "llama.cpp", Model: "q.gguf", Window: 8192, Blind: true},
		},
		"an address's only model": {options(connect.Options{BaseURL: vllm}), model.Info{Provider: "openai-compatible", Model: "v", Window: 32000}},
	} {
		t.Run(name, func(t *testing.T) {
			got := mustOpen(t, test.options).Info
			got.Prices = nil
			if got != test.want {
				t.Errorf("chose %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestErrorsNameTheNextStep(t *testing.T) {
	gone := modeltest.Start()
	gone.Close()
	for says, o := range map[string]connect.Options{
		"with --local; or set a key": options(connect.Options{}, "TEND_SERVERS=ollama="+gone.URL),
		"Choose one of anthropic":    options(connect.Options{Provider: "opnai"}),
		"Set OPENAI_API_KEY":         options(connect.Options{Provider: "openai"}, "TEND_API_KEY=k", "OPENAI_API_KEY= "),
		"Copy the key again":         options(connect.Options{Provider: "openai"}, "OPENAI_API_KEY=a\nb"),
		"`ollama serve`":             options(connect.Options{Provider: "ollama"}, "TEND_SERVERS=ollama="+gone.URL),
		"--model: chatty:1b, able":   options(connect.Options{BaseURL: ollama(t, `{}`).url}),
		"does not list its models":   options(connect.Options{BaseURL: serve(t, nil).url}),
		"no model that can call":     options(connect.Options{Provider: "jan", BaseURL: serve(t, map[string]string{"/v1/models": `{"data":[]}`}).url}),
		"starts with http://":        options(connect.Options{BaseURL: "localhost:1/v1"}),
		"Give --api as chat":         options(connect.Options{API: "grpc"}),
		"Add --local":                options(connect.Options{Model: "m.gguf"}, "OPENAI_API_KEY=k"),
		"Say where it is":            options(connect.Options{Model: "gpt-oss:20b"}, "OPENAI_API_KEY=k"),
	} {
		if _, err := connect.Open(t.Context(), o); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("error %v; want one with %q", err, says)
		}
	}
}

func TestAKeyGoesOnlyToItsOwnAddress(t *testing.T) {
	server := modeltest.Start()
	defer server.Close()
	var all []string
	for _, name := range connect.KeyVariables() {
		all = append(all, name+"= key-of-"+name+"\n")
	}
	for want, o := range map[string]connect.Options{
		"":                           options(connect.Options{BaseURL: server.URL}, append(all, "TEND_API_KEY=")...),
		"Bearer key-of-TEND_API_KEY": options(connect.Options{Provider: "openai", BaseURL: server.URL}, all...),
		"Bearer key-of-VLLM_API_KEY": options(connect.Options{Provider: "vllm"}, append(all, "TEND_SERVERS=vllm="+server.URL)...),
	} {
		o.Model = "m"
		if _, err := mustOpen(t, o).Stream(t.Context(), model.Request{}, func(model.Delta) {}); err != nil {
			t.Fatal(err)
		}
		if got := server.Last().Header.Get("Authorization"); got != want {
			t.Errorf("sent %q, want %q", got, want)
		}
	}
	found := ollama(t, `{}`)
	mustOpen(t, options(connect.Options{}, "TEND_API_KEY=k", "TEND_SERVERS=ollama="+found.url))
	if seen := strings.Join(found.requests(), " "); strings.Contains(seen, "Bearer") {
		t.Errorf("a server that was merely found got a key: %s", seen)
	}
}

func TestAnAddressAndAModelNeedNoOtherRequest(t *testing.T) {
	server := serve(t, nil)
	connection := mustOpen(t, options(connect.Options{BaseURL: server.url + "?api-version=1", Model: "m"}))
	_, err := connection.Stream(t.Context(), model.Request{}, func(model.Delta) {})
	if want := []string{"/v1/chat/completions?api-version=1"}; !fault.Is(err, fault.NotFound) || !slices.Equal(server.requests(), want) {
		t.Errorf("%v after %q", err, server.requests())
	}
}

func TestEachAPIsAddressAndKey(t *testing.T) {
	server := modeltest.Start()
	defer server.Close()
	for _, test := range []struct {
		options connect.Options
		api     modeltest.API
		keys    string
	}{
		{connect.Options{Provider: "anthropic", BaseURL: strings.TrimSuffix(server.URL, "/v1")}, modeltest.Messages, "own|Bearer own"},
		{connect.Options{API: " Messages", BaseURL: server.URL + "/messages"}, modeltest.Messages, "own|Bearer own"},
		{connect.Options{Provider: "openai", BaseURL: server.URL}, modeltest.Responses, "|Bearer own"},
		{connect.Options{Provider: "openai", API: "chat", BaseURL: server.URL}, modeltest.Chat, "|Bearer own"},
	} {
		test.options.Model = "m"
		connection := mustOpen(t, options(test.options, "TEND_API_KEY=own", "ANTHROPIC_API_KEY=theirs", "OPENAI_API_KEY=theirs"))
		if _, err := connection.Stream(t.Context(), model.Request{}, func(model.Delta) {}); err != nil {
			t.Fatal(err)
		}
		last := server.Last()
		if keys := last.Header.Get("X-Api-Key") + "|" + last.Header.Get("Authorization"); last.API != test.api || keys != test.keys {
			t.Errorf("%+v: sent %s with %s", test.options, last.API, keys)
		}
	}
}

func TestFirstRunOffersALocalModel(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for answer, says := range map[bool]string{true: "needs llama-server", false: "no model is set up"} {
		var asked string
		_, err := connect.Open(t.Context(), options(connect.Options{CacheDir: t.TempDir(), Confirm: func(_ context.Context, question string) bool {
			asked = question
			return answer
		}}))
		if !strings.Contains(asked, "2.5 GB") || err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("asked %q, answered %v, got %v", asked, answer, err)
		}
	}
}

func TestOllamaIsToldItsModelsOwnSampling(t *testing.T) {
	scripted := modeltest.Start()
	defer scripted.Close()
	for parameters, want := range map[string]string{
		`temperature     0\nstop     \"<end>\"`: `"temperature":0,"top_p":0.9`,
		`top_p     0.95`:                        `"temperature":0.8,"top_p":0.95`,
	} {
		routes := http.NewServeMux()
		routes.Handle("/v1/chat/completions", scripted)
		routes.HandleFunc("/api/show", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"parameters":"`+parameters+`"}`)
		})
		server := httptest.NewServer(routes)
		defer server.Close()
		var o connect.Options
		o.Provider, o.Model = "ollama", "able"
		connection := mustOpen(t, options(o, "OLLAMA_HOST="+server.URL))
		_, err := connection.Stream(t.Context(), model.Request{Messages: []model.Message{{Role: model.User, Text: "Hi"}}}, func(model.Delta) {})
		if sent := string(scripted.Last().Raw); err != nil || !strings.Contains(sent, want) {
			t.Errorf("with %s, sent %s: %v", parameters, sent, err)
		}
	}
}
