package journal

import (
	"slices"
	"time"

	"tend/internal/base/fault"
	"tend/internal/files/change"
)

// NetChange shows what a conversation's turns that are not undone add up to,
// then each change to a row. owns picks its entries, and showable is as for [Journal.Describe].
func (j *Journal) NetChange(owns func(session string, at time.Time) bool, showable func(abs string) bool) (change.Preview, error) {
	turns, err := Timeline([]*Journal{j})
	if err != nil {
		return change.Preview{}, err
	}
	var net []change.Item
	var rows []change.Transaction
	for _, turn := range slices.Backward(turns) {
		if turn.Undone() {
			continue
		}
		entries, err := turn.standing()
		if fault.Is(err, fault.Failed) {
			continue // a damaged record does not say whose it is; history reports it
		} else if err != nil {
			return change.Preview{}, err
		}
		for _, entry := range entries {
			if owns(entry.Session, entry.Time) {
				net, rows = change.Compose(net, entry.Items()), append(rows, entry.Rows...)
			}
		}
	}
	preview := j.Describe(net, showable)
	preview.Diffs = append(preview.Diffs, j.rowDiffs(rows, showable)...)
	return preview, nil
}
