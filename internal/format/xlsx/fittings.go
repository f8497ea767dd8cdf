package xlsx

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"tend/internal/base/fault"
	"tend/internal/format"
	"tend/internal/format/xlsx/display"
)

// addedStyle is a style of the workbook with another format for numbers.
type addedStyle struct{ from, builtIn int }

// styleWith returns a style that is like another, but shows a number as a date, say.
func (w *writing) styleWith(from, builtIn int) int {
	own := len(w.formats) - len(w.addedStyles)
	if from < 0 || from >= own {
		from = 0
	}
	style := addedStyle{from, builtIn}
	if !slices.Contains(w.addedStyles, style) {
		w.addedStyles = append(w.addedStyles, style)
		w.codes = append(w.codes, display.BuiltIn(builtIn))
		w.formats = append(w.formats, display.Parse(display.BuiltIn(builtIn)))
	}
	return own + slices.Index(w.addedStyles, style)
}

// addStyles puts the added styles after the others, which keep their numbers.
func (w *writing) addStyles() error {
	if len(w.addedStyles) == 0 {
		return nil
	}
	return w.revise(w.links.Target("styles"), "cellXfs", func(e element) (string, error) {
		if !e.is("cellXfs") {
			return string(e.whole), nil
		}
		var styles []element
		for child := range e.children() {
			if child.is("xf") {
				styles = append(styles, child)
			}
		}
		out := e.with("count", strconv.Itoa(len(w.formats))).opening() + string(e.inner)
		for _, added := range w.addedStyles {
			out += string(styles[added.from].with("numFmtId", strconv.Itoa(added.builtIn)).with("applyNumberFormat", "1").whole)
		}
		return out + e.closing(), nil
	})
}

// fitTables guards the headings of the sheet's tables, and lets one grow by the rows added under it.
func (w *writing) fitTables(appends bool) error {
	links, err := w.files.Relations(w.entryOf(w.sheet))
	if err != nil {
		return err
	}
	for _, entry := range links.Targets("table") {
		grown := 0
		err := w.revise(entry, "tableColumns", func(e element) (string, error) {
			cells, _ := parseArea(e.attr("ref")) // a bad one holds no cell
			if e.is("table") {
				headings := area{cells.first, place{cells.last.column, cells.first.row}}
				if e.number("headerRowCount", 1) > 0 && w.changesAny(headings) {
					return "", fault.New(fault.Unsupported, "%s are the headings of the table %s, which formulas use by name. Rename them in a spreadsheet program.", headings, e.attr("displayName"))
				}
				follows := appends && cells.last.row == w.where.first.row-1 && cells.first.column <= w.where.last.column
				if follows && e.number("totalsRowCount", 0) == 0 {
					grown = w.where.last.row
					w.Notes = append(w.Notes, fmt.Sprintf("the table %s grows to row %d", e.attr("displayName"), grown))
				} else if follows {
					w.Warnings = append(w.Warnings, "the rows go under the totals of the table "+e.attr("displayName")+", and are not part of it")
				}
			}
			if grown > 0 && (e.is("table") || e.is("autoFilter")) {
				cells.last.row = grown
				e = e.with("ref", cells.String())
			}
			return string(e.whole), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// revise adds an edit of a small entry, if changing its elements comes to one.
func (w *writing) revise(entry, unit string, changed func(element) (string, error)) error {
	var old, out bytes.Buffer
	err := scan(w.files, entry, unit, func(e element) error {
		now, err := changed(e)
		old.Write(e.whole)
		out.WriteString(now)
		return err
	})
	if err == nil && !bytes.Equal(old.Bytes(), out.Bytes()) {
		w.edits = append(w.edits, format.Edit{Name: entry, Content: out.Bytes()})
	}
	return err
}
