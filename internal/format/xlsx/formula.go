package xlsx

import (
	"strconv"
	"strings"

	"tend/internal/format/doc"
	"tend/internal/format/office"
)

// noResult stands for a formula that another cell holds, where the file has no result of it.
const noResult = "(formula without a result)"

// noteArray records the cells that an array formula or a data table fills.
func (w *workbook) noteArray(s *sheet, formula *office.Node) error {
	if formula == nil || formula.Attr("t") == "shared" {
		return nil
	}
	first, last, isRange := strings.Cut(formula.Attr("ref"), ":")
	if !isRange {
		return nil
	}
	lastRow, _ := strconv.Atoi(strings.TrimLeft(last, "$ABCDEFGHIJKLMNOPQRSTUVWXYZ")) // a bad reference fills nothing
	from, to := columnOf(first, 1), min(columnOf(last, 0), doc.MaxColumns)
	for column := from; column <= to; column++ {
		s.filledTo[column] = lastRow
	}
	return w.files.Spend(max(to-from, 0))
}

// lacksResult reports whether a formula fills a cell that has no value. An empty text is a value.
func (s *sheet) lacksResult(cell *office.Node, column int) bool {
	if kind := cell.Attr("t"); kind == "str" || kind == "inlineStr" || cell.Child("v").Text() != "" {
		return false
	}
	return cell.Child("f") != nil || s.row <= s.filledTo[column]
}
