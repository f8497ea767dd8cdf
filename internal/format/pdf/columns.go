package pdf

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxSplits bounds how often a page is divided, and maxPieces the pages that are.
	maxSplits = 6
	maxPieces = 5000
	// leastLines is the fewest lines that make a column.
	leastLines = 2
)

// inOrder returns pieces in reading order. Most programs draw text in that
// order, so it is changed only where columns of prose stand side by side: then
// come what is above them, the first, the second, and what is below. A table
// has gutters too, and is told apart by its short or uneven cells.
func inOrder(pieces []piece, splits int) []piece {
	if splits == 0 || len(pieces) > maxPieces {
		return downwards(pieces)
	}
	var best [4][]piece
	for _, x := range sharedEdges(pieces) {
		for _, band := range gutters(pieces, x) {
			if parts, ok := split(pieces, x, band); ok && len(parts[1])+len(parts[2]) > len(best[1])+len(best[2]) {
				best = parts
			}
		}
	}
	if best[1] == nil {
		return downwards(pieces)
	}
	if rightToLeft(best[1]) {
		best[1], best[2] = best[2], best[1]
	}
	var ordered []piece
	for _, part := range best {
		ordered = append(ordered, inOrder(part, splits-1)...)
	}
	return ordered
}

// sharedEdges returns places just before those where the most lines of prose start.
func sharedEdges(pieces []piece) []float64 {
	const most, margin = 8, 3
	starts := map[float64]int{}
	for _, p := range pieces {
		if p.isProse() {
			starts[math.Round(p.left)-margin]++
		}
	}
	edges := slices.SortedFunc(maps.Keys(starts), func(a, b float64) int { return cmp.Or(starts[b]-starts[a], cmp.Compare(a, b)) })
	return edges[:min(len(edges), most)]
}

// gutters returns the heights between which no text crosses x.
func gutters(pieces []piece, x float64) []box {
	var crossing, bands []box
	for _, p := range pieces {
		if p.left < x && x < p.right {
			crossing = append(crossing, p.box)
		}
	}
	slices.SortFunc(crossing, func(a, b box) int { return cmp.Compare(a.top, b.top) })
	top := math.Inf(-1)
	for _, b := range crossing {
		if b.top-top > leastLines*b.height()/2 {
			bands = append(bands, box{top: top, bottom: b.top})
		}
		top = max(top, b.bottom)
	}
	return append(bands, box{top: top, bottom: math.Inf(1)})
}

// split divides pieces into above, left, right and below, and reports whether left and right are columns.
func split(pieces []piece, x float64, band box) (parts [4][]piece, ok bool) {
	const above, left, right, below = 0, 1, 2, 3
	changes, side := 0, left
	for _, p := range pieces {
		at := right
		switch middle := (p.top + p.bottom) / 2; {
		case middle <= band.top:
			at = above
		case middle >= band.bottom:
			at = below
		case p.right <= x:
			at = left
		}
		parts[at] = append(parts[at], p)
		if at != side && (at == left || at == right) {
			changes, side = changes+1, at
		}
	}
	a, aWidth := column(parts[left])
	b, bWidth := column(parts[right])
	// A table of long cells is drawn cell by cell: neither a whole column nor one line at a time.
	byCell := changes > 3 && changes < min(len(parts[left]), len(parts[right]))*3/2
	return parts, min(aWidth, bWidth) > 0.6*max(aWidth, bWidth) && a.sameRow(b) && !byCell
}

// column returns where pieces lie and how wide their lines are, or 0 if they are not prose that fills its lines.
func column(pieces []piece) (box, float64) {
	if len(pieces) < leastLines {
		return box{}, 0
	}
	all := pieces[0].box
	widest := 0.0
	full := 0
	for _, p := range pieces {
		all, widest = all.with(p.box), max(widest, p.width())
	}
	for _, p := range pieces {
		if p.isProse() && p.width() > 0.7*widest {
			full++
		}
	}
	if full < leastLines || full*10 < len(pieces)*6 {
		return all, 0
	}
	return all, widest
}

func (p piece) isProse() bool {
	const leastLetters, leastSpaces, leastIdeographs = 10, 2, 8
	letters, ideographs := 0, 0
	for _, r := range p.text {
		if unicode.IsLetter(r) {
			letters++
		}
		if isIdeograph(r) || unicode.Is(unicode.Thai, r) {
			ideographs++
		}
	}
	return letters >= leastLetters && strings.Count(p.text, " ") >= leastSpaces || ideographs >= leastIdeographs
}

func rightToLeft(pieces []piece) bool {
	n := 0
	for _, p := range pieces {
		if strings.ContainsFunc(p.text, func(r rune) bool { return unicode.In(r, unicode.Arabic, unicode.Hebrew) }) {
			n++
		}
	}
	return n*2 > len(pieces)
}
