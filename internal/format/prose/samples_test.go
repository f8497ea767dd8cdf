package prose_test

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"tend/internal/base/text"
	"tend/internal/format/prose"
	"tend/internal/testutil/doctest"
)

const (
	relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	wordSpace = ` xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="` + relations + `"`
	wordType  = "application/vnd.openxmlformats-officedocument.wordprocessingml."
	odf       = "urn:oasis:names:tc:opendocument:xmlns:"
)

// links takes kinds and targets in turn. A link's id is its target.
func links(pairs ...string) string {
	xml := `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	for i := 0; i < len(pairs); i += 2 {
		xml += `<Relationship Id="` + pairs[i+1] + `" Type="` + relations + "/" + pairs[i] + `" Target="` + pairs[i+1] + `"/>`
	}
	return xml + "</Relationships>"
}

// docx takes further parts as kinds, names and contents in turn.
func docx(t testing.TB, body string, tracking bool, parts ...string) []byte {
	settings := ""
	if tracking {
		settings = "<w:trackRevisions/>"
	}
	entries := []string{
		"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Override PartName="/word/document.xml" ContentType="` + wordType + `document.main+xml"/>` +
			`<Override PartName="/word/settings.xml" ContentType="` + wordType + `settings+xml"/></Types>`,
		"_rels/.rels", links("officeDocument", "word/document.xml"),
		"word/document.xml", "\ufeff<w:document" + wordSpace + "><w:body>" + body + "</w:body></w:document>",
		"word/settings.xml", "<w:settings" + wordSpace + ">" + settings + "</w:settings>",
	}
	targets := []string{"settings", "settings.xml"}
	for i := 0; i < len(parts); i += 3 {
		targets = append(targets, parts[i], parts[i+1])
		entries = append(entries, "word/"+parts[i+1], parts[i+2])
	}
	return doctest.Zip(t, append(entries, "word/_rels/document.xml.rels", links(targets...))...)
}

func odt(t testing.TB, body string, tracking bool, margins ...string) []byte {
	const kind = "application/vnd.oasis.opendocument.text"
	if tracking {
		body = "<text:tracked-changes/>" + body
	}
	return doctest.Zip(t, "mimetype", kind,
		"META-INF/manifest.xml", `<m:manifest xmlns:m="`+odf+`manifest:1.0"><m:file-entry m:full-path="/" m:media-type="`+kind+`"/>`+
			`<m:file-entry m:full-path="content.xml" m:media-type="text/xml"/><m:file-entry m:full-path="styles.xml" m:media-type="text/xml"/></m:manifest>`,
		"content.xml", `<office:document-content xmlns:office="`+odf+`office:1.0" xmlns:text="`+odf+`text:1.0"><office:body><office:text>`+
			body+`</office:text></office:body></office:document-content>`,
		"styles.xml", `<office:document-styles xmlns:office="`+odf+`office:1.0" xmlns:text="`+odf+`text:1.0" xmlns:style="`+odf+`style:1.0">`+
			`<office:automatic-styles><style:page-layout style:name="l"/></office:automatic-styles><office:master-styles>`+
			`<style:master-page style:name="Standard" style:page-layout-name="l">`+strings.Join(margins, "")+`</style:master-page></office:master-styles></office:document-styles>`)
}

func pptx(t testing.TB, body string) []byte {
	return doctest.Zip(t, "ppt/presentation.xml", `<p:presentation><p:sldIdLst><p:sldId r:id="s.xml"/></p:sldIdLst></p:presentation>`,
		"ppt/_rels/presentation.xml.rels", links("slide", "s.xml"),
		"ppt/s.xml", `<p:sld><p:spTree><p:sp><p:txBody>`+body+`</p:txBody></p:sp></p:spTree></p:sld>`)
}

func run(s string) string { return `<w:r><w:t xml:space="preserve">` + s + `</w:t></w:r>` }

func bold(s string) string { return strings.Replace(run(s), "<w:r>", "<w:r><w:rPr><w:b/></w:rPr>", 1) }

func para(runs ...string) string { return "<w:p>" + strings.Join(runs, "") + "</w:p>" }

func must[T any](t testing.TB) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func open(t testing.TB, data []byte) *prose.Document {
	t.Helper()
	return must[*prose.Document](t)(prose.Open(t.Context(), doctest.File("a.docx", data)))
}

func replaced(t testing.TB, data []byte, old, updated string) ([]byte, error) {
	t.Helper()
	d := open(t, data)
	var splices []text.Splice
	for _, span := range text.FindAll(d.Text, old) {
		splices = append(splices, text.Splice{Span: span, Text: updated})
	}
	if splices == nil {
		t.Fatalf("%q is not in %q", old, d.Text)
	}
	return d.Replace(t.Context(), splices)
}

func partsOf(t testing.TB, data []byte) map[string]string {
	parts := map[string]string{}
	for _, file := range must[*zip.Reader](t)(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		parts[file.Name] = string(must[[]byte](t)(io.ReadAll(must[io.ReadCloser](t)(file.Open()))))
	}
	return parts
}
