package connect

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"

	"tend/internal/model"
	"tend/internal/model/wire"
)

func TestPresetsAgreeWithTheCatalogue(t *testing.T) {
	for _, p := range hostedPresets() {
		known := p.catalogued(p.model)
		if known.window == 0 || known.prices == nil || known.prices.CacheRead == 0 || p.names != nil && !p.offers(p.model) {
			t.Errorf("%s: the default model is known as %+v", p.name, known)
		}
		for _, listed := range catalogue() {
			if string(listed.ID) == p.name && (listed.APIKey != "$"+p.keyVariables[0] || listed.APIEndpoint[0] != '$' && listed.APIEndpoint != p.url) {
				t.Errorf("%s is listed with %s at %s", p.name, listed.APIKey, listed.APIEndpoint)
			}
		}
	}
}

func TestFactsComeFromTheServerThenTheCatalogueThenSettings(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, map[string]string{
			"/v1/models/claude-sonnet-4-6 k": `{"max_input_tokens":777000,"capabilities":{"image_input":{"supported":false}}}`,
			"/v1/models ": `{"data":[{"id":"new/text","context_length":9000,"architecture":{"input_modalities":["text"]},"pricing":{"prompt":"0.5","completion":"2"}},` +
				`{"id":"openai/gpt-oss-120b","context_window":99000},{"id":"new/router","context_length":8000,"pricing":{"prompt":"-1","completion":"-1"}}]}`,
		}[r.URL.Path+" "+r.Header.Get("X-Api-Key")])
	}))
	defer server.Close()
	const proxy = "http://127.0.0.1:1/v1" // never contacted
	setting := model.Prices{Input: 7}
	sonnet := &model.Prices{Input: 3, Output: 15, CacheRead: 0.3, CacheWrite: 3.75}
	for _, test := range []struct {
		baseURL string
		want    model.Info
	}{
		{"", model.Info{Provider: "anthropic", Model: "claude-sonnet-4-6", Window: 777_000, Blind: true, Prices: sonnet}},
		{"", model.Info{Provider: "anthropic", Model: "claude-sonnet-4-5", Window: 200_000, Prices: sonnet}},
		{proxy, model.Info{Provider: "anthropic", Model: "claude-sonnet-4-6", Window: 200_000, Prices: sonnet}},
		{"", model.Info{Provider: "openai", Model: "gpt-5-2025-08-07", Window: 272_000, WritesPatches: true, Prices: &model.Prices{Input: 1.25, Output: 10, CacheRead: 0.125}}},
		{"", model.Info{Provider: "openai", Model: "gpt-6.2-terra", Window: 922_000, WritesPatches: true, Prices: &setting}},
		{"", model.Info{Provider: "azure", Model: "my-deployment", Window: 922_000, WritesPatches: true, Prices: &setting}},
		{"", model.Info{Provider: "groq", Model: "openai/gpt-oss-120b", Window: 99_000, Blind: true, Prices: &model.Prices{Input: 0.15, Output: 0.6, CacheRead: 0.075}}},
		{"", model.Info{Provider: "gemini", Model: "gemini-3.7-flash", Window: 1 << 20, Prices: &model.Prices{Input: 0.75, Output: 3.75, CacheRead: 0.075}}},
		{"", model.Info{Provider: "openrouter", Model: "new/text", Window: 9000, Blind: true, Prices: &model.Prices{Input: 0.5e6, Output: 2e6}}},
		{"", model.Info{Provider: "openrouter", Model: "new/router", Window: 8000, Prices: &setting}},
		{proxy, model.Info{Provider: compatible, Model: "gpt-5", Prices: &setting}},
	} {
		p, err := presetNamed(test.want.Provider)
		if err != nil {
			p = preset{name: compatible}
		}
		p.url = server.URL + "/v1"
		p.movedTo = nil
		connection, err := p.open(t.Context(), Options{Model: test.want.Model, BaseURL: test.baseURL, Prices: setting, Getenv: func(string) string { return "k" }})
		if err != nil {
			t.Fatal(err)
		}
		if got := connection.Info; !reflect.DeepEqual(got, test.want) {
			t.Errorf("got %+v at %+v, want %+v", got, cmp.Or(got.Prices, &model.Prices{}), test.want)
		}
	}
}

func TestAzuresKeyGoesOnlyToAzure(t *testing.T) {
	for given, want := range map[string]string{
		"https://mine.openai.azure.com/":                     "https://mine.openai.azure.com/openai/v1 AZURE_OPENAI_API_KEY",
		"https://mine.openai.azure.com/openai/deployments/x": "https://mine.openai.azure.com/openai/v1 AZURE_OPENAI_API_KEY",
		"https://mine.openai.azure.com.example/v1":           "https://mine.openai.azure.com.example/v1 TEND_API_KEY",
	} {
		server, err := azure.endpoint(Options{BaseURL: given, Getenv: func(string) string { return "k" }})
		if err != nil || server.String()+" "+server.KeyVariable != want {
			t.Errorf("%s gave %+v, %v", given, server, err)
		}
	}
}

func TestOnlyServersThatDropCallsGetALongerList(t *testing.T) {
	for _, test := range []struct {
		provider preset
		model    string
		longer   bool
	}{
		{openRouter, "anthropic/claude-sonnet-5.5", false},
		{openRouter, "~anthropic/claude-sonnet-latest", false},
		{openRouter, "z-ai/glm-5:free", true},
		{vLLM, "m", true},
		{deepSeek, deepSeek.model, false},
		{preset{name: compatible}, "m", false},
	} {
		if got := test.provider.knownConcessions(chatAPI, test.model).Has(wire.LongerToolList); got != test.longer {
			t.Errorf("%s at %s: %v", test.model, test.provider.name, got)
		}
	}
}
