package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"tend/internal/ui/console/look"
)

// inlineWriter collects the lines of a paragraph.
type inlineWriter struct {
	source []byte
	lines  []look.Line
}

func (d document) inlines(node ast.Node, style look.Style) []look.Line {
	w := inlineWriter{source: d.source, lines: []look.Line{nil}}
	w.children(node, style)
	return w.lines
}

func (w *inlineWriter) write(s string, style look.Style) {
	last := &w.lines[len(w.lines)-1]
	*last = append(*last, style.Of(strings.ReplaceAll(s, "\n", " "))...)
}

func (w *inlineWriter) children(node ast.Node, style look.Style) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		w.inline(child, style)
	}
}

func (w *inlineWriter) inline(node ast.Node, style look.Style) {
	switch node := node.(type) {
	case *ast.Text:
		value := node.Value(w.source)
		if !node.IsRaw() {
			value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
		}
		w.write(string(value), style)
		if node.SoftLineBreak() || node.HardLineBreak() {
			w.lines = append(w.lines, nil)
		}
	case *ast.CodeSpan:
		w.children(node, style|look.Accent)
	case *ast.Emphasis:
		w.emphasis(node, style)
	case *gfm.Strikethrough:
		w.children(node, style|look.Struck)
	case *ast.Link:
		w.link(node, string(node.Destination), style)
	case *ast.Image:
		w.link(node, string(node.Destination), style)
	case *ast.AutoLink:
		w.write(string(node.Label(w.source)), style|look.Underline)
	case *ast.RawHTML:
		w.write(string(node.Segments.Value(w.source)), style)
	default:
		w.children(node, style)
	}
}

// emphasis keeps marks that are part of a name or a sum, as in __init__.py and 2*3*4.
func (w *inlineWriter) emphasis(node *ast.Emphasis, style look.Style) {
	at := max(node.Pos(), 0)
	marks := strings.Repeat(string(w.source[at]), node.Level)
	inner, isText := node.FirstChild().(*ast.Text)
	isName := marks == "__" && isText && !bytes.ContainsRune(inner.Value(w.source), ' ')
	switch {
	case isName, at > 0 && util.IsAlphaNumeric(w.source[at-1]):
		w.write(marks, style)
		w.children(node, style)
		w.write(marks, style)
	case node.Level == 1:
		w.children(node, style|look.Italic)
	default:
		w.children(node, style|look.Bold)
	}
}

// link always shows where it leads.
func (w *inlineWriter) link(node ast.Node, destination string, style look.Style) {
	w.children(node, style|look.Underline)
	if !strings.HasSuffix(w.lines[len(w.lines)-1].String(), destination) {
		w.write(" ("+destination+")", look.Faint)
	}
}
