package compose

import (
	"bufio"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	renderer "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"tend/internal/format/office"
)

// look is the formatting of a run.
type look struct {
	style                string
	bold, italic, struck bool
}

func (d *document) inline(parent ast.Node, outer look) string {
	var out strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		out.WriteString(d.span(n, outer))
	}
	return out.String()
}

func (d *document) span(n ast.Node, l look) string {
	switch n := n.(type) {
	case *ast.Text:
		return run(d.text(n), l)
	case *ast.String:
		return run(string(n.Value), l)
	case *ast.CodeSpan:
		l.style = "CodeText"
	case *ast.Emphasis:
		l.bold = l.bold || n.Level == 2
		l.italic = l.italic || n.Level == 1
	case *gfm.Strikethrough:
		l.struck = true
	case *gfm.TaskCheckBox:
		if n.IsChecked {
			return run("☒ ", l)
		}
		return run("☐ ", l)
	case *ast.Image:
		d.images++
	case *ast.Link:
		l.style = "Hyperlink"
		return d.link(string(util.URLEscape(n.Destination, true)), d.inline(n, l))
	case *ast.AutoLink:
		address := string(util.URLEscape(n.URL(d.source), false))
		if n.AutoLinkType == ast.AutoLinkEmail && !strings.HasPrefix(address, "mailto:") {
			address = "mailto:" + address
		}
		l.style = "Hyperlink"
		return d.link(address, run(string(n.Label(d.source)), l))
	case *ast.RawHTML:
		raw := string(n.Segments.Value(d.source))
		if slices.Contains([]string{"<br>", "<br/>", "<br />"}, strings.ToLower(raw)) {
			raw = "\n"
		} else if isComment(raw) {
			raw = ""
		}
		return run(raw, l) // such as <your name>
	}
	return d.inline(n, l)
}

// text keeps a line break of the source, as an address or a signature needs it.
func (d *document) text(n *ast.Text) string {
	s := string(n.Value(d.source))
	if n.IsRaw() {
		s = strings.ReplaceAll(s, "\n", " ")
	} else if strings.ContainsAny(s, `\&`) {
		var escaped strings.Builder
		w := bufio.NewWriterSize(&escaped, len(s))
		renderer.DefaultWriter.Write(w, []byte(s))
		_ = w.Flush() // a builder takes everything
		s = html.UnescapeString(escaped.String())
	}
	if n.HardLineBreak() || n.SoftLineBreak() {
		s += "\n"
	}
	return s
}

func (d *document) link(address, runs string) string {
	if address == "" || address[0] == '#' {
		return runs
	}
	id := fmt.Sprint("rId", len(d.links)+1)
	d.links = append(d.links, office.Relation{ID: id, Kind: "hyperlink", Target: address})
	return `<w:hyperlink r:id="` + id + `">` + runs + "</w:hyperlink>"
}

func run(s string, l look) string {
	const opening = `<w:t xml:space="preserve">`
	if s == "" {
		return ""
	}
	var properties string
	if l.style != "" {
		properties = `<w:rStyle w:val="` + l.style + `"/>`
	}
	if l.bold {
		properties += "<w:b/>"
	}
	if l.italic {
		properties += "<w:i/>"
	}
	if l.struck {
		properties += "<w:strike/>"
	}
	s = strings.ReplaceAll(office.Escaped(s), "&#xA;", "</w:t><w:br/>"+opening)
	s = strings.ReplaceAll(s, "&#x9;", "</w:t><w:tab/>"+opening)
	return "<w:r><w:rPr>" + properties + "</w:rPr>" + opening + s + "</w:t></w:r>"
}
