package config

import (
	"cmp"
	"strings"
)

// Choice names a model.
type Choice struct {
	Provider string `toml:"provider"`
	Model    string `toml:"model"`
	BaseURL  string `toml:"base_url"`
	API      string `toml:"api"`
}

// Over returns c, completed from a choice of lower precedence. A model and an
// address that were meant for another provider do not carry over.
func (c Choice) Over(lower Choice) Choice {
	if c.Provider != "" && lower.Provider != "" && c.Provider != lower.Provider {
		return c
	}
	return Choice{cmp.Or(c.Provider, lower.Provider), cmp.Or(c.Model, lower.Model), cmp.Or(c.BaseURL, lower.BaseURL), cmp.Or(c.API, lower.API)}
}

// OverSaved is [Choice.Over] for a choice from a settings file, whose provider
// and address belong together: an address alone names a provider of its own.
func (c Choice) OverSaved(saved Choice) Choice {
	if c.Provider+c.BaseURL != "" && saved.Provider+saved.BaseURL != "" && !strings.EqualFold(c.Provider, saved.Provider) {
		return c
	}
	if c.BaseURL != "" && saved.BaseURL != "" && c.BaseURL != saved.BaseURL {
		saved.API = ""
	}
	saved.Provider = cmp.Or(c.Provider, saved.Provider)
	return c.Over(saved)
}

// ChoiceFromEnvironment reads TEND_PROVIDER, TEND_MODEL, TEND_BASE_URL and TEND_API.
func ChoiceFromEnvironment(getenv func(string) string) Choice {
	return Choice{getenv("TEND_PROVIDER"), getenv("TEND_MODEL"), getenv("TEND_BASE_URL"), getenv("TEND_API")}
}
