package document

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/format"
)

func mustHold(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}

func TestFilesThatProgramsSaved(t *testing.T) {
	t.Parallel()
	plan := []string{
		"# Harbour plan\n\nShips carry 10⁶ crates, ~~not ten~~, says [the port](https://example.com/port).[^1]\n\n## Steps\n",
		"1. Moor\n    a. Bow line\n    b. Stern line\n2. Unload\n", "- Café\n    - Crème\n",
		"| Item | Count |\n| --- | --- |\n| Rope \\| chain | 3 |\n", "[image: A dot]", "[^1]: Counted in May.", "left out: 1 image",
	}
	stock := []string{"## Sheet 1 of 2: Q1\n\n|  | A | B | C | D |\n", " | $1,234.50 | 2024-03-15 | 25.6% |\n| 4 |  | 2469 |  | TRUE |\n", ": Hemp", "| 1 | Anchor | 7 |"}
	tides := []string{"## Slide 1 of 2\n\n### Tides\n\n- High\n    - Spring\n\nNotes: Speak slowly\n\n## Slide 2 of 2", "| Monday | 6 |", "[left out: 1 image]"}
	for name, want := range map[string][]string{
		"plan.docx": plan, "plan.odt": plan, "stock.xlsx": stock, "stock.ods": stock, "tides.pptx": tides, "tides.odp": tides,
		"plan.epub": {"Book: Harbour", "## Chapter 2 of 2\n\n# Harbour plan", "10⁶", "1. Moor", "| Item | Count |", "Counted in May."},
	} {
		all := mustExtract(t, name, sample(t, name), "")
		mustHold(t, all.text+all.notes, want...)
		if !(Format{}).Recognises(fileOf("download", sample(t, name))) {
			t.Errorf("%s is not known without its name", name)
		}
		if renamed := mustExtract(t, "wrong.pdf", sample(t, name), ""); renamed.text != all.text {
			t.Errorf("%s reads differently under a wrong name", name)
		}
	}
}

func mustShowInkOnPaper(t *testing.T, data []byte) {
	t.Helper()
	page, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	dark, size := 0, page.Bounds().Size()
	for i := range size.X * size.Y {
		if color.GrayModel.Convert(page.At(i%size.X, i/size.X)).(color.Gray).Y < 128 {
			dark++
		}
	}
	if dark < 100 || dark > size.X*size.Y/100 {
		t.Errorf("%d of %v pixels are dark", dark, size)
	}
}

func TestPDF(t *testing.T) {
	t.Parallel()
	const columns = "the left column starts here and runs\non for a few more lines of carefully\nset prose until it has ended\n\nthe right column only follows after\n"
	all := mustExtract(t, "a.pdf", sample(t, "layouts.pdf"), "")
	mustHold(t, all.sections[0].Text, "below it\n\n"+columns, "comes to an end\n\nfooter\n")
	mustHold(t, all.sections[1].Text, "Hemp rope  3  4.50\nAnchor  1  99.00\n", "Field Port: Leith", "Comment: Check this")
	mustHold(t, all.sections[3].Text, columns) // written sideways
	for i, section := range all.sections {
		if scanned := i == 2; (len(section.Images) == 1) != scanned || (len(section.Notes) == 1) != scanned {
			t.Errorf("page %d has %d images and the notes %q", i+1, len(section.Images), section.Notes)
		}
	}
	mustShowInkOnPaper(t, all.sections[2].Images[0].Data)
	part := mustExtract(t, "a.pdf", pdfOf(9), "page=3-4:image").sections
	if len(part) != 2 || part[0].Onward != "page=3-4:image" || len(part[1].Images) != 1 || strings.Count(part[1].Text, "fill page 4.") != 50 {
		t.Errorf("pages 3 and 4 came as %d sections: %q", len(part), part[0].Text)
	}
	spaced := bytes.Replace(pdfOf(1), []byte("(This is a line of ordinary length,"), []byte("(an)' 2.8 Tc(yo)Tj 0 Tc(ne)Tj     ("), 1)
	mustHold(t, mustExtract(t, "a.pdf", spaced, "").text, "any o")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := (Format{}).Read(ctx, fileOf("a.pdf", pdfOf(9)), "", func(format.Section) bool { cancel(); return true }); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted read gave %v", err)
	}
}

func TestJustifiedAndVerticalLinesReadAsTheyWereTyped(t *testing.T) {
	t.Parallel()
	all := mustExtract(t, "a.pdf", pdfWith(
		"50 780 Td 12 Tw (a narrow column spreads words)' (Rope 3 4.50)'",
		"500 780 Td (W)Tj (X)' (Z)' (W)' -20 42 Td (Z)Tj (X)' (W)'",
	), "")
	mustHold(t, all.sections[0].Text, "a narrow column spreads words\n", "Rope  3  4.50")
	mustHold(t, strings.ReplaceAll(all.sections[1].Text, "\n\n", "\n"), "一丁七一\n七丁一\n")
}

func TestAZeroThatWasNeverCalculatedIsNoResult(t *testing.T) {
	t.Parallel()
	const rows = `<row><c><f>B1*2</f><v>0</v></c><c><v>0</v></c><c><f>1+2</f><v>3</v></c></row>`
	mustHold(t, mustExtract(t, "a.xlsx", workbookOf(rows, `<calcPr fullCalcOnLoad="1"/>`), "").text, "| 1 | =B1*2 | 0 | 3 |")
	mustHold(t, mustExtract(t, "a.xlsx", workbookOf(rows), "").text, "| 1 | 0 | 0 | 3 |")
}

func TestWordNumbersChangesAndBoxes(t *testing.T) {
	t.Parallel()
	item := func(list, level, words string) string {
		return `<w:p><w:pPr><w:numPr><w:ilvl w:val="` + level + `"/><w:numId w:val="` + list + `"/></w:numPr></w:pPr><w:r><w:t>` + words + `</w:t></w:r></w:p>`
	}
	const box = `<w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p></w:txbxContent>`
	body := item("1", "0", "Term") + item("1", "1", "Start") + item("1", "0", "Rent") + item("1", "1", "Sum") + item("2", "0", "Annex") +
		`<w:p><w:r><w:t>Pay </w:t></w:r><w:del><w:r><w:delText>90</w:delText></w:r></w:del><w:ins><w:r><w:t>80</w:t></w:r></w:ins>` +
		`<w:r><w:instrText>PAGE</w:instrText><mc:AlternateContent><mc:Choice><w:drawing>` + box + `</w:drawing></mc:Choice><mc:Fallback><w:pict>` + box + `</w:pict></mc:Fallback></mc:AlternateContent></w:r></w:p>`
	all := mustExtract(t, "a.docx", zipOf("word/document.xml", "\ufeff<w:document><w:body>"+body+"</w:body></w:document>",
		"word/_rels/document.xml.rels", relations("numbering"),
		"word/numbering.xml", `<numbering><abstractNum abstractNumId="0"><lvl ilvl="0"><lvlText val="%1."/></lvl><lvl ilvl="1"><numFmt val="lowerRoman"/><lvlText val="%1(%2)"/></lvl></abstractNum>
			<num numId="1"><abstractNumId val="0"/></num><num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="7"/></lvlOverride></num></numbering>`), "")
	if want := "1. Term\n    1(i) Start\n2. Rent\n    2(i) Sum\n7. Annex\n\nPay 80 [tracked insertion: \"80\"]\n\nBoxed\n"; all.text != want || all.notes != "left out: 1 tracked deletion" {
		t.Errorf("got %q with the notes %q", all.text, all.notes)
	}
}

func TestALargeSheetComesInBatchesOfOneTable(t *testing.T) {
	t.Parallel()
	all := mustExtract(t, "a.xlsx", workbookOf(numberedRows(9000)+`<row r="9999"><c r="C9999"><f>SUM(B:B)</f></c></row>`), "sheet=data")
	mustHold(t, all.text, "| 9000 | item 8999 | 8999.5 |\n| 9999 |  |  | =SUM(B:B) |\n")
	if lines := strings.Count(all.text, "\n"); len(all.sections) < 2 || lines != 9005 {
		t.Errorf("%d lines in %d sections", lines, len(all.sections))
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	t.Parallel()
	half := func(data []byte) []byte { return data[:len(data)/2] }
	word := func(xml string) []byte { return zipOf("word/document.xml", xml) }
	for _, c := range []struct {
		name, selector string
		data           []byte
		code           fault.Code
		says           string
	}{
		{"a.pdf", "", sample(t, "locked.pdf"), fault.Unsupported, "encrypted"},
		{"a.xlsx", "", sample(t, "locked.xlsx"), fault.Unsupported, "encrypted"},
		{"a.odt", "", zipOf("META-INF/manifest.xml", "<m><encryption-data/></m>"), fault.Unsupported, "encrypted"},
		{"a.pdf", "", half(pdfOf(3)), fault.Unsupported, "cut off"},
		{"a.pdf", "", []byte("%PDF-1.4\nnonsense\n%%EOF"), fault.Unsupported, "damaged"},
		{"a.docx", "", half(sample(t, "plan.docx")), fault.Unsupported, "cut off"},
		{"a.docx", "", word("<document><p><r><t>Half"), fault.Unsupported, "cut off"},
		{"a.pdf", "", []byte("<html>Please sign in</html>"), fault.Unsupported, "not a PDF"},
		{"a.docx", "", zipOf("a.txt", "a"), fault.Unsupported, "zip"},
		{"a.pptx", "", nil, fault.Unsupported, "empty"},
		{"a.doc", "", []byte(oleMagic), fault.Unsupported, "damaged"},
		{"a.docx", "", word("<p>" + strings.Repeat(" ", 9<<20) + "</p>"), fault.TooLarge, "one piece"},
		{"a.docx", "", word(strings.Repeat("<p>", 300)), fault.TooLarge, "nested"},
		{"a.pdf", "page=4", pdfOf(3), fault.NotFound, "3 pages"},
		{"a.docx", "page=1", sample(t, "plan.docx"), fault.Invalid, "select lines"},
		{"a.xlsx", "page=1", sample(t, "stock.xlsx"), fault.Invalid, "sheet=NAME"},
	} {
		if _, err := extract(t.Context(), fileOf(c.name, c.data), c.selector); !fault.Is(err, c.code) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %v, want %s with %q", c.name, err, c.code, c.says)
		}
	}
}
