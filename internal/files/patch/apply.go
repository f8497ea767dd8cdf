package patch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// Miss is the error for a hunk whose old lines are not in the file.
type Miss struct {
	// Old and New are the hunk's two sides.
	Old, New string
}

func (*Miss) Error() string { return "its old lines are not in the file" }

// Apply returns the document's body after the hunks. Their endings do not
// count: a line that stays keeps its own, and a new one takes its neighbour's.
func Apply(ctx context.Context, doc text.Doc, hunks []Hunk) ([]byte, error) {
	file := Split(doc.Body)
	finder := finder{lines: file.Lines}
	unended := file.unended
	var changes []Change
	for i, hunk := range hunks {
		if doc.Form.Mark != "" {
			hunk = hunk.withoutMark()
		}
		at, err := finder.place(hunk)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("hunk %d of %d: %w", i+1, len(hunks), err)
		}
		own := hunk.changes(at)
		finder.floor = at
		if len(own) > 0 {
			finder.floor = own[len(own)-1].End
		}
		if hunk.oldUnended != hunk.newUnended {
			unended = hunk.newUnended
		}
		changes = append(changes, own...)
	}
	if i := Arrange(changes); i >= 0 {
		return nil, fault.New(fault.Conflict, "two hunks change line %d. Join them into one.", changes[i].Start+1)
	}
	return file.replace(changes, unended), nil
}

// withoutMark drops the byte-order mark that git shows as part of a first line.
func (h Hunk) withoutMark() Hunk {
	h.Lines = slices.Clone(h.Lines)
	for _, other := range []byte{'+', '-'} {
		if i := slices.IndexFunc(h.Lines, func(line Line) bool { return line.Op != other }); i >= 0 && h.Start <= 0 {
			h.Lines[i].Text = strings.TrimPrefix(h.Lines[i].Text, "\uFEFF")
		}
	}
	return h
}

// changes returns the hunk's runs of changed lines, when it starts at a line.
// Context is never rewritten, so it keeps bytes that a patch cannot spell.
func (h Hunk) changes(at int) []Change {
	var changes []Change
	for i := 0; i < len(h.Lines); i, at = i+1, at+1 {
		start := at
		var added strings.Builder
		for ; i < len(h.Lines) && h.Lines[i].Op != ' '; i++ {
			if h.Lines[i].Op == '-' {
				at++
			} else {
				added.WriteString(h.Lines[i].Text)
			}
		}
		if at > start || added.Len() > 0 {
			changes = append(changes, Change{start, at, added.String()})
		}
	}
	return changes
}

// finder places one hunk after another.
type finder struct {
	lines []string
	// floor is where the last hunk's changes ended, and drift how far it was from its number.
	floor, drift int
}

func (f *finder) place(h Hunk) (int, error) {
	old := h.side('+')
	places, err := f.candidates(h, old)
	switch {
	case err != nil:
		return 0, err
	case len(places) > 1:
		return 0, fault.New(fault.Ambiguous, "it fits more than one place (lines %s), so nothing was changed. Add context lines, or give its right line number.", numbers(places))
	case len(places) == 0:
		return 0, &Miss{Old: strings.Join(old, text.LF) + text.LF, New: strings.Join(h.side('-'), text.LF) + text.LF}
	}
	if h.Start != unnumbered {
		f.drift = places[0] - h.Start
	}
	return places[0], nil
}

// candidates returns the places that fit the hunk best. Its line number counts
// only if it is right, as it stands or shifted like the hunk before: "nearest"
// would be a guess.
func (f *finder) candidates(h Hunk, old []string) ([]int, error) {
	misfit := func(at int) bool {
		return at < 0 || at+len(old) > len(f.lines) || !slices.Equal(f.lines[at:at+len(old)], old)
	}
	if end := len(f.lines) - len(old); h.AtEnd && !misfit(end) {
		return []int{end}, nil
	}
	if len(old) == 0 {
		return f.insertionPoints(h)
	}
	if stated := slices.DeleteFunc(slices.Compact([]int{h.Start, h.Start + f.drift}), misfit); h.Start != unnumbered && len(stated) > 0 && !h.AtEnd {
		return stated, nil
	}
	var places []int
	for at := range f.lines {
		if !misfit(at) {
			places = append(places, at)
		}
	}
	if h.AtEnd && len(places) > 0 {
		return nil, fault.New(fault.NoMatch, "it is marked as the end of the file, but its lines are at %s, and the file has %d. Take the mark out.", numbers(places), len(f.lines))
	}
	if len(places) > 0 && h.Scopes != nil {
		var err error
		places, err = f.inScope(places, len(old), h.Scopes)
		if err != nil {
			return nil, err
		}
	}
	// Hunks come in order, which rules out places above the last one.
	context := slices.IndexFunc(h.Lines, func(line Line) bool { return line.Op != ' ' })
	return prefer(places, func(at int) bool { return at+max(context, 0) >= f.floor }), nil
}

// insertionPoints places a hunk that has only new lines.
func (f *finder) insertionPoints(h Hunk) ([]int, error) {
	switch {
	case len(f.lines) == 0:
		return []int{0}, nil
	case h.Start > len(f.lines):
		return nil, fault.New(fault.NoMatch, "it adds lines after line %d, and the file has only %d. Add context lines.", h.Start, len(f.lines))
	case h.Start != unnumbered && f.drift == 0:
		return []int{h.Start}, nil
	case h.Scopes == nil:
		return nil, fault.New(fault.Ambiguous, "it has no context and no line number to trust, so it could go anywhere. Add context lines.")
	}
	blocks, err := f.blocks(h.Scopes)
	places := make([]int, len(blocks))
	for i, block := range blocks {
		places[i] = block.Start + 1
	}
	return places, err
}

// prefer returns the places that pass the test, or all of them if none does.
func prefer(places []int, test func(at int) bool) []int {
	if passing := slices.DeleteFunc(slices.Clone(places), func(at int) bool { return !test(at) }); len(passing) > 0 {
		return passing
	}
	return places
}

func numbers(places []int) string {
	const listed = 5
	var list []string
	for _, at := range places[:min(len(places), listed)] {
		list = append(list, strconv.Itoa(at+1))
	}
	if len(places) > listed {
		list = append(list, "and more")
	}
	return strings.Join(list, ", ")
}
