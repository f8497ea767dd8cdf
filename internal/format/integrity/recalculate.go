package integrity

import (
	"context"

	"tend/internal/format"
)

// Recalculate returns the edits that have Excel compute a workbook when it opens
// it. lostFormula says that a cell which had a formula is to have none.
func Recalculate(ctx context.Context, file format.File, lostFormula bool) ([]format.Edit, error) {
	p, err := open(ctx, file)
	if err != nil {
		return nil, err
	}
	d := dropper{parts: p}
	if lostFormula {
		if err := d.dropCalcChain(); err != nil {
			return nil, err
		}
	}
	err = d.revise(workbook, computeOnLoad())
	return d.edits, err
}

func (d *dropper) dropCalcChain() error {
	if !d.has(calcChain) {
		return nil
	}
	d.edits = append(d.edits, format.Edit{Name: entryName(d.files[calcChain].Name), Delete: true})
	if err := d.revise(contentTypes, withoutCalcChain); err != nil {
		return err
	}
	return d.revise(workbookLinks, withoutCalcChain)
}
