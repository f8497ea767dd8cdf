package change

import (
	"bytes"

	"tend/internal/base/text"
)

// Edits are the runs of lines in which two texts differ. Each can be taken back alone.
type Edits struct {
	old, updated text.Doc
	edits        []text.Edit
}

// EditRange is the edits from Start up to End.
type EditRange struct{ Start, End int }

// NewEdits returns nil unless both contents are text in one form.
func NewEdits(before, after []byte) *Edits {
	old, oldErr := text.Decode(before, "")
	updated, newErr := text.Decode(after, "")
	if oldErr != nil || newErr != nil || old.Form.Mark != updated.Form.Mark || old.Form.CR != updated.Form.CR {
		return nil
	}
	return &Edits{old: old, updated: updated, edits: text.DiffBytes(old.Body, updated.Body)}
}

// Hunks groups the edits whose context touches.
func (e *Edits) Hunks() []EditRange {
	var hunks []EditRange
	for i, edit := range e.edits {
		if i == 0 || !sharesContext(e.old.Body, e.edits[i-1], edit) {
			hunks = append(hunks, EditRange{Start: i})
		}
		hunks[len(hunks)-1].End = i + 1
	}
	return hunks
}

// Diff shows one hunk, or a part of one. It names no file.
func (e *Edits) Diff(r EditRange) FileDiff {
	var diff FileDiff
	diff.addHunks(e.old.Body, e.updated.Body, e.edits[r.Start:r.End], uniformEndings(e.old.Body, e.updated.Body))
	first := e.edits[r.Start]
	lineFeed := []byte(text.LF)
	diff.Hunks[0].NewStart += bytes.Count(e.updated.Body[:first.New.Start], lineFeed) - bytes.Count(e.old.Body[:first.Old.Start], lineFeed)
	return diff
}

// Without returns the later content with some edits taken back. The ranges are in order.
func (e *Edits) Without(ranges []EditRange) ([]byte, error) {
	body := make([]byte, 0, len(e.updated.Body))
	copied := 0
	for _, r := range ranges {
		for _, edit := range e.edits[r.Start:r.End] {
			body = append(body, e.updated.Body[copied:edit.New.Start]...)
			body = append(body, e.old.Body[edit.Old.Start:edit.Old.End]...)
			copied = edit.New.End
		}
	}
	return e.updated.Form.Encode(append(body, e.updated.Body[copied:]...))
}
