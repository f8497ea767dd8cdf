package outline

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"

	"tend/internal/base/text"
)

// parseMarkdown gives each heading the lines up to the next one of its level or above.
func parseMarkdown(source string) []Declaration {
	body := []byte(withoutFrontMatter(source))
	document := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(mdtext.NewReader(body))
	lines := text.Lines(source)
	var all []Declaration
	var open [7]int // for each level, its heading's place in all, from 1
	closeFrom := func(level, last int) {
		for last > 1 && strings.TrimSpace(lines[last-1]) == "" {
			last--
		}
		for ; level < len(open); level++ {
			if open[level] > 0 {
				all[open[level]-1].Last = last
			}
			open[level] = 0
		}
	}
	line, counted := 1, 0
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		title, ok := node.(*ast.Heading)
		if !ok || title.Lines().Len() == 0 {
			continue
		}
		start := title.Lines().At(0).Start
		line += bytes.Count(body[counted:start], []byte("\n"))
		counted = start
		closeFrom(title.Level, line-1)
		all = append(all, Declaration{Kind: heading, Name: text.OneLine(string(title.Lines().Value(body))), First: line, Line: line})
		open[title.Level] = len(all)
	}
	closeFrom(1, len(lines))
	return all
}

// withoutFrontMatter blanks the settings at the top, whose closing line would make a heading of them.
func withoutFrontMatter(source string) string {
	if !strings.HasPrefix(source, "---\n") && !strings.HasPrefix(source, "---\r\n") {
		return source
	}
	matter, rest, closed := strings.Cut(source, "\n---")
	if !closed {
		return source
	}
	return strings.Repeat("\n", strings.Count(matter, "\n")+1) + rest
}
