package document

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tend/internal/format"
)

// sample returns a file of testdata. LibreOffice saved the Office and
// OpenDocument files, pandoc the book, and ReportLab the PDFs.
func sample(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func fileOf(name string, data []byte) format.File {
	return format.File{ReaderAt: bytes.NewReader(data), Size: int64(len(data)), Name: name, Head: data[:min(len(data), 8<<10)]}
}

// extracted is all that a read yields.
type extracted struct {
	text, notes string
	sections    []format.Section
}

func extract(ctx context.Context, file format.File, selector string) (all extracted, err error) {
	err = Format{}.Read(ctx, file, selector, func(s format.Section) bool {
		all = extracted{all.text + s.Text, all.notes + strings.Join(s.Notes, ";"), append(all.sections, s)}
		return true
	})
	return all, err
}

func mustExtract(t testing.TB, name string, data []byte, selector string) extracted {
	t.Helper()
	all, err := extract(t.Context(), fileOf(name, data), selector)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// zipOf takes names and contents in turn.
func zipOf(entries ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(entries); i += 2 {
		entry, _ := archive.Create(entries[i])
		_, _ = entry.Write([]byte(entries[i+1]))
	}
	_ = archive.Close()
	return out.Bytes()
}

// relations links to an entry KIND.xml for each kind.
func relations(kinds ...string) string {
	var out strings.Builder
	for _, kind := range kinds {
		fmt.Fprintf(&out, `<Relationship Id="%s" Type="x/%[1]s" Target="%[1]s.xml"/>`, kind)
	}
	return "<Relationships>" + out.String() + "</Relationships>"
}

func workbookOf(rows string, settings ...string) []byte {
	return zipOf("xl/workbook.xml", `<workbook><sheets><sheet name="Data" r:id="worksheet"/></sheets>`+strings.Join(settings, "")+`</workbook>`,
		"xl/_rels/workbook.xml.rels", relations("worksheet"), "xl/worksheet.xml", "<worksheet><sheetData>"+rows+"</sheetData></worksheet>")
}

func numberedRows(n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, `<row><c t="inlineStr"><is><t>item %d</t></is></c><c><v>%d.5</v></c></row>`, i, i)
	}
	return out.String()
}

// pdfOf makes pages of 50 lines that name their page.
func pdfOf(pages int) []byte {
	contents := make([]string, pages)
	for i := range contents {
		contents[i] = "50 780 Td " + strings.Repeat(fmt.Sprintf("(This is a line of ordinary length, one of the fifty that fill page %d.)' ", i+1), 50)
	}
	return pdfWith(contents...)
}

// pdfWith takes the text operators of each page. In its font, W, X, Y and Z stand for 一, 丁, 丂 and 七.
func pdfWith(pages ...string) []byte {
	const meanings = "1 beginbfrange <57> <5A> <4E00> endbfrange"
	objects, kids := []string{
		"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 4 0 R>>",
		fmt.Sprintf("<</Length %d>>stream\n%s\nendstream", len(meanings), meanings),
	}, ""
	for _, operators := range pages {
		content := "BT /F 10 Tf 14 TL " + operators + " ET"
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>", len(objects)+2),
			fmt.Sprintf("<</Length %d>>stream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), kids)
	out, index := []byte("%PDF-1.4\n"), ""
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(out))
		out = fmt.Appendf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(out, "xref\n0 %d\n0000000000 65535 f \n%strailer<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, index, len(out))
}

// BenchmarkPageOf400 leaves out loading the compiled parser, which a process does once.
func BenchmarkPageOf400(b *testing.B) {
	data := pdfOf(400)
	mustExtract(b, "a.pdf", data, "page=1")
	for b.Loop() {
		mustExtract(b, "a.pdf", data, "page=300")
	}
}

func BenchmarkWorkbookOf100000Rows(b *testing.B) {
	file := fileOf("a.xlsx", workbookOf(numberedRows(100_000)))
	for name, all := range map[string]bool{"start": false, "all": true} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := (Format{}).Read(b.Context(), file, "", func(format.Section) bool { return all }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
