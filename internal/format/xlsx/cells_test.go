package xlsx

import (
	"strings"
	"testing"

	"tend/internal/testutil/doctest"
)

func TestCellsAreReadAsTheyAreShown(t *testing.T) {
	for cell, want := range map[string]string{
		`<c r="A3" t="s"><v>1</v></c>`:                    "second",
		`<c r="A3" t="inlineStr"><is><t>007</t></is></c>`: "007",
		`<c r="A3" t="b"><v>1</v></c>`:                    "TRUE",
		`<c r="A3"><v>0.30000000000000004</v></c>`:        "0.3",
		`<c r="A3" s="1"><v>0.25</v></c>`:                 "25%",
		`<c r="A3" s="2"><v>45351</v></c>`:                "2024-02-29",
	} {
		files := doctest.Package(t,
			"xl/workbook.xml", `<workbook><sheets><sheet name="Data" r:id="s"/></sheets></workbook>`,
			"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="s" Type="x/worksheet" Target="sheet.xml"/>`+
				`<Relationship Id="t" Type="x/sharedStrings" Target="strings.xml"/><Relationship Id="y" Type="x/styles" Target="styles.xml"/></Relationships>`,
			"xl/strings.xml", `<sst><si><t>first</t></si><si><r><t>sec</t></r><r><t>ond</t></r></si></sst>`,
			"xl/styles.xml", `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/></numFmts>`+
				`<cellXfs><xf numFmtId="0"/><xf numFmtId="9"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
			"xl/sheet.xml", `<worksheet><sheetData><row r="3">`+cell+`</row></sheetData></worksheet>`)
		book, err := Open(files, "xl/workbook.xml")
		if err != nil {
			t.Fatal(err)
		}
		if got := doctest.Texts(t, book)[0]; !strings.Contains(got, "| 3 | "+want+" |") {
			t.Errorf("%s reads as %q, want %q in row 3", cell, got, want)
		}
	}
}
