// Package markdown renders a model's answer for the terminal while it streams in.
// Line breaks stay where the model put them, and HTML is shown as it was written,
// since List<T> is far more often meant than a tag.
package markdown

import (
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	marktext "github.com/yuin/goldmark/text"

	"tend/internal/base/text"
	"tend/internal/ui/console/look"
)

var markdownParser = sync.OnceValue(func() parser.Parser {
	return goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()
})

// document is parsed text.
type document struct {
	source []byte
	root   ast.Node
}

func parse(source string) document {
	bytes := []byte(source)
	return document{bytes, markdownParser().Parse(marktext.NewReader(bytes))}
}

// children renders the blocks in a node, with a blank line between them unless they are tight.
func (d document) children(node ast.Node, width int, tight bool) []look.Line {
	var lines []look.Line
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		block := d.block(child, width)
		if len(lines) > 0 && len(block) > 0 && !tight {
			lines = append(lines, nil)
		}
		lines = append(lines, block...)
	}
	return lines
}

func (d document) block(node ast.Node, width int) []look.Line {
	const narrowest = 8
	width = max(width, narrowest)
	switch node := node.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		return look.Paragraph(nil, width, d.inlines(node, look.Plain)...)
	case *ast.Heading:
		style := look.Bold
		if node.Level <= 2 {
			style |= look.Accent
		}
		return look.Paragraph(nil, width, d.inlines(node, style)...)
	case *ast.ThematicBreak:
		return []look.Line{look.Faint.Of(strings.Repeat("─", min(width, 40)))}
	case *ast.Blockquote:
		lines := d.children(node, width-2, false)
		for i, line := range lines {
			lines[i] = look.Join(look.Faint.Of("│ "), line.With(look.Italic))
		}
		return lines
	case *ast.List:
		return d.list(node, width)
	case *ast.FencedCodeBlock:
		return codeRows(look.LanguageNamed(string(node.Language(d.source))).Highlight(d.sourceLines(node)), width)
	case *ast.CodeBlock:
		return codeRows(look.Language{}.Highlight(d.sourceLines(node)), width)
	case *gfm.Table:
		return d.table(node, width)
	default:
		return look.Paragraph(nil, width, look.Language{}.Highlight(d.writtenLines(node))...)
	}
}

func (d document) sourceLines(node ast.Node) []string {
	lines := make([]string, node.Lines().Len())
	for i := range lines {
		segment := node.Lines().At(i)
		lines[i] = text.Content(string(segment.Value(d.source)))
	}
	return lines
}

func (d document) writtenLines(node ast.Node) []string {
	lines := d.sourceLines(node)
	if html, ok := node.(*ast.HTMLBlock); ok && html.HasClosure() {
		lines = append(lines, text.Content(string(html.ClosureLine.Value(d.source))))
	}
	return lines
}

// codeRows has no frame or gutter, so that code can be copied from the screen.
func codeRows(code []look.Line, width int) []look.Line {
	var rows []look.Line
	for _, line := range code {
		rows = append(rows, line.Fold(width-2)...)
	}
	return look.Indent(look.Spaces(2), rows)
}

func (d document) list(list *ast.List, width int) []look.Line {
	var lines []look.Line
	number := list.Start
	for item := list.FirstChild(); item != nil; item, number = item.NextSibling(), number+1 {
		marker := look.Accent.Of("• ")
		if list.IsOrdered() {
			marker = look.Accent.Of(strconv.Itoa(number) + ". ")
		}
		if item != list.FirstChild() && item.HasBlankPreviousLines() {
			lines = append(lines, nil)
		}
		lines = append(lines, look.Hang(marker, d.children(item, width-marker.Width(), true))...)
	}
	return lines
}
