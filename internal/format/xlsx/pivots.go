package xlsx

import (
	"slices"

	"tend/internal/format/office"
)

// refreshPivots has the pivot tables that sum up changed cells computed again when the workbook is opened.
func (w *writing) refreshPivots(changed changedCells) error {
	for _, entry := range w.links.Targets("pivotCacheDefinition") {
		cache, err := w.files.Optional(entry)
		if err != nil {
			return err
		}
		if !w.feedsOn(cache.Child("cacheSource"), changed) {
			continue
		}
		err = w.revise(entry, "cacheField", func(e element) (string, error) {
			if e.is("pivotCacheDefinition") {
				e = e.with("refreshOnLoad", "1")
			}
			return string(e.whole), nil
		})
		if err != nil {
			return err
		}
		const warning = "a pivot table shows its old totals until a spreadsheet program opens the workbook"
		if !slices.Contains(w.Warnings, warning) {
			w.Warnings = append(w.Warnings, warning)
		}
	}
	return nil
}

// feedsOn reports whether a pivot table's source may hold a changed cell, as any table or name may.
func (w *writing) feedsOn(source *office.Node, changed changedCells) bool {
	if source == nil || source.Attr("type") == "external" {
		return false
	}
	cells := source.Child("worksheetSource")
	sheet := w.sheetNamed(cells.Attr("sheet"))
	within, isArea := parseArea(cells.Attr("ref"))
	return sheet < 0 || !isArea || changed.meet(reference{sheet, within})
}
