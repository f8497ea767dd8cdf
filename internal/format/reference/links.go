package reference

import (
	"bytes"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"tend/internal/base/text"
)

// The characters that a path cannot have as they are, by where it stands.
const (
	addressEscapes   = "%#? "
	bracketedEscapes = "%#?<>\\"
	markupEscapes    = addressEscapes + "<>\\\"'()&,|`"
)

var (
	scheme        = lazily(`^(?:[a-zA-Z][a-zA-Z0-9+.-]*:|//)`)
	pathEnd       = lazily(`(?:^|[^&])([#?])`)
	escapedMark   = lazily(`\\([[:punct:]])`)
	tag           = lazily(`(<[a-zA-Z](?:"[^"]*"|'[^']*'|[^<>"'])*>)`)
	baseTag       = lazily(`(?i)<base\s[^>]*href`)
	attribute     = lazily(`(?i)\s(?:href|src|poster|data)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))`)
	sourceSet     = lazily(`(?i)\ssrcset\s*=\s*(?:"([^"]*)"|'([^']*)')`)
	candidate     = lazily(`(?:^|,)\s*([^\s,]+)`)
	styleAddress  = lazily(`\burl\(\s*(?:"([^"]*)"|'([^']*)'|([^\s"')]+))\s*\)`)
	bracketedLink = lazily(`(?m)(?:\]\(\s*|^ {0,3}\[[^\]^\n][^\]\n]*\]:[ \t]*)<([^<>\n]+)>`)
	bareLink      = lazily(`(?m)\]\(\s*((?:\\.|[^\s()<\\]|\([^\s()]*\))+)(?:\s*\)|\s+["'(])|^ {0,3}\[[^\]^\n][^\]\n]*\]:[ \t]*([^\s<]\S*)`)
	codeSpan      = lazily("``[^\n]+?``|`[^`\n]+`")
	fence         = lazily("^[ \t>]*(`{3,}|~{3,})([^`]*)$")
)

// links returns the addresses that name a file. What follows the path, such as #heading, is no part of one.
func links(body []byte, spans []text.Span, escapes string) []Reference {
	const local = "file://"
	var found []Reference
	for _, span := range spans {
		written := string(body[span.Start:span.End])
		if strings.HasPrefix(written, local+"/") {
			written = written[len(local):]
			span.Start += len(local)
		}
		if end := pathEnd().FindStringSubmatchIndex(written); end != nil {
			written = written[:end[2]]
			span.End = span.Start + len(written)
		}
		if written == "" || scheme().MatchString(written) {
			continue
		}
		path := html.UnescapeString(escapedMark().ReplaceAllString(written, "$1"))
		if decoded, err := url.PathUnescape(path); err == nil {
			path = decoded
		}
		found = append(found, Reference{Span: span, Path: path, InPage: true, Spell: func(path string) string { return escape(path, escapes) }})
	}
	return found
}

func escape(path, escapes string) string {
	var out strings.Builder
	for _, b := range []byte(path) {
		if b < ' ' || b <= unicode.MaxASCII && strings.IndexByte(escapes, b) >= 0 {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	if scheme().MatchString(path) {
		return "./" + out.String()
	}
	return out.String()
}

func inStyles(body []byte) []Reference {
	return links(body, captured(styleAddress(), body), markupEscapes)
}

func inHTML(body []byte) []Reference {
	if baseTag().Match(body) {
		return nil // its links do not start from its own folder
	}
	return append(inTags(body), inStyles(body)...)
}

func inTags(body []byte) []Reference {
	within := func(outer []text.Span, find func(part []byte) []text.Span) (spans []text.Span) {
		for _, o := range outer {
			for _, span := range find(body[o.Start:o.End]) {
				spans = append(spans, text.Span{Start: o.Start + span.Start, End: o.Start + span.End})
			}
		}
		return spans
	}
	tags := captured(tag(), body)
	single := within(tags, func(part []byte) []text.Span { return captured(attribute(), part) })
	sets := within(tags, func(part []byte) []text.Span { return captured(sourceSet(), part) })
	listed := within(sets, func(part []byte) []text.Span { return captured(candidate(), part) })
	return links(body, append(single, listed...), markupEscapes)
}

func inMarkdown(body []byte) []Reference {
	prose := withoutCode(body)
	return slices.Concat(links(prose, captured(bracketedLink(), prose), bracketedEscapes), links(prose, captured(bareLink(), prose), markupEscapes), inTags(prose))
}

// withoutCode blanks out fenced blocks and spans of code, where a link is only an example.
func withoutCode(body []byte) []byte {
	blank := func(part []byte) []byte { return bytes.Repeat([]byte(" "), len(part)) }
	prose := make([]byte, 0, len(body))
	var opening []byte
	for line := range bytes.Lines(body) {
		marks := fence().FindSubmatch(line)
		switch {
		case opening == nil && marks == nil:
			prose = append(prose, codeSpan().ReplaceAllFunc(line, blank)...)
			continue
		case opening == nil:
			opening = marks[1]
		case marks != nil && bytes.HasPrefix(marks[1], opening) && len(bytes.TrimSpace(marks[2])) == 0:
			opening = nil
		}
		prose = append(append(prose, blank(line[1:])...), '\n')
	}
	return prose
}
