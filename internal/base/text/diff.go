package text

import (
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Edit says that the old lines in Old became the new lines in New.
type Edit struct{ Old, New Span }

// anchorDepth bounds the recursion of Diff, and with it the time.
const anchorDepth = 4

// Diff returns the edits that turn the lines of old into those of updated.
//
// The library's search is exact only for a few dozen differences, so the texts
// are first cut at lines that occur once in each. That keeps many scattered
// edits precise, and two unrelated texts quick.
func Diff(old, updated []string) []Edit {
	d := differ{old: old, updated: updated}
	d.between(Edit{Span{0, len(old)}, Span{0, len(updated)}}, anchorDepth)
	return d.edits
}

type differ struct {
	old, updated []string
	edits        []Edit
}

func (d *differ) between(area Edit, depth int) {
	area = d.trim(area)
	old, updated := d.old[area.Old.Start:area.Old.End], d.updated[area.New.Start:area.New.End]
	if len(old) == 0 || len(updated) == 0 {
		if len(old)+len(updated) > 0 {
			d.add(area)
		}
		return
	}
	var anchors []anchor
	if depth > 0 {
		anchors = longestRisingRun(uniqueInBoth(old, updated))
	}
	if len(anchors) == 0 {
		for _, e := range lcs.DiffLines(old, updated) {
			d.add(Edit{Span{area.Old.Start + e.Start, area.Old.Start + e.End}, Span{area.New.Start + e.ReplStart, area.New.Start + e.ReplEnd}})
		}
		return
	}
	rest := area
	for _, a := range anchors {
		oldAt, newAt := area.Old.Start+a.old, area.New.Start+a.updated
		d.between(Edit{Span{rest.Old.Start, oldAt}, Span{rest.New.Start, newAt}}, depth-1)
		rest.Old.Start, rest.New.Start = oldAt+1, newAt+1
	}
	d.between(rest, depth-1)
}

func (d *differ) add(edit Edit) { d.edits = appendEdit(d.edits, edit) }

// appendEdit joins edits that touch, so that a replacement is never a deletion and an insertion.
func appendEdit(edits []Edit, edit Edit) []Edit {
	if n := len(edits) - 1; n >= 0 && edits[n].Old.End == edit.Old.Start {
		edits[n].Old.End, edits[n].New.End = edit.Old.End, edit.New.End
		return edits
	}
	return append(edits, edit)
}

func (d *differ) trim(area Edit) Edit {
	open := func() bool { return area.Old.Start < area.Old.End && area.New.Start < area.New.End }
	for open() && d.old[area.Old.Start] == d.updated[area.New.Start] {
		area.Old.Start++
		area.New.Start++
	}
	for open() && d.old[area.Old.End-1] == d.updated[area.New.End-1] {
		area.Old.End--
		area.New.End--
	}
	return area
}

type anchor struct{ old, updated int }

// uniqueInBoth returns the lines that occur once on each side, in old's order.
func uniqueInBoth(old, updated []string) []anchor {
	type sighting struct{ inOld, inUpdated, at int }
	seen := make(map[string]sighting, len(old))
	for _, line := range old {
		seen[line] = sighting{inOld: seen[line].inOld + 1}
	}
	for i, line := range updated {
		if s, ok := seen[line]; ok {
			seen[line] = sighting{s.inOld, s.inUpdated + 1, i}
		}
	}
	var anchors []anchor
	for i, line := range old {
		if s := seen[line]; s.inOld == 1 && s.inUpdated == 1 {
			anchors = append(anchors, anchor{i, s.at})
		}
	}
	return anchors
}

// longestRisingRun keeps the most anchors that are in order on both sides.
func longestRisingRun(anchors []anchor) []anchor {
	var tails []int // tails[n] ends the best run of n+1 anchors
	previous := make([]int, len(anchors))
	for i, a := range anchors {
		n := sort.Search(len(tails), func(n int) bool { return anchors[tails[n]].updated > a.updated })
		if n > 0 {
			previous[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, i)
		}
		tails[n] = i
	}
	run := make([]anchor, len(tails))
	if len(tails) > 0 {
		for n, i := len(tails)-1, tails[len(tails)-1]; n >= 0; n, i = n-1, previous[i] {
			run[n] = anchors[i]
		}
	}
	return run
}
