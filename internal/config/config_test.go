package config

import "testing"

func TestASavedChoiceAppliesOnlyToItsOwnServer(t *testing.T) {
	hosted := Choice{Provider: "anthropic", Model: "saved"}
	moved := Choice{Provider: "ollama", Model: "saved", BaseURL: "http://a"}
	bare := Choice{Model: "saved", BaseURL: "http://a", API: "messages"}
	for name, c := range map[string]struct{ given, saved, want Choice }{
		"nothing given":         {Choice{}, moved, moved},
		"only a model given":    {Choice{Model: "m"}, hosted, Choice{Provider: "anthropic", Model: "m"}},
		"only a model saved":    {Choice{Provider: "jan"}, Choice{Model: "saved"}, Choice{Provider: "jan", Model: "saved"}},
		"address over provider": {Choice{BaseURL: "http://b"}, hosted, Choice{BaseURL: "http://b"}},
		"provider over address": {Choice{Provider: "openai"}, bare, Choice{Provider: "openai"}},
		"another provider":      {Choice{Provider: "openai"}, moved, Choice{Provider: "openai"}},
		"the same provider":     {Choice{Provider: "Ollama"}, moved, Choice{Provider: "Ollama", Model: "saved", BaseURL: "http://a"}},
		"another address":       {Choice{BaseURL: "http://b"}, bare, Choice{Model: "saved", BaseURL: "http://b"}},
		"the same address":      {Choice{BaseURL: "http://a"}, bare, bare},
	} {
		if got := c.given.OverSaved(c.saved); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
