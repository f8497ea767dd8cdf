package integration

import (
	"bytes"
	"encoding/json"
	"strings"

	"tend/internal/process/shell"
)

// commandLine returns the line of shell that would run argv.
func commandLine(argv []string) string {
	quoted := make([]string, len(argv))
	for i, word := range argv {
		quoted[i] = shell.Quote(word)
	}
	return strings.Join(quoted, " ")
}

// readable returns JSON indented, and without the escapes that only HTML needs.
func readable(encoded json.RawMessage) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if decoder.Decode(&value) != nil || encoder.Encode(value) != nil {
		return string(encoded)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// subjectOf words a call by those of its text arguments that it has.
func subjectOf(names ...string) func(arguments string) string {
	return func(arguments string) string {
		var given map[string]json.RawMessage
		_ = json.Unmarshal([]byte(arguments), &given) // bad arguments are reported when the call runs
		var parts []string
		for _, name := range names {
			var value string
			if json.Unmarshal(given[name], &value) == nil && value != "" {
				parts = append(parts, value)
			}
		}
		return strings.Join(parts, " ")
	}
}
