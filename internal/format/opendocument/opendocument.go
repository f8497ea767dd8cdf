// Package opendocument reads LibreOffice's own files as Markdown: texts (odt),
// spreadsheets (ods) and presentations (odp).
package opendocument

import (
	"cmp"
	"strings"

	"tend/internal/base/text"
	"tend/internal/format/doc"
	"tend/internal/format/office"
)

// Marker is the entry that holds a document's text.
const Marker = "content.xml"

type document struct {
	files *office.Package
	unit  string
	parts []doc.Part
	names []string
	// size is that of the text of all parts.
	size   int
	styles map[string]*office.Node
	// margins are the page headers and footers of a text.
	margins []*office.Node
	// hasEras says that some dates are shown in a calendar that is not the Gregorian.
	hasEras bool
}

// Open extracts every part in one pass, since they share an entry and only its end tells their number.
func Open(files *office.Package) (doc.Document, error) {
	common, err := files.Optional("styles.xml")
	if err != nil {
		return nil, err
	}
	d := &document{files: files, styles: map[string]*office.Node{}}
	d.addStyles(common.Child("styles"))
	hasBody := false
	err = files.Walk(Marker, func(stream *office.Stream, n *office.Node) error {
		if n.Name == "body" {
			hasBody = true
			return d.readBody(stream, common)
		}
		err := stream.Fill(n)
		stream.Retain()
		d.addStyles(n)
		return err
	}, "automatic-styles", "body")
	if err == nil && !hasBody {
		err = doc.Damaged("it has no body")
	}
	return d, err
}

func (d *document) addStyles(group *office.Node) {
	for _, style := range group.Content() {
		d.styles[style.Name+" "+style.Attr("name")] = style
		for _, field := range style.Children {
			d.hasEras = d.hasEras || cmp.Or(field.Attr("calendar"), "gregorian") != "gregorian"
		}
	}
}

// property returns what an element's style, or one that this is based on, says in a group of properties.
func (d *document) property(n *office.Node, group, name string) string {
	const most = 16 // styles may be based on each other in a circle
	style := d.styles["style "+n.Attr("style-name")]
	for i := 0; style != nil && i < most; i++ {
		if value := style.Child(group).Attr(name); value != "" {
			return value
		}
		style = d.styles["style "+style.Attr("parent-style-name")]
	}
	return ""
}

func (d *document) readBody(stream *office.Stream, common *office.Node) error {
	return stream.Inside(func(kind *office.Node) error {
		switch kind.Name {
		case "text":
			d.margins = marginsOf(common)
			return d.addPart("", func(r *reader, out *doc.Markdown) error { return r.stream(out, stream) })
		case "spreadsheet":
			d.unit = "sheet"
			return d.readSheets(stream)
		default:
			d.unit = "slide"
			return stream.Inside(func(page *office.Node) error {
				return d.addPart("", func(r *reader, out *doc.Markdown) error {
					if d.property(page, "drawing-page-properties", "visibility") == "hidden" {
						out.Paragraph(doc.HiddenSlide)
					}
					return r.stream(out, stream)
				})
			}, "page")
		}
	})
}

// marginsOf returns the headers and footers that are in use.
func marginsOf(common *office.Node) []*office.Node {
	var margins []*office.Node
	for _, name := range []string{"header", "header-first", "header-left", "footer", "footer-first", "footer-left"} {
		for _, margin := range common.All(name) {
			if margin.Attr("display") != "false" {
				margins = append(margins, margin)
			}
		}
	}
	return margins
}

func (d *document) readSheets(stream *office.Stream) error {
	changes := 0
	return stream.Inside(func(n *office.Node) error {
		if n.Name == "tracked-changes" {
			return stream.Inside(func(*office.Node) error { changes++; return nil }, "change-info")
		}
		return d.addPart(n.Attr("name"), func(r *reader, out *doc.Markdown) error {
			r.omitted["tracked change"] = changes
			changes = 0
			return r.sheet(out, stream, n)
		})
	}, "tracked-changes", "table")
}

// addPart keeps what read writes, followed by its notes.
func (d *document) addPart(name string, read func(*reader, *doc.Markdown) error) error {
	const overhead = 1 << 10
	r := &reader{document: d, omitted: doc.Omitted{}, counters: map[string]*doc.Counter{}, changes: map[string]string{}}
	var out doc.Markdown
	if err := read(r, &out); err != nil {
		return err
	}
	for _, margin := range d.margins {
		if content := text.OneLine(r.inside(margin)); content != "" {
			out.Paragraph("Page " + strings.Split(margin.Name, "-")[0] + ": " + content)
		}
	}
	out.Paragraph(r.notes.String())
	part, err := out.Part(r.omitted)
	part.Notes = r.remarks
	d.size += len(name) + len(part.Text) + overhead
	if d.size > doc.MaxText || r.repeated > doc.MaxText {
		return doc.TooMuchText()
	}
	d.parts = append(d.parts, part)
	d.names = append(d.names, name)
	return err
}

// IsEncrypted reports whether the package is an OpenDocument file with a password.
func IsEncrypted(files *office.Package) bool {
	manifest, _ := files.Optional("META-INF/manifest.xml")
	return manifest.Find("encryption-data") != nil
}

func (d *document) Parts() (string, []string) { return d.unit, d.names }

func (*document) Close() {}

func (d *document) Read(index int) (doc.Part, error) { return d.parts[index], nil }
