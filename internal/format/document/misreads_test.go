package document

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"tend/internal/base/fault"
)

func openDocumentOf(styles, body string) []byte {
	return zipOf("content.xml", "<document-content><automatic-styles>"+styles+"</automatic-styles><body>"+body+"</body></document-content>")
}

func TestAWorkbookTellsWhatItHides(t *testing.T) {
	t.Parallel()
	all := mustExtract(t, "a.xlsx", zipOf(
		"xl/workbook.xml", `<workbook><workbookPr date1904="1"/><sheets><sheet name="Data" state="veryHidden" r:id="worksheet"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", relations("worksheet", "styles", "sharedStrings"),
		"xl/styles.xml", `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0;[Red]0"/><numFmt numFmtId="165" formatCode=";;;"/></numFmts>
			<cellXfs><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>`,
		"xl/sharedStrings.xml", `<sst><si><t>東京</t><rPh><t>トウ</t></rPh><rPh><r><t>キョウ</t></r></rPh></si></sst>`,
		"xl/worksheet.xml", `<worksheet><cols><col min="2" max="3" hidden="1"/></cols><sheetData>
			<row><c><v>43904</v></c><c s="1"><v>-5</v></c><c s="2"><v>7</v></c></row><row hidden="1"><c t="s"><v>0</v></c></row></sheetData></worksheet>`), "")
	mustHold(t, all.text, "(hidden in the workbook)", "|  | A | B (hidden) | C (hidden) |", "| 1 | 2024-03-15 | -5 | 7 (hidden) |\n| 2 (hidden) | 東京 |\n")
	mustHold(t, all.notes, "hidden columns of Data: B, C")
}

func TestAnOpenDocumentSheetTellsWhatItHides(t *testing.T) {
	t.Parallel()
	all := mustExtract(t, "a.ods", openDocumentOf(
		`<style name="off"><table-properties display="false"/></style><date-style name="N1"><year calendar="gengou"/></date-style>`,
		`<spreadsheet><table name="Data" style-name="off"><table-column number-columns-repeated="2"/><table-column visibility="collapse"/>
		<table-row><table-cell value="-5"><p>5.00</p></table-cell><table-cell value="-6"><p>(6)</p></table-cell><table-cell date-value="2024-03-15"><p>R6.3.15</p></table-cell></table-row>
		<table-row-group><table-row visibility="filter"><table-cell><p><ruby><ruby-base>東京</ruby-base><ruby-text>とうきょう</ruby-text></ruby></p></table-cell></table-row></table-row-group>
		</table><table name="Next"/></spreadsheet>`), "")
	mustHold(t, all.text, "(hidden in the workbook)", "|  | A | B | C (hidden) |", "| 1 | -5.00 | (6) | R6.3.15 (2024-03-15) |\n| 2 (hidden) | 東京 |\n", "Sheet 2 of 2: Next")
}

func TestTrackedAndHiddenTextLeavesAPhraseWhole(t *testing.T) {
	t.Parallel()
	word := zipOf("word/_rels/document.xml.rels", relations("styles"),
		"word/styles.xml", `<styles><style styleId="base"><rPr><vanish/></rPr></style><style styleId="off"><basedOn val="base"/></style></styles>`,
		"word/document.xml", `<body><p><r><t>Rent is </t></r><ins><r><t>no</t></r></ins><ins><r><t>t </t></r></ins><del><r><delText>now</delText></r></del><r><t>due.</t></r></p>
		<p><ins><r><t>All new.</t></r></ins></p><p><pPr><pStyle val="off"/></pPr><r><t>Secret</t></r></p>
		<p><r><ruby><rt><r><t>とう</t></r></rt><rubyBase><r><t>東</t></r></rubyBase></ruby></r><r><rPr><rStyle val="off"/></rPr><t>Secret</t></r>`+
			`<r><fldChar/></r><r><instrText>EQ \* jc2 \o\ad(\s\up 9(きょう),</instrText></r><r><instrText>京)</instrText></r><r><fldChar/></r></p></body>`)
	writer := openDocumentOf(`<style name="base"><text-properties display="none"/></style><style name="off" parent-style-name="base"/>`,
		`<text><tracked-changes><changed-region id="a"><insertion/></changed-region><changed-region id="b"><deletion><p>now</p></deletion></changed-region></tracked-changes>
		<p>Rent is <change-start change-id="a"/>no<span>t </span><change-end change-id="a"/><change change-id="b"/>due.</p>
		<section><change-start change-id="a"/><p>All new.</p><change-end change-id="a"/></section><section display="none"><p>Secret</p></section>
		<p><ruby><ruby-base>東</ruby-base><ruby-text>とう</ruby-text></ruby><span style-name="off">Secret</span>京</p></text>`)
	for name, data := range map[string][]byte{"a.docx": word, "a.odt": writer} {
		all := mustExtract(t, name, data, "")
		if all.text != "Rent is not due. [tracked insertion: \"not\"]\n\nAll new. [tracked insertion]\n\n東京\n" || all.notes != "left out: 2 hidden passages, 1 tracked deletion" {
			t.Errorf("%s: got %q with the notes %q", name, all.text, all.notes)
		}
	}
	moved := zipOf("word/document.xml", `<p><moveFrom><r><t>Soon </t></r></moveFrom><r><t>pay </t></r><moveTo><r><t>soon</t></r></moveTo></p>`)
	mustHold(t, mustExtract(t, "a.docx", moved, "").text, `pay soon [tracked move: "soon"]`)
}

func TestHiddenSlidesAndShapesAreMarked(t *testing.T) {
	t.Parallel()
	for name, data := range map[string][]byte{
		"a.pptx": zipOf("ppt/presentation.xml", `<p><sldIdLst><sldId r:id="slide"/></sldIdLst></p>`, "ppt/_rels/presentation.xml.rels", relations("slide"),
			"ppt/slide.xml", `<sld show="0"><spTree><sp><nvSpPr><cNvPr hidden="1"/></nvSpPr><p><r><t>Draft</t></r></p></sp></spTree></sld>`),
		"a.odp": openDocumentOf(`<style name="off"><drawing-page-properties visibility="hidden"/></style>`,
			`<presentation><page style-name="off"><frame display="none"><p>Draft</p></frame></page></presentation>`),
	} {
		mustHold(t, mustExtract(t, name, data, "").text, "(hidden in the show)\n\n(hidden on the slide:)\nDraft\n")
	}
}

func TestAPDFTableKeepsItsEmptyCells(t *testing.T) {
	t.Parallel()
	page := func(rows ...[]string) (operators string) {
		for y, row := range rows {
			for x, cell := range row {
				operators += fmt.Sprintf("1 0 0 1 %d %d Tm (%s)Tj ", 50+100*x, 780-14*y, cell)
			}
		}
		return operators
	}
	all := mustExtract(t, "a.pdf", pdfWith(
		page([]string{"Item", "Debit", "Credit"}, []string{"Rent", "900", ""}, []string{"Pay", "", "2000"}, []string{"", "", "1100"}, []string{"The end"}),
		page([]string{"1.", "A list has"}, []string{"", "2 lines"}, []string{"2.", "And goes on"}),
	), "")
	mustHold(t, all.sections[0].Text, "| Item | Debit | Credit |\n| Rent | 900 |  |\n| Pay |  | 2000 |\n|  |  | 1100 |\n\nThe end")
	mustHold(t, all.sections[1].Text, "1.  A list has\n2 lines\n")
}

func TestWhatWouldNotFitIsRefused(t *testing.T) {
	t.Parallel()
	var claim bytes.Buffer
	archive := zip.NewWriter(&claim)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "word/document.xml", UncompressedSize64: 1500 << 20})
	_ = archive.Close()
	for says, data := range map[string][]byte{
		"inflates":  claim.Bytes(),
		"one piece": zipOf("word/document.xml", "<p>"+strings.Repeat("<r/>", 1_000_000)+"</p>"),
		"text is over": openDocumentOf("", `<spreadsheet><table><table-row number-rows-repeated="1000000">`+
			`<table-cell number-columns-repeated="16000"><p>x</p></table-cell></table-row></table></spreadsheet>`),
	} {
		if _, err := extract(t.Context(), fileOf("a.docx", data), ""); !fault.Is(err, fault.TooLarge) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestAFormulaWithoutAResultIsNotBlank(t *testing.T) {
	t.Parallel()
	all := mustExtract(t, "a.xlsx", zipOf(
		"xl/workbook.xml", `<workbook><sheets><sheet name="Data" r:id="worksheet"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", relations("worksheet"),
		"xl/worksheet.xml", `<worksheet><sheetData>
			<row><c><f t="shared" ref="A1:A2" si="0">D1*2</f></c><c><f t="array" ref="B1:B2">D1:D2</f></c></row>
			<row><c><f t="shared" si="0"/></c><c/><c t="str"><f>""</f><v/></c></row><row><c><v>1</v></c><c/></row></sheetData></worksheet>`), "")
	mustHold(t, all.text, "| 1 | =D1*2 | =D1:D2 |\n| 2 | (formula without a result) | (formula without a result) |\n| 3 | 1 |")
	if strings.Count(all.text, "without a result") != 2 {
		t.Errorf("an empty cell became a formula: %s", all.text)
	}
	all = mustExtract(t, "a.ods", openDocumentOf("", `<spreadsheet><table name="Data"><table-row>
		<table-cell formula="of:=SUM([.C1:.D1])"/><table-cell formula="of:=T(1)"><p/></table-cell></table-row></table></spreadsheet>`), "")
	mustHold(t, all.text, "| 1 | =SUM([.C1:.D1]) |\n")
}
