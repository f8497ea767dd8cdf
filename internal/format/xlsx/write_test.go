package xlsx

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"tend/internal/testutil/doctest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// twoSheets is a workbook with the sheets Q1 and "Q 2", from all that follows their dimension.
func twoSheets(t testing.TB, first, second string) []byte {
	return doctest.Zip(t,
		"[Content_Types].xml", `<Types><Override PartName="/xl/calcChain.xml"/></Types>`,
		"xl/workbook.xml", `<workbook xmlns:r="r"><sheets><sheet name="Q1" r:id="a"/><sheet name="Q 2" r:id="b"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="a" Type="x/worksheet" Target="a.xml"/><Relationship Id="b" Type="x/worksheet" Target="b.xml"/>`+
			`<Relationship Id="y" Type="x/styles" Target="styles.xml"/><Relationship Id="t" Type="x/sharedStrings" Target="strings.xml"/></Relationships>`,
		"xl/styles.xml", `<styleSheet><cellXfs count="3"><xf numFmtId="0"/><xf numFmtId="4"/><xf numFmtId="49"/></cellXfs></styleSheet>`,
		"xl/strings.xml", `<sst><si><t>first</t></si><si><r><t>R&amp;</t></r><r><t>D</t></r><rPh><t>x</t></rPh></si></sst>`,
		"xl/calcChain.xml", `<calcChain/>`,
		"xl/a.xml", `<worksheet><dimension ref="A1"/>`+first+`</worksheet>`,
		"xl/b.xml", `<worksheet><dimension ref="A1"/>`+second+`</worksheet>`)
}

func entry(data []byte, name string) string {
	file, err := must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).Open(name)
	if err != nil {
		return ""
	}
	return string(must(io.ReadAll(file)))
}

func written(t testing.TB, data []byte, selector, content string) Change {
	t.Helper()
	made, err := WriteCells(t.Context(), doctest.File("b.xlsx", data), selector, content)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func TestCellsAreSplicedIn(t *testing.T) {
	for _, c := range []struct{ old, cells, content, want string }{
		{`<row r="1"><c r="A1" s='1' t="s"><v>1</v></c> <c r="B1"/></row>`, "A1", "1,234.50\n", `<row r="1"><c r="A1" s="1"><v>1234.50</v></c> <c r="B1"/></row>`},
		{`<row r="1" spans="1:3"><c r="A1"/><!-- </row> --><c r="C1"/></row>`, "B1", "TRUE", `<row r="1"><c r="A1"/><!-- </row> --><c r="B1" t="b"><v>1</v></c><c r="C1"/></row>`},
		{`<row r="2" ht="9"/>`, "A1:A3", "1\n2\n3", `<row r="1"><c r="A1"><v>1</v></c></row><row r="2" ht="9"><c r="A2"><v>2</v></c></row><row r="3"><c r="A3"><v>3</v></c></row>`},
		{`<row><c><v>1</v></c><c s="1"><v>2</v></c></row>`, "B1", "", `<row><c><v>1</v></c><c r="B1" s="1"></c></row>`},
		{`<row r="1"><c r="A1" s="2"/></row>`, "A1", "12", `<c r="A1" s="2" t="inlineStr"><is><t xml:space="preserve">12</t></is></c>`},
		{``, "A1", "2024-02-29", `<c r="A1" s="3"><v>45351</v></c>`},
		{``, "A1", "'=a<b\x01_x0041_", `>=a&lt;b_x0001__x005F_x0041_<`},
		{``, "A1", `=concat("IFS(",B1)`, `<f>_xlfn.CONCAT(&#34;IFS(&#34;,B1)</f>`},
		{`<row r="1"><c><v>1</v></c></row><row r="2"><c s="1"><v>2</v></c></row><row r="3"/>`, "append", "3", `<row r="3"><c r="A3" s="1"><v>3</v></c></row>`},
		{`<row r="1"><c r="B1"><f t="shared" si="0" ref="B1:B2">LOG10(A1)+$A$1+SUM(A:A)&amp;"A1"</f></c></row><row r="2"><c r="B2"><f t="shared" si="0"/><v>4</v></c></row>`,
			"B1", "5", `<c r="B2"><f>LOG10(A2)+$A$1+SUM(A:A)&amp;&#34;A1&#34;</f><v>4</v></c>`},
	} {
		made := written(t, twoSheets(t, "<sheetData>"+c.old+"</sheetData>", "<sheetData/>"), "sheet=Q1:"+c.cells, c.content)
		if got := entry(made.Data, "xl/a.xml"); !strings.Contains(got, c.want) {
			t.Errorf("%q in %s gives\n%s\nwithout\n%s", c.content, c.cells, got, c.want)
		}
		if back := written(t, made.Data, made.After.Name, c.content); back.Before.Revision != made.After.Revision && !strings.Contains(c.want, "_xlfn") {
			t.Errorf("the preview has %q, and the file %q", made.After.Content, back.Before.Content)
		}
		if lost := strings.Contains(c.old, "<f"); lost == strings.Contains(entry(made.Data, "[Content_Types].xml")+entry(made.Data, "xl/calcChain.xml"), "calcChain") {
			t.Errorf("%s: the calculation chain must go just when a formula does", c.old)
		}
	}
}

func TestOnlyDependentResultsAreDropped(t *testing.T) {
	const first = `<sheetData><row r="1"><c r="A1"><v>1</v></c><c r="B1"><f>C1</f><v>1</v></c><c r="C1"><f>A1</f><v>1</v></c><c r="D1"><f>A2</f><v>1</v></c></row></sheetData>`
	for formula, stale := range map[string]bool{
		"Q1!A1": true, "'q1'!$B$1*2": true, "SUM(Q1!1:1)": true, "SUM(Q1!A:A)": true, "Rate": true, "SUM(T[x])": true, `INDIRECT("Q1!A1")`: true, "SUM('Q1:Q 2'!A1)": true,
		"A1": false, "Q1!D1+A1*1.5": false, `IF(TRUE,"Q1!A1",Q1!A2:C9)`: false,
	} {
		second := `<sheetData><row r="1"><c r="B1"><f t="array" ref="B1:B2">` + formula + `</f><v>7</v></c></row><row r="2"><c r="B2"><v>8</v></c></row></sheetData>`
		data := written(t, twoSheets(t, first, second), "sheet=Q1:A1", "2").Data
		if got := entry(data, "xl/b.xml"); stale && strings.Contains(got, "<v>") || !stale && !strings.Contains(got, second) {
			t.Errorf("%s, stale %v: %s", formula, stale, got)
		}
		if got := entry(data, "xl/a.xml"); !strings.Contains(got, `<f>C1</f></c><c r="C1"><f>A1</f></c><c r="D1"><f>A2</f><v>1</v>`) {
			t.Fatal(got)
		}
	}
}

func TestWhatWouldDamageASheetIsRefused(t *testing.T) {
	data := twoSheets(t, `<sheetData><row r="1"><c r="A1"><f t="array" ref="A1:A2">C1:C2</f></c></row></sheetData><mergeCells><mergeCell ref="D1:E1"/></mergeCells>`, "<sheetData/>")
	for _, c := range [][3]string{
		{"sheet=Q1:A2", "1", "one formula fills A1:A2"}, {"sheet=Q1:E1", "1", "Write to D1"}, {"sheet=Q1:B1", "=SUM(1;2)", "not a whole formula"},
		{"sheet=Q1:B1", "=(1", "not a whole formula"}, {"sheet=Q1:B1:C1", "1,2,3", "has 2 columns"}, {"sheet=Q1:B1:B2", "1", "has 2 rows"},
		{"sheet=Q1:append", `"open`, "not CSV"}, {"B1", "1", "Q1, Q 2"}, {"sheet=Q1:B1", strings.Repeat("x", 40000), "32767"},
	} {
		if _, err := WriteCells(t.Context(), doctest.File("b.xlsx", data), c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %q", c[0], err, c[2])
		}
	}
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	values := regexp.MustCompile(`<v>[^<]*|preserve">[^<]*`)
	for content, want := range map[string]string{
		"a,b\n1.5,2024-02-29\n":                              "'a 'b 1.5 45351",
		"\uFEFFa;b\r\n1,5;1.234,50\r\n1.234;1\u00a0234,5":    "'a 'b 1.5 1234.50 1234 1234.5",
		"a;b\n1.234;1,234":                                   "'a 'b '1.234 '1,234",
		"a,b\n\"1,200\",2.25":                                "'a 'b 1200 2.25",
		"a,b\n\"1,200\",2":                                   "'a 'b '1,200 2",
		"```csv\na, b\n1, x\n```\n":                          "'a 'b 1 'x",
		"1/3/2024,3/1/2024,1 May 2024\n29/2/2024,2/29/2024,": "45352 45352 45413 45351 45351",
		"15 Mar 2024\n1 April 2024\n16.03.2024\n1 of 2024":   "45366 45383 45367 '1 of 2024",
		"sep=|\na|b\n12%|$5":                                 "'a 'b 0.12 5",
		"a\tb\n5\" nail\t-3\nx\t01/02/2024":                  "'a 'b '5&#34; nail -3 'x '01/02/2024",
		"007,+4420,1234567890123456\n123,12E3,=1+1":          "'007 '+4420 '1234567890123456 '123 '12E3 '=1+1",
		"note\nfirst; then\nsecond\nthird\nfourth\n":         "'note 'first; then 'second 'third 'fourth",
	} {
		data, _, err := FromCSV(content)
		got := strings.Join(values.FindAllString(entry(data, "xl/worksheets/sheet1.xml"), -1), " ")
		if got = strings.NewReplacer("<v>", "", `preserve">`, "'").Replace(got); err != nil || got != want {
			t.Errorf("%q gives %s (%v), want %s", content, got, err, want)
		}
	}
}

func BenchmarkWriteOneCell(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(rows, "rows"), func(b *testing.B) {
			var sheet strings.Builder
			for row := 1; row <= rows; row++ {
				fmt.Fprintf(&sheet, `<row r="%d"><c r="A%[1]d" t="s"><v>1</v></c>`, row)
				for _, column := range "BCDEFGHI" {
					fmt.Fprintf(&sheet, `<c r="%c%d" s="1"><v>%d</v></c>`, column, row, row*int(column)%9973)
				}
				fmt.Fprintf(&sheet, `<c r="J%d"><f>B%[1]d*C%[1]d</f><v>1</v></c></row>`, row)
			}
			data := twoSheets(b, "<sheetData>"+sheet.String()+"</sheetData>", "<sheetData/>")
			b.ReportAllocs()
			for b.Loop() {
				written(b, data, fmt.Sprint("sheet=Q1:B", rows/2), "0.5")
			}
		})
	}
}

func TestAPivotTableOfChangedCellsIsRefreshed(t *testing.T) {
	for source, stale := range map[string]bool{`sheet="Q1" ref="A1:A9"`: true, `sheet="Q1" ref="B1:B9"`: true, `name="Sales"`: true, `sheet="Q1" ref="C1:D9"`: false} {
		book := doctest.Zip(t,
			"[Content_Types].xml", `<Types/>`,
			"xl/workbook.xml", `<workbook xmlns:r="r"><sheets><sheet name="Q1" r:id="a"/></sheets></workbook>`,
			"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="a" Type="x/worksheet" Target="a.xml"/><Relationship Id="p" Type="x/pivotCacheDefinition" Target="p.xml"/></Relationships>`,
			"xl/a.xml", `<worksheet><sheetData><row r="1"><c r="B1"><f>A1</f><v>0</v></c></row></sheetData></worksheet>`,
			"xl/p.xml", `<pivotCacheDefinition><cacheSource type="worksheet"><worksheetSource `+source+`/></cacheSource></pivotCacheDefinition>`)
		made := written(t, book, "A1", "2")
		if got := entry(made.Data, "xl/p.xml"); strings.HasPrefix(got, `<pivotCacheDefinition refreshOnLoad="1">`) != stale || (len(made.Warnings) > 0) != stale {
			t.Errorf("stale %v: %s, %v", stale, got, made.Warnings)
		}
	}
}

func TestLaterFunctionsAreStoredAsExcelNamesThem(t *testing.T) {
	if got := storedFormula("ceiling.math(SUM(FILTER(UNIQUE(A1:A3),B1:B3)))"); got != "_xlfn.CEILING.MATH(SUM(_xlfn._xlws.FILTER(_xlfn.UNIQUE(A1:A3),B1:B3)))" {
		t.Error(got)
	}
	book := twoSheets(t, "<sheetData/>", "<sheetData/>")
	if made := written(t, book, "sheet=Q1:A1", "=UNIQUE(B1:B9)"); len(made.Warnings) != 1 {
		t.Errorf("no word that it fills one cell: %v", made.Warnings)
	}
	if _, err := WriteCells(t.Context(), doctest.File("b.xlsx", book), "sheet=Q1:A1", "=LET(x,1,x)"); err == nil {
		t.Error("LET is stored without the marks on its names")
	}
}
