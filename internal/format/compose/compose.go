// Package compose makes a Word document from Markdown, with Word's own styles
// for headings, lists and tables.
package compose

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"tend/internal/base/text"
	"tend/internal/format/office"
)

const (
	namespaces = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="` + office.RelationTypes + `"`
	// Lengths are in twentieths of a point, on A4.
	textWidth, indent = 9026, 480
	page              = `<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/></w:sectPr>`
	deepestList       = 8
)

type document struct {
	source []byte
	body   strings.Builder
	links  []office.Relation
	// lists has the definition of each list, so that each counts on its own.
	lists  []string
	images int
	// marker is the numbering for the next paragraph, which opens an item.
	marker string
}

// setting is what a block lies in.
type setting struct {
	style string
	depth int
}

// Docx returns the document, and notes on what it lacks.
func Docx(markdown string) ([]byte, []string, error) {
	d := &document{source: []byte(text.WithEnding(strings.TrimPrefix(markdown, "\uFEFF"), text.LF))}
	d.links = []office.Relation{{ID: "rId1", Kind: "styles", Target: "styles.xml"}, {ID: "rId2", Kind: "numbering", Target: "numbering.xml"}, {ID: "rId3", Kind: "settings", Target: "settings.xml"}}
	root := parse(d.source)
	d.blocks(root, setting{})
	if !root.HasChildren() {
		d.body.WriteString("<w:p/>")
	}
	var notes []string
	if d.images > 0 {
		notes = []string{"left out, with the description in its place: " + text.Count(d.images, "image")}
	}
	data, err := office.Pack(
		office.NewEntry{Name: "word/document.xml", Type: "wordprocessingml.document.main", XML: "<w:document " + namespaces + "><w:body>" + d.body.String() + page + "</w:body></w:document>"},
		office.Links("word/document.xml", d.links...),
		office.NewEntry{Name: "word/styles.xml", Type: "wordprocessingml.styles", XML: styles()},
		office.NewEntry{Name: "word/numbering.xml", Type: "wordprocessingml.numbering", XML: numbering(d.lists)},
		office.NewEntry{Name: "word/settings.xml", Type: "wordprocessingml.settings", XML: settings},
	)
	return data, notes, err
}

func (d *document) blocks(parent ast.Node, in setting) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Heading:
			d.paragraph(setting{fmt.Sprint("Heading", n.Level), in.depth}, d.inline(n, look{}))
		case *ast.Paragraph, *ast.TextBlock:
			if n.HasChildren() {
				d.paragraph(in, d.inline(n, look{}))
			}
		case *ast.Blockquote:
			d.blocks(n, setting{"Quote", in.depth})
		case *ast.List:
			d.list(n, in)
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			d.paragraph(setting{"Code", in.depth}, run(strings.TrimSuffix(string(n.Lines().Value(d.source)), "\n"), look{}))
		case *ast.HTMLBlock:
			raw := string(n.Lines().Value(d.source))
			if n.HasClosure() {
				raw += string(n.ClosureLine.Value(d.source))
			}
			if raw = strings.TrimSpace(raw); !isComment(raw) {
				d.paragraph(in, run(raw, look{}))
			}
		case *ast.ThematicBreak:
			d.body.WriteString(`<w:p><w:pPr><w:pBdr><w:bottom w:val="single" w:sz="6" w:space="1" w:color="A6A6A6"/></w:pBdr></w:pPr></w:p>`)
		case *gfm.Table:
			d.table(n)
		}
	}
}

func isComment(html string) bool {
	return strings.HasPrefix(html, "<!--") && strings.Index(html, "-->") == len(html)-len("-->")
}

func (d *document) paragraph(in setting, runs string) {
	placing := d.marker
	if placing == "" && in.depth > 0 {
		placing = fmt.Sprintf(`<w:ind w:left="%d"/>`, in.depth*indent)
	}
	d.marker = ""
	fmt.Fprintf(&d.body, `<w:p><w:pPr><w:pStyle w:val="%s"/>%s</w:pPr>%s</w:p>`, cmp.Or(in.style, "Normal"), placing, runs)
}

func (d *document) list(list *ast.List, in setting) {
	d.closeItem(in)
	level := min(in.depth, deepestList)
	d.lists = append(d.lists, levels(list.IsOrdered(), level, list.Start))
	id, inside := len(d.lists), setting{"ListParagraph", level + 1}
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		d.marker = fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, level, id)
		d.blocks(item, inside)
		d.closeItem(inside)
	}
}

// closeItem gives an item that has no text of its own its bullet or number.
func (d *document) closeItem(in setting) {
	if d.marker != "" {
		d.paragraph(in, "")
	}
}

func (d *document) table(table *gfm.Table) {
	widths := d.widths(table)
	d.body.WriteString(`<w:tbl><w:tblPr><w:tblStyle w:val="TableGrid"/><w:tblW w:w="5000" w:type="pct"/></w:tblPr><w:tblGrid>`)
	for _, width := range widths {
		fmt.Fprintf(&d.body, `<w:gridCol w:w="%d"/>`, width)
	}
	d.body.WriteString("</w:tblGrid>")
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		isHeader, shading := row.Kind() == gfm.KindTableHeader, ""
		d.body.WriteString("<w:tr>")
		if isHeader {
			d.body.WriteString("<w:trPr><w:tblHeader/></w:trPr>")
			shading = `<w:shd w:val="clear" w:color="auto" w:fill="F2F2F2"/>`
		}
		for i, cell := 0, row.FirstChild(); cell != nil && i < len(widths); i, cell = i+1, cell.NextSibling() {
			alignment := table.Alignments[i]
			if alignment == gfm.AlignNone {
				alignment = gfm.AlignLeft
			}
			fmt.Fprintf(&d.body, `<w:tc><w:tcPr><w:tcW w:w="%d" w:type="dxa"/>%s</w:tcPr><w:p><w:pPr><w:pStyle w:val="TableText"/><w:jc w:val="%s"/></w:pPr>%s</w:p></w:tc>`,
				widths[i], shading, alignment, d.inline(cell, look{bold: isHeader}))
		}
		d.body.WriteString("</w:tr>")
	}
	if next := table.NextSibling(); next != nil && next.Kind() == ast.KindHeading {
		d.body.WriteString("</w:tbl>")
	} else { // a table has no space after it, and would join the next
		d.body.WriteString(`</w:tbl><w:p><w:pPr><w:spacing w:after="0"/></w:pPr></w:p>`)
	}
}

// widths shares the page among the columns, by the length of their text.
func (d *document) widths(table *gfm.Table) []int {
	const shortest, longest = 8, 40
	widths, total := make([]int, len(table.Alignments)), 0
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		for i, cell := 0, row.FirstChild(); cell != nil && i < len(widths); i, cell = i+1, cell.NextSibling() {
			widths[i] = max(widths[i], shortest, min(len(cell.Lines().Value(d.source))+2, longest))
		}
	}
	for _, width := range widths {
		total += width
	}
	for i := range widths {
		widths[i] = widths[i] * textWidth / max(total, 1)
	}
	return widths
}
