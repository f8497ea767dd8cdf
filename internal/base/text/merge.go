package text

import (
	"bytes"
	"cmp"
	"slices"
)

// Merge combines two independent changes of base, line by line. It reports
// false if they overlap, or if the order of their lines would be a guess.
func Merge(base, ours, theirs []byte) ([]byte, bool) {
	edits := append(replacements(base, ours), replacements(base, theirs)...)
	slices.SortStableFunc(edits, func(a, b replacement) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	edits = slices.CompactFunc(edits, func(a, b replacement) bool { return a.Span == b.Span && bytes.Equal(a.lines, b.lines) })
	size := len(base)
	for i, edit := range edits {
		if i > 0 && collide(edits[i-1], edit) {
			return nil, false
		}
		size += len(edit.lines) - edit.size()
	}
	out, done := make([]byte, 0, size), 0
	for _, edit := range edits {
		out = append(append(out, base[done:edit.Start]...), edit.lines...)
		done = edit.End
	}
	return append(out, base[done:]...), true
}

// replacement puts lines in place of a span of the base.
type replacement struct {
	Span
	lines []byte
}

func replacements(base, changed []byte) []replacement {
	var all []replacement
	for _, edit := range DiffBytes(base, changed) {
		all = append(all, replacement{edit.Old, changed[edit.New.Start:edit.New.End]})
	}
	return all
}

func collide(first, second replacement) bool {
	if second.Start != first.End {
		return second.Start < first.End
	}
	bothInsert := first.Start == second.End
	return bothInsert || !startsLine(first.lines, len(first.lines))
}
