// Package opendocument reads LibreOffice's own files as Markdown: texts (odt),
// spreadsheets (ods) and presentations (odp).
package opendocument

import (
	"tend/internal/format/doc"
	"tend/internal/format/office"
	"tend/internal/text"
)

// Marker is the entry that holds a document's text.
const Marker = "content.xml"

type document struct {
	unit   string
	parts  []*office.Node
	names  []string
	styles map[string]*office.Node
	// margins are the page headers and footers of a text.
	margins []*office.Node
}

// Open parses the document.
func Open(files *office.Package) (doc.Document, error) {
	common, err := files.Optional("styles.xml")
	if err != nil {
		return nil, err
	}
	root, err := files.Tree(Marker)
	if err != nil {
		return nil, err
	}
	d := &document{styles: map[string]*office.Node{}}
	for _, group := range []*office.Node{common.Child("styles"), root.Child("automatic-styles")} {
		for _, style := range group.Content() {
			d.styles[style.Name+" "+style.Attr("name")] = style
		}
	}
	switch body := root.Child("body"); {
	case body == nil:
		return nil, doc.Damaged("it has no body")
	case body.Child("spreadsheet") != nil:
		d.unit, d.parts = "sheet", body.All("table")
	case body.Child("text") == nil:
		d.unit, d.parts = "slide", body.All("page")
	default:
		d.parts, d.margins = []*office.Node{body}, append(common.All("header"), common.All("footer")...)
	}
	d.names = make([]string, len(d.parts))
	for i := 0; i < len(d.parts) && d.unit == "sheet"; i++ {
		d.names[i] = d.parts[i].Attr("name")
	}
	return d, nil
}

// IsEncrypted reports whether the package is an OpenDocument file with a password.
func IsEncrypted(files *office.Package) bool {
	manifest, _ := files.Optional("META-INF/manifest.xml")
	return manifest.Find("encryption-data") != nil
}

func (d *document) Parts() (string, []string) { return d.unit, d.names }

func (*document) Close() {}

func (d *document) Read(index int) (doc.Part, error) {
	r := &reader{document: d, omitted: doc.Omitted{}, counters: map[string]*doc.Counter{}}
	var out doc.Markdown
	if d.unit == "sheet" {
		r.sheet(&out, d.parts[index])
	} else {
		r.blocks(&out, d.parts[index])
	}
	for _, margin := range d.margins {
		if content := text.OneLine(r.inside(margin)); content != "" {
			out.Paragraph("Page " + margin.Name + ": " + content)
		}
	}
	out.Paragraph(r.notes.String())
	if r.repeated > doc.MaxText {
		return doc.Part{}, doc.TooMuchText()
	}
	return out.Part(r.omitted)
}
