package mcpclient

import (
	"strings"

	"tend/internal/base/text"
)

// Key returns a name with only the characters that providers take in a tool's name.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}

// Brief returns the start of a description, on one line.
func Brief(description string) string {
	return text.Clip(text.OneLine(description), 160)
}
