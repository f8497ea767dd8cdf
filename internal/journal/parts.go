package journal

import "tend/internal/files/change"

// maxRecordedPart is the size of the largest entry of an archive whose diff history shows.
const maxRecordedPart = 256 << 10

// maxRecordedParts bounds all the parts of one change, which may be a few lines each of a thousand documents.
const maxRecordedParts = 4 << 20

// part is a changed entry of an archive. Undo needs none of it.
type part struct {
	// Item is the index of the archive's own item.
	Item     int    `json:"item"`
	Selector string `json:"selector"`
	Before   []byte `json:"before"`
	After    []byte `json:"after"`
	Encoding string `json:"encoding,omitempty"`
}

// recordParts keeps the parts whose file's diff would show nothing, if all are small.
func (e *Entry) recordParts(parts []change.Part) {
	if len(parts) == 0 {
		return
	}
	items := map[string]int{}
	for i, s := range e.Steps {
		items[s.To] = i
	}
	size := 0
	for _, p := range parts {
		item, found := items[p.File]
		size += len(p.Before) + len(p.After)
		if size > maxRecordedParts || len(p.Before)+len(p.After) > 2*maxRecordedPart {
			e.Parts = nil
			return
		}
		if p.Packed && found {
			e.Parts = append(e.Parts, part{item, p.Selector, p.Before, p.After, p.Encoding})
		}
	}
}

// DescribeEntry returns the diffs of all that an entry did, for the files for which showable is true.
func (j *Journal) DescribeEntry(e *Entry, showable func(abs string) bool) change.Preview {
	var parts []change.Part
	for _, p := range e.Parts {
		if p.Item >= 0 && p.Item < len(e.Steps) && showable(e.Steps[p.Item].To) {
			parts = append(parts, change.Part{File: e.Steps[p.Item].To, Selector: p.Selector, Before: p.Before, After: p.After, Encoding: p.Encoding, Packed: true})
		}
	}
	preview := j.describe(change.Plan{Items: e.Items(), Parts: parts}, showable)
	preview.Diffs = append(preview.Diffs, j.rowDiffs(e.Rows, showable)...)
	return preview
}
