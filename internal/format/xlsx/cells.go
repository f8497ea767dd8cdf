package xlsx

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/format"
	"tend/internal/format/doc"
	"tend/internal/format/office"
	"tend/internal/format/xlsx/display"
)

// Usage tells a model how to reach cells.
const Usage = "Write one cell (b.xlsx:sheet=Q1:B2), a range as CSV (b.xlsx:sheet=Q1:A2:C5) or new rows as CSV (b.xlsx:sheet=Q1:append); b.xlsx:formulas reads the formulas."

// selection is a selector such as sheet=Q1:B2:C5.
type selection struct {
	// sheet is "" if none is named.
	sheet             string
	cells             area
	formulas, appends bool
}

func parseSelection(selector string) (s selection, ok bool) {
	if rest, named := strings.CutPrefix(selector, "sheet="); named {
		s.sheet, selector, _ = strings.Cut(rest, ":")
	}
	if selector == "formulas" || selector == "append" {
		s.formulas = selector == "formulas"
		s.appends = !s.formulas
		s.cells = wholeSheet
		return s, true
	}
	selector, s.formulas = strings.CutSuffix(selector, ":formulas")
	s.cells, ok = parseArea(selector)
	return s, ok && strings.Trim(selector, "0123456789:") != "" // those are lines
}

// Selects reports whether a selector names cells, formulas or new rows of a workbook.
func Selects(name, selector string) bool {
	_, ok := parseSelection(selector)
	return ok && slices.Contains([]string{".xlsx", ".xlsm", ".xltx"}, strings.ToLower(path.Ext(name)))
}

// book is a workbook that is open for its cells.
type book struct {
	*workbook
	ctx   context.Context
	file  format.File
	names []string
}

func openBook(ctx context.Context, file format.File) (*book, error) {
	if !strings.HasPrefix(string(file.Head), "PK") {
		return nil, fault.New(fault.Unsupported, "it is encrypted, or is no xlsx workbook. Save it as xlsx without a password.")
	}
	files, err := office.Open(ctx, file, file.Size)
	if err != nil {
		return nil, err
	}
	w, err := open(files, "xl/workbook.xml")
	if err != nil {
		return nil, err
	}
	_, names := w.Parts()
	return &book{workbook: w, ctx: ctx, file: file, names: names}, nil
}

func (b *book) entryOf(sheet int) string { return b.links.ByID(b.tabs[sheet].Relation()).Target }

func (b *book) hasCells(sheet int) bool {
	return b.links.ByID(b.tabs[sheet].Relation()).Kind == "worksheet"
}

func (b *book) sheetNamed(name string) int {
	return slices.IndexFunc(b.names, func(n string) bool { return strings.EqualFold(n, name) })
}

// sheet finds one by its name or its number. The only sheet needs neither.
func (b *book) sheet(name string) (int, error) {
	index := b.sheetNamed(name)
	if index < 0 {
		index = slices.IndexFunc(b.names, func(n string) bool { return strings.EqualFold(strings.TrimSpace(n), strings.Trim(name, `'" `)) })
	}
	if n, err := strconv.Atoi(name); index < 0 && err == nil && n <= len(b.names) {
		index = n - 1
	}
	names := text.Clip(strings.Join(b.names, ", "), 2000)
	switch {
	case name == "" && len(b.names) == 1:
		return 0, nil
	case name == "":
		return 0, fault.New(fault.Invalid, "name the sheet too, as in :sheet=NAME:B2, with one of: %s.", names)
	case index < 0:
		return 0, fault.New(fault.NotFound, "there is no sheet %q. Use :sheet=NAME with one of: %s.", text.Clip(name, 80), names)
	case !b.hasCells(index):
		return 0, fault.New(fault.Unsupported, "the sheet %s is a chart or a dialog, and has no cells. Name another.", b.names[index])
	}
	return index, nil
}

// ReadCells yields what a selector names that [Selects] accepts.
func ReadCells(ctx context.Context, file format.File, selector string, yield func(format.Section) bool) error {
	b, err := openBook(ctx, file)
	if err == nil {
		defer b.Close()
		err = b.read(selector, yield)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file.Name, err)
	}
	return nil
}

func (b *book) read(selector string, yield func(format.Section) bool) error {
	selected, _ := parseSelection(selector)
	switch {
	case selected.appends:
		return fault.New(fault.Invalid, ":append is where write adds rows. Read the sheet, or a range of it.")
	case selected.formulas:
		return b.readFormulas(selected, yield)
	}
	sheet, err := b.sheet(selected.sheet)
	if err != nil {
		return err
	}
	s := &survey{wanted: selected.cells}
	if err := b.survey(sheet, s); err != nil {
		return err
	}
	part := b.part(sheet, s.wanted, s.cells)
	section := format.Section{Name: part.Name, Revision: part.Revision, Alone: true, Text: b.listing(s.cells, true)}
	if section.Text == "" {
		section.Notes = []string{"empty"}
	} else if s.wanted.first != s.wanted.last {
		section.Text = b.table(s.cells, s.wanted.first.column)
	}
	yield(section)
	return nil
}

func (b *book) readFormulas(selected selection, yield func(format.Section) bool) error {
	from, to := 0, len(b.names)-1
	if selected.sheet != "" {
		sheet, err := b.sheet(selected.sheet)
		if err != nil {
			return err
		}
		from, to = sheet, sheet
	}
	for sheet := from; sheet <= to; sheet++ {
		if !b.hasCells(sheet) {
			continue
		}
		s := &survey{wanted: selected.cells, onlyFormulas: true}
		if err := b.survey(sheet, s); err != nil {
			return err
		}
		heading := fmt.Sprintf("## %s: %s\n", text.OneLine(b.names[sheet]), text.Count(len(s.cells), "formula"))
		if !yield(format.Section{Name: "sheet=" + b.names[sheet] + ":formulas", Text: heading + b.listing(s.cells, true)}) {
			break
		}
	}
	return nil
}

// part lists cells without the results of formulas, so that its revision goes by what was entered.
func (b *book) part(sheet int, where area, cells []cell) format.Part {
	name, content := "sheet="+b.names[sheet]+":"+where.String(), b.listing(cells, false)
	return format.Part{Name: name, Content: []byte(content), Revision: change.Digest([]byte(name + "\n" + content))}
}

// listing has a line for each cell that holds something.
func (b *book) listing(cells []cell, results bool) string {
	var out strings.Builder
	for _, c := range cells {
		if c.isEmpty() {
			continue
		}
		entered, shown := b.entered(c), b.shownCell(c)
		out.WriteString(c.at.String() + ": " + strings.ReplaceAll(entered, "\n", "\n\t"))
		if shown != strings.TrimPrefix(entered, "'") && (results || c.formula == "") {
			out.WriteString(" (shown as " + text.OneLine(shown) + ")")
		}
		out.WriteString("\n")
	}
	return out.String()
}

func (b *book) table(cells []cell, firstColumn int) string {
	var rows strings.Builder
	header := []string{""}
	for len(cells) > 0 {
		number := cells[0].at.row
		row := []string{strconv.Itoa(number)}
		for ; len(cells) > 0 && cells[0].at.row == number; cells = cells[1:] {
			if i := cells[0].at.column - firstColumn + 1; !cells[0].isEmpty() {
				row = append(row, make([]string, max(0, i+1-len(row)))...)
				row[i] = b.shownCell(cells[0])
			}
		}
		for len(header) < len(row) {
			header = append(header, columnName(firstColumn+len(header)-1))
		}
		if len(row) > 1 {
			rows.WriteString(doc.Row(row))
		}
	}
	return doc.Row(header) + doc.Rule(len(header)) + rows.String()
}

// style returns how a style shows numbers, and the code of that.
func (b *book) style(index int) (display.Format, string) {
	if index < 0 || index >= len(b.formats) {
		return nil, ""
	}
	return b.formats[index], b.codes[index]
}

func (b *book) shownCell(c cell) string {
	number, err := strconv.ParseFloat(c.value, 64)
	switch {
	case c.formula != "" && (c.value == "" && c.kind != "str" || c.value == "0" && b.uncalculated):
		return "=" + c.formula
	case c.kind == "b":
		return strings.ToUpper(strconv.FormatBool(c.value == "1" || c.value == "true"))
	case err == nil && (c.kind == "" || c.kind == "n"):
		shows, _ := b.style(c.style)
		return b.number(number, shows)
	}
	return c.value
}

// entered is what one would write to get the cell.
func (b *book) entered(c cell) string {
	switch {
	case c.formula != "":
		return "=" + c.formula
	case c.kind == "" || c.kind == "n":
		return b.enteredNumber(c)
	case c.kind == "b" || c.kind == "e":
		return b.shownCell(c)
	}
	if _, isQuantity := (notation{}).quantity(c.value); isQuantity || c.value == "TRUE" || c.value == "FALSE" || c.value[0] == '=' || c.value[0] == '\'' {
		return "'" + c.value
	}
	return c.value
}

func (b *book) enteredNumber(c cell) string {
	number, err := strconv.ParseFloat(c.value, 64)
	if err != nil {
		return c.value
	}
	if shows, _ := b.style(c.style); shows.IsDate() && number >= 1 {
		full := display.Parse("yyyy-mm-dd hh:mm:ss").Number(number, b.date1904)
		return strings.TrimSuffix(full, " "+time.Time{}.Format(time.TimeOnly))
	}
	return strconv.FormatFloat(number, 'g', 15, 64)
}
