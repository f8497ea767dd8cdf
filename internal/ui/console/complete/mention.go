// Package complete finds the paths that an unfinished @mention may mean.
package complete

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"tend/internal/base/text"
)

// Mention is an @path that is being typed.
type Mention struct {
	// Start is the offset of the @.
	Start int
	Query string
}

// MentionAt returns the mention that ends where before does.
func MentionAt(before string) (Mention, bool) {
	const longest = 1024
	line := text.Tail(before, longest)
	line = line[strings.LastIndexByte(line, '\n')+1:]
	for at := strings.LastIndexByte(line, '@'); at >= 0; at = strings.LastIndexByte(line[:at], '@') {
		previous, _ := utf8.DecodeLastRuneInString(line[:at])
		if at > 0 && !unicode.IsSpace(previous) && !strings.ContainsRune("([{", previous) {
			continue // part of an address or of a name
		}
		query, quoted := strings.CutPrefix(line[at+1:], `"`)
		ended := quoted && strings.Contains(query, `"`) || !quoted && strings.ContainsFunc(query, unicode.IsSpace)
		inCode := strings.Count(line[:at], "`")%2 == 1
		return Mention{len(before) - len(line) + at, query}, !ended && !inCode
	}
	return Mention{}, false
}

// Spell returns the mention of a path. That of a folder stays open, so that the person can go on into it.
func Spell(path string) string {
	last, _ := utf8.DecodeLastRuneInString(path)
	needsQuotes := strings.ContainsFunc(path, unicode.IsSpace) || strings.Contains(path, "`") || last != '/' && unicode.IsPunct(last)
	switch {
	case last == '/' && needsQuotes:
		return `@"` + path
	case last == '/':
		return "@" + path
	case needsQuotes:
		return `@"` + path + `"`
	default:
		return "@" + path
	}
}
