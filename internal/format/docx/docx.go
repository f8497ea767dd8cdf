// Package docx reads a Word document as Markdown: headings, lists with the
// numbers that Word shows, tables, notes, comments, headers and footers.
// Tracked changes are read as if they were accepted, and what they put in is named.
package docx

import (
	"slices"
	"strings"

	"tend/internal/base/text"
	"tend/internal/format/doc"
	"tend/internal/format/office"
)

// maxColumns is more than Word allows.
const maxColumns = 256

type document struct {
	files *office.Package
	main  string
}

// Open takes the package and the name of its main entry.
func Open(files *office.Package, main string) doc.Document { return document{files, main} }

func (document) Parts() (string, []string) { return "", []string{""} }

func (document) Close() {}

func (d document) Read(int) (doc.Part, error) {
	links, err := d.files.Relations(d.main)
	if err != nil {
		return doc.Part{}, err
	}
	r := &reader{files: d.files, links: links, omitted: doc.Omitted{}, marks: map[string]string{}, counts: map[string]int{}}
	r.styles, err = readStyles(d.files, links.Target("styles"))
	if err != nil {
		return doc.Part{}, err
	}
	r.lists, err = readLists(d.files, links.Target("numbering"))
	if err != nil {
		return doc.Part{}, err
	}
	var out doc.Markdown
	if err := r.body(&out, d.main); err != nil {
		return doc.Part{}, err
	}
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		if err := r.notes(&out, kind, links.Target(kind+"s")); err != nil {
			return doc.Part{}, err
		}
	}
	for _, kind := range []string{"header", "footer"} {
		if err := r.margins(&out, kind, links.Targets(kind)); err != nil {
			return doc.Part{}, err
		}
	}
	return out.Part(r.omitted)
}

type reader struct {
	files   *office.Package
	links   office.Relations // of the entry that is being read
	styles  styles
	lists   *lists
	omitted doc.Omitted
	// marks are the names of the notes that the text refers to, by kind and id.
	marks  map[string]string
	counts map[string]int
	// boxes are text boxes that wait for the end of their paragraph.
	boxes []*office.Node
	// change is the kind of tracked change that is being read, and tracked those of the paragraph.
	change  string
	tracked doc.Tracked
	// hiddenStyle says that the paragraph's style hides its text.
	hiddenStyle bool
	// field is the code of the field that is being read.
	field []byte
}

// body streams the main entry, so that only a paragraph or a table's row is in memory.
func (r *reader) body(out *doc.Markdown, entry string) error {
	return r.files.Walk(entry, func(stream *office.Stream, n *office.Node) error {
		if out.Full() {
			return doc.TooMuchText()
		}
		if n.Name == "tbl" {
			return stream.Table(out, "tr", r.row)
		}
		err := stream.Fill(n)
		if err == nil {
			r.block(out, n)
		}
		return err
	}, "p", "tbl", "altChunk", "AlternateContent")
}

func (r *reader) block(out *doc.Markdown, n *office.Node) {
	switch n.Name {
	case "p":
		r.paragraph(out, n)
	case "tbl":
		var table doc.Table
		for _, row := range n.All("tr") {
			r.row(&table, row)
		}
		out.Table(&table)
	case "altChunk":
		r.omitted["embedded document"]++
	case "Fallback": // the same content again, for older programs
	default:
		for _, child := range n.Children {
			r.block(out, child)
		}
	}
}

// inside returns the blocks in a cell or a note.
func (r *reader) inside(n *office.Node) string {
	var out doc.Markdown
	r.block(&out, n)
	return out.String()
}

func (r *reader) paragraph(out *doc.Markdown, p *office.Node) {
	own := p.Child("pPr")
	r.tracked = doc.Tracked{}
	r.hiddenStyle = r.styles.hides(own.Child("pStyle"))
	content := doc.JoinStruck(r.inline(p))
	content = r.tracked.Marked(content)
	mark := own.Child("rPr")
	gone := mark.Child("del") != nil || mark.Child("moveFrom") != nil || r.isHidden(mark)
	label, depth := "", 0
	if !gone || content != "" {
		label, depth = r.lists.next(r.styles.list(own))
	}
	switch level := r.styles.heading(own); {
	case level > 0 && strings.TrimSpace(content) != "":
		out.Heading(level, strings.TrimPrefix(label, bullet)+" "+content)
	case label != "":
		out.Item(depth, label, content)
	default:
		out.Paragraph(content)
	}
	boxes := r.boxes
	r.boxes = nil
	for _, box := range boxes {
		r.block(out, box)
	}
}

// row adds a row to a table, and reports whether there was room.
func (r *reader) row(table *doc.Table, row *office.Node) bool {
	if row.Child("trPr", "del") != nil {
		r.omitted["tracked deletion"]++
		return true
	}
	cells := padded(nil, row.Child("trPr", "gridBefore").Int("val", 0))
	for _, cell := range row.All("tc") {
		content := r.inside(cell)
		if merge := cell.Child("tcPr", "vMerge"); content == "" && (merge == nil || merge.Attr("val") == "restart") {
			content = r.files.MarkEmpty(cell.Child("p"))
		}
		cells = padded(append(cells, content), cell.Child("tcPr", "gridSpan").Int("val", 1)-1)
	}
	if on(row.Child("trPr", "hidden")) && len(cells) > 0 {
		if doc.Unmarked(strings.Join(cells, "")) == "" {
			return true
		}
		cells[0] = strings.TrimSpace(cells[0]) + doc.Hidden
	}
	return table.Add(cells)
}

// padded keeps later cells in their columns after a merged one.
func padded(cells []string, n int) []string {
	return append(cells, make([]string, max(0, min(n, maxColumns-len(cells))))...)
}

// enter returns another entry, whose links then apply.
func (r *reader) enter(entry string) (root *office.Node, err error) {
	if !r.files.Has(entry) {
		return nil, nil
	}
	r.links, err = r.files.Relations(entry)
	if err != nil {
		return nil, err
	}
	return r.files.Tree(entry)
}

func (r *reader) notes(out *doc.Markdown, kind, entry string) error {
	root, err := r.enter(entry)
	var notes doc.Markdown
	for _, note := range root.All(kind) {
		if kind == "comment" {
			r.mark(kind, note.Attr("id")) // a reply may have no mark in the text
		}
		if name := r.marks[kind+note.Attr("id")]; name != "" && note.Attr("author") != "" {
			notes.Note(name, note.Attr("author")+": "+r.inside(note))
		} else if name != "" {
			notes.Note(name, r.inside(note))
		}
	}
	out.Paragraph(notes.String())
	return err
}

// margins adds each different header or footer once.
func (r *reader) margins(out *doc.Markdown, kind string, entries []string) error {
	var seen []string
	for _, entry := range entries {
		root, err := r.enter(entry)
		if err != nil {
			return err
		}
		if root == nil {
			continue
		}
		if content := text.OneLine(r.inside(root)); content != "" && !slices.Contains(seen, doc.Unmarked(content)) {
			seen = append(seen, doc.Unmarked(content))
			out.Paragraph("Page " + kind + ": " + content)
		}
	}
	return nil
}
