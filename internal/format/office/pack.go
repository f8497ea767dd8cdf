package office

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"strings"
)

// RelationTypes starts the type of a link, and is the namespace of r:id.
const RelationTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

// Entry returns the bytes of an entry as a stream, within the package's limit.
func (p *Package) Entry(name string) (io.ReadCloser, error) { return p.open(name) }

// SameEntry reports whether programs take two names for one entry.
func SameEntry(a, b string) bool { return key(a) == key(b) }

// NewEntry is one XML file of a new package.
type NewEntry struct {
	Name string
	// Type is the end of its content type, such as "spreadsheetml.styles". Links have none.
	Type string
	XML  string
}

// Pack returns a new Office file, whose main entry is the first.
func Pack(entries ...NewEntry) ([]byte, error) {
	types := `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>`
	for _, entry := range entries {
		if entry.Type != "" {
			types += fmt.Sprintf(`<Override PartName="/%s" ContentType="application/vnd.openxmlformats-officedocument.%s+xml"/>`, entry.Name, entry.Type)
		}
	}
	first := []NewEntry{{Name: "[Content_Types].xml", XML: types + "</Types>"}, Links("", Relation{ID: "rId1", Kind: "officeDocument", Target: entries[0].Name})}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, entry := range append(first, entries...) {
		const startOf1980 = 1<<5 | 1                                                                                      // so that equal text gives equal bytes
		w, err := archive.CreateHeader(&zip.FileHeader{Name: entry.Name, Method: zip.Deflate, ModifiedDate: startOf1980}) // Modified would add an extra field
		if err != nil {
			return nil, err
		}
		if _, err := io.WriteString(w, xml.Header+entry.XML); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

// Links returns the entry that holds the links of another, or for "" those of the package.
func Links(from string, links ...Relation) NewEntry {
	var out strings.Builder
	out.WriteString(`<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`)
	for _, link := range links {
		mode := ""
		if link.Kind == "hyperlink" {
			mode = ` TargetMode="External"`
		}
		fmt.Fprintf(&out, `<Relationship Id="%s" Type="%s/%s" Target="%s"%s/>`, link.ID, RelationTypes, link.Kind, Escaped(link.Target), mode)
	}
	folder, base := path.Split(from)
	return NewEntry{Name: folder + "_rels/" + base + ".rels", XML: out.String() + "</Relationships>"}
}

// Escaped returns text as it stands in an element or an attribute.
func Escaped(s string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(s)) // a builder takes everything
	return out.String()
}
