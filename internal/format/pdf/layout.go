package pdf

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// layOut writes pieces as lines, in reading order. Text at another angle than
// most of the page, such as a stamp in the margin, comes last.
func layOut(pieces []piece) string {
	groups := make([][]piece, 4)
	for _, p := range pieces {
		groups[p.turns] = append(groups[p.turns], p)
	}
	slices.SortStableFunc(groups, func(a, b []piece) int { return len(b) - len(a) })
	var out strings.Builder
	for _, group := range groups {
		rows := rowsOf(inOrder(group, maxSplits))
		for len(rows) > 0 {
			t := tableAt(rows)
			if t.hasEmptyCells() {
				out.WriteString("\n\n" + t.String())
				if len(t.rows) < len(rows) {
					rows[len(t.rows)].spaced = true
				}
			} else {
				for _, r := range t.rows {
					r.write(&out)
				}
			}
			rows = rows[len(t.rows):]
		}
	}
	return leader().ReplaceAllString(rejoin(out.String()), " … ")
}

// row is the pieces that follow one another on a line.
type row struct {
	box
	pieces []piece
	// spaced says that it starts a paragraph.
	spaced bool
}

func rowsOf(pieces []piece) []row {
	var rows []row
	var current, last box
	for i, p := range pieces {
		spaced := i == 0 || p.top-current.bottom > 0.7*min(p.height(), last.height()) || p.bottom < current.top
		if spaced || !last.sameRow(p.box) {
			rows = append(rows, row{box: p.box, spaced: spaced})
		}
		r := &rows[len(rows)-1]
		r.box = r.with(p.box)
		if n := len(r.pieces) - 1; n >= 0 && !last.apart(p.box) {
			r.pieces[n].box = r.pieces[n].with(p.box)
			r.pieces[n].text += " " + p.text
		} else {
			r.pieces = append(r.pieces, p)
		}
		current, last = r.box, p.box
	}
	return rows
}

func (r row) write(out *strings.Builder) {
	if r.spaced {
		out.WriteString("\n")
	}
	separator := "\n"
	for _, p := range r.pieces {
		out.WriteString(separator + p.text)
		separator = "  "
	}
}

// leader matches the dots that lead to a page number, which would be most of an index's text.
var leader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` *(?:\. {0,2}){8,}`) })

// rejoin mends words that were broken at the end of a line, so that they can be
// found. The hyphen stays if the page also has the word with it.
func rejoin(page string) string {
	lines := strings.Split(page, "\n")
	kept := lines[:1]
	for _, line := range lines[1:] {
		last := &kept[len(kept)-1]
		start, broken := strings.CutSuffix((*last)[strings.LastIndexByte(*last, ' ')+1:], "-")
		letters := strings.TrimSuffix(line, strings.TrimLeftFunc(line, unicode.IsLower))
		if broken && letters != "" && strings.TrimRightFunc(start, unicode.IsLetter) != start {
			if !strings.Contains(page, start+"-"+letters) {
				*last = strings.TrimSuffix(*last, "-")
			}
			end, rest, _ := strings.Cut(line, " ")
			*last, line = *last+end, strings.TrimLeft(rest, " ")
			if line == "" {
				continue
			}
		}
		kept = append(kept, line)
	}
	return strings.Join(kept, "\n")
}

// downwards puts stretches that were drawn out of turn, such as a footer before
// the body, in their place. Stretches that lie side by side keep their order.
func downwards(pieces []piece) []piece {
	type stretch struct {
		box
		from, to, band int
	}
	var stretches []stretch
	for i, p := range pieces {
		if i == 0 || p.top < pieces[i-1].top && !p.sameRow(pieces[i-1].box) {
			stretches = append(stretches, stretch{box: p.box, from: i})
		}
		last := &stretches[len(stretches)-1]
		last.box, last.to = last.with(p.box), i+1
	}
	slices.SortFunc(stretches, func(a, b stretch) int { return cmp.Compare(a.top, b.top) })
	for i, band := 1, 0; i < len(stretches); i++ {
		if stretches[i].top >= stretches[band].bottom {
			band = i
		}
		stretches[band].bottom, stretches[i].band = max(stretches[band].bottom, stretches[i].bottom), band
	}
	slices.SortFunc(stretches, func(a, b stretch) int { return cmp.Or(a.band-b.band, a.from-b.from) })
	ordered := make([]piece, 0, len(pieces))
	for _, s := range stretches {
		ordered = append(ordered, pieces[s.from:s.to]...)
	}
	return ordered
}
