// Package reference finds the paths by which a text refers to other files, and
// spells new ones as that kind of text needs them. It knows nothing of the disk.
package reference

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"tend/internal/base/text"
)

// Reference is one path in a text.
type Reference struct {
	text.Span
	// Path has no quotes or escapes, and / between its parts.
	Path string
	// InPage is set for a link, in which a leading / may mean the top of a site.
	InPage bool
	// Spell returns what stands in the span for another path.
	Spell func(path string) string
}

// Finder returns the references in a text.
type Finder func(body []byte) []Reference

// FinderFor returns the finder for a file's name, or nil if no references are known in its kind.
func FinderFor(name string) Finder {
	switch strings.ToLower(path.Ext(name)) {
	case ".rpp", ".rtracktemplate", ".cue":
		return inProject
	case ".md", ".markdown", ".mdx":
		return inMarkdown
	case ".html", ".htm", ".xhtml":
		return inHTML
	case ".css":
		return inStyles
	case ".m3u", ".m3u8":
		return func(body []byte) []Reference { return inPlaylist(m3uLine(), body) }
	case ".pls":
		return func(body []byte) []Reference { return inPlaylist(plsLine(), body) }
	case ".xspf":
		return func(body []byte) []Reference { return links(body, captured(xspfLocation(), body), markupEscapes) }
	}
	return nil
}

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	fileLine     = lazily("(?m)^[ \t]*FILE[ \t]+(\"[^\"\r\n]+\"|'[^'\r\n]+'|`[^`\r\n]+`|[^\\s\"'`]\\S*)")
	m3uLine      = lazily(`(?m)^[ \t]*([^#\s](?:[^\r\n]*\S)?)`)
	plsLine      = lazily(`(?mi)^File\d+=([^\r\n]*\S)`)
	xspfLocation = lazily(`<location>\s*([^<]*[^<\s])`)
)

// captured returns, of each match, the first group that took part.
func captured(pattern *regexp.Regexp, body []byte) []text.Span {
	var spans []text.Span
	for _, match := range pattern.FindAllSubmatchIndex(body, -1) {
		for i := 2; i < len(match); i += 2 {
			if match[i] >= 0 {
				spans = append(spans, text.Span{Start: match[i], End: match[i+1]})
				break
			}
		}
	}
	return spans
}

// plain is a path without escapes. One that was written with backslashes keeps them.
func plain(span text.Span, written string, wrap func(string) string) Reference {
	return Reference{Span: span, Path: strings.ReplaceAll(written, `\`, "/"), Spell: func(path string) string {
		if strings.Contains(written, `\`) {
			path = strings.ReplaceAll(path, "/", `\`)
		}
		return wrap(path)
	}}
}

// quotes are tried in order, as REAPER has no escapes and takes one that the name lacks.
const quotes = "\"'`"

func inProject(body []byte) []Reference {
	var found []Reference
	for _, span := range captured(fileLine(), body) {
		written := string(body[span.Start:span.End])
		if strings.IndexByte(quotes, written[0]) >= 0 {
			written = written[1 : len(written)-1]
		}
		found = append(found, plain(span, written, quoted))
	}
	return found
}

func quoted(path string) string {
	for _, quote := range strings.Split(quotes, "") {
		if !strings.Contains(path, quote) {
			return quote + path + quote
		}
	}
	return `"` + path + `"`
}

func inPlaylist(line *regexp.Regexp, body []byte) []Reference {
	var found []Reference
	for _, span := range captured(line, body) {
		written := string(body[span.Start:span.End])
		if strings.Contains(written, "://") {
			found = append(found, links(body, []text.Span{span}, addressEscapes)...)
			continue
		}
		found = append(found, plain(span, written, func(path string) string {
			if strings.HasPrefix(path, "#") {
				return "./" + path // or it would be a comment
			}
			return path
		}))
	}
	return found
}
