package xlsx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tend/internal/base/text"
	"tend/internal/format/office"
)

const (
	namespace = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	// A column's width, in characters.
	narrowest, widest = 9, 60
)

// look is the style of a cell in a new workbook.
type look struct {
	code          string
	header, wraps bool
}

// newSheet is a sheet that is being made from CSV.
type newSheet struct {
	notation
	rows  strings.Builder
	looks []look
	// widths and columns are by column, from 0.
	widths  []int
	columns []column
	notes   []string
}

// FromCSV returns a workbook of one sheet, and notes on it. No field becomes a formula.
func FromCSV(content string) ([]byte, []string, error) {
	rows, separator, err := readTable(content)
	if err := cmp.Or(err, checkRows(rows, place{1, 1})); err != nil {
		return nil, nil, err
	}
	s := &newSheet{notation: notationOf(rows, separator), looks: []look{{}}, columns: columnsOf(rows)}
	headed := len(rows) > 1 && s.isHeader(rows[0])
	for i, row := range rows {
		fmt.Fprintf(&s.rows, `<row r="%d">`, i+1)
		for j, field := range row {
			s.add(place{j + 1, i + 1}, field, headed && i == 0)
		}
		s.rows.WriteString("</row>")
	}
	data, err := office.Pack(
		office.NewEntry{Name: "xl/workbook.xml", Type: "spreadsheetml.sheet.main", XML: `<workbook ` + namespace + ` xmlns:r="` + office.RelationTypes +
			`"><bookViews><workbookView/></bookViews><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
		office.Links("xl/workbook.xml", office.Relation{ID: "rId1", Kind: "worksheet", Target: "worksheets/sheet1.xml"}, office.Relation{ID: "rId2", Kind: "styles", Target: "styles.xml"}),
		office.NewEntry{Name: "xl/styles.xml", Type: "spreadsheetml.styles", XML: s.styles()},
		office.NewEntry{Name: "xl/worksheets/sheet1.xml", Type: "spreadsheetml.worksheet", XML: s.sheet(len(rows), headed)},
	)
	return data, s.notes, err
}

// isHeader takes a row for one that starts with a word, or a gap, and has no quantity but years.
func (s *newSheet) isHeader(row []string) bool {
	for i, field := range row {
		if _, ok := s.quantity(field); ok && (i == 0 || len(field) != 4 || !isDigits(field)) {
			return false
		}
	}
	return len(row) > 0
}

func (s *newSheet) add(at place, field string, header bool) {
	const padding, mostLooks = 2, 200 // Excel takes some 250 formats
	for len(s.widths) < at.column {
		s.widths = append(s.widths, narrowest)
	}
	if field == "" {
		return
	}
	width := 0
	for line := range strings.Lines(field) {
		width = max(width, ansi.StringWidth(line)+padding)
	}
	s.widths[at.column-1] = max(s.widths[at.column-1], min(width, widest))
	style := look{header: header, wraps: width > widest || strings.Contains(field, "\n")}
	kind, content := "inlineStr", inlineString("", field)
	switch q, ok := s.columns[at.column-1].quantity(s.notation, field); {
	case ok:
		kind, content, style.code = "n", "<v>"+q.number+"</v>", q.code
	case field == "TRUE" || field == "FALSE":
		kind, content = "b", "<v>"+truth(field)+"</v>"
	case len(field) < 256 && strings.ContainsAny(field[:1], "=+-@0123456789"):
		style.code = "@" // so that it stays text when somebody edits it
	}
	if kind == "inlineStr" && s.notes == nil && looksLikeQuantity(field) {
		s.notes = []string{fmt.Sprintf(keptAsText, fmt.Sprintf("a value such as %q in %s", text.Clip(field, 40), at))}
	}
	if !slices.Contains(s.looks, style) && len(s.looks) < mostLooks {
		s.looks = append(s.looks, style)
	}
	fmt.Fprintf(&s.rows, `<c r="%s" s="%d" t="%s">%s</c>`, at, max(slices.Index(s.looks, style), 0), kind, content)
}

func truth(word string) string {
	if word == "TRUE" {
		return "1"
	}
	return "0"
}

func (s *newSheet) sheet(rows int, headed bool) string {
	var out strings.Builder
	fmt.Fprintf(&out, `<worksheet %s><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr><dimension ref="%s"/>`, namespace, area{place{1, 1}, place{max(len(s.widths), 1), max(rows, 1)}})
	if headed {
		out.WriteString(`<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`)
	}
	if len(s.widths) > 0 {
		out.WriteString("<cols>")
		for i, width := range s.widths {
			fmt.Fprintf(&out, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width)
		}
		out.WriteString("</cols>")
	}
	return out.String() + "<sheetData>" + s.rows.String() + `</sheetData><pageSetup fitToHeight="0"/></worksheet>`
}

func (s *newSheet) styles() string {
	const firstOwnFormat = 164
	var codes, styles strings.Builder
	for i, style := range s.looks {
		id, font, alignment := 0, 0, ""
		if style.code == "@" {
			id = textFormat
		} else if style.code != "" {
			id = firstOwnFormat + i
			fmt.Fprintf(&codes, `<numFmt numFmtId="%d" formatCode="%s"/>`, id, office.Escaped(style.code))
		}
		if style.header {
			font = 1
		}
		if style.wraps {
			alignment = `<alignment wrapText="1"/>`
		}
		fmt.Fprintf(&styles, `<xf numFmtId="%d" fontId="%d" fillId="0" borderId="%[2]d" xfId="0" applyNumberFormat="1" applyFont="1" applyBorder="1" applyAlignment="1">%s</xf>`, id, font, alignment)
	}
	return fmt.Sprintf(`<styleSheet %s><numFmts count="%d">%s</numFmts>`+
		`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>`+
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>`+
		`<borders count="2"><border><left/><right/><top/><bottom/><diagonal/></border><border><left/><right/><top/><bottom style="thin"/><diagonal/></border></borders>`+
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs count="%d">%s</cellXfs>`+
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
		namespace, strings.Count(codes.String(), "<"), codes.String(), len(s.looks), styles.String())
}
