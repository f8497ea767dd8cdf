package config

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"tend/internal/base/fault"
)

// Requests are the settings for what is sent to a model. Zero values leave the choice to tend.
type Requests struct {
	Effort          string `toml:"effort"`
	MaxOutputTokens int    `toml:"max_output_tokens"`
	// IdleTimeout is in seconds.
	IdleTimeout int               `toml:"idle_timeout"`
	Headers     map[string]string `toml:"headers"`
}

func (r Requests) validate(path string) error {
	if !slices.Contains([]string{"", "off", "low", "medium", "high", "max"}, r.Effort) {
		return fault.New(fault.Invalid, "%s: effort is %q. Set it to off, low, medium, high or max.", path, r.Effort)
	}
	for name := range r.Headers {
		if name == "" || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
			return fault.New(fault.Invalid, "%s: %q is no name for a header. Use letters, digits and hyphens, as in X-Team.", path, name)
		}
	}
	return nil
}

// Header returns the headers with their variables filled in.
func (r Requests) Header(getenv func(string) string) (http.Header, error) {
	header := http.Header{}
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		var missing string
		value := strings.TrimSpace(expandVariables(r.Headers[name], func(variable string) string {
			if getenv(variable) == "" {
				missing = variable
			}
			return getenv(variable)
		}))
		if missing != "" {
			return nil, fault.New(fault.Invalid, "the header %s needs the variable %s, which is not set. Set it, or change headers in your settings.", name, missing)
		}
		if strings.ContainsFunc(value, unicode.IsControl) {
			return nil, fault.New(fault.Invalid, "the header %s holds a line break or another control character. Correct it in your settings, or in its variable.", name)
		}
		header.Set(name, value)
	}
	return header, nil
}
