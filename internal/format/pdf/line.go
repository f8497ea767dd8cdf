package pdf

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf16"
)

// spaceWidth is the narrowest space, as a share of the height of a line.
const spaceWidth = 0.15

type character struct {
	box
	code rune
	// turns is the angle of the first character of its line.
	turns int
	// spaced says that a space comes before it.
	spaced bool
}

// line is the characters between two of pdfium's line breaks.
type line []character

// isIdeograph reports whether r belongs to a script that has no spaces and may be written downwards.
func isIdeograph(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// piecesOf takes a page's lines. Vertical text counts as turned, though its ideographs stand upright.
func piecesOf(lines []line) (pieces []piece) {
	down, across := slices.Concat(lines...).steps()
	vertical := down > across
	if vertical {
		lines = strung(lines)
	}
	for _, l := range lines {
		turns, stacked := l[0].turns, vertical && l.isStacked()
		if stacked {
			turns = 1
		}
		for i := range l {
			l[i].box = l[i].turned(turns)
		}
		pieces = append(pieces, joined(l.words(turns, !stacked))...)
	}
	return pieces
}

// steps counts the upright ideographs that the next character stands below, and the others.
func (l line) steps() (down, across int) {
	for i := 1; i < len(l); i++ {
		switch a := l[i-1]; {
		case !isIdeograph(a.code):
		case a.turns < 2 && a.isAbove(l[i].box):
			down++
		default:
			across++
		}
	}
	return down, across
}

func (b box) isAbove(o box) bool {
	return o.top > b.top && o.top-b.bottom < b.height() && b.gap(o) < -min(b.width(), o.width())/2
}

func (l line) isStacked() bool {
	down, across := l.steps()
	return down > across || len(l) == 1 && isIdeograph(l[0].code)
}

// strung mends vertical lines, which pdfium may break after every character.
func strung(lines []line) []line {
	whole := lines[:1]
	for _, l := range lines[1:] {
		if last := &whole[len(whole)-1]; (*last)[len(*last)-1].isAbove(l[0].box) {
			*last = append(*last, l...)
		} else {
			whole = append(whole, l)
		}
	}
	return whole
}

// words cuts the line at its spaces and, if asked, at its gaps.
func (l line) words(turns int, atGaps bool) (words []piece) {
	for len(l) > 0 {
		end := 1
		for end < len(l) && !l[end].spaced {
			end++
		}
		start := 0
		for _, cut := range l[:end].cuts(atGaps) {
			words, start = append(words, l[start:cut].piece(turns)), cut
		}
		l = l[end:]
	}
	return words
}

// cuts returns where words end. It finds the spaces that pdfium misses, which Ghostscript
// makes by moving two letters apart. A word with all its letters apart is one word.
func (l line) cuts(atGaps bool) (ends []int) {
	for i := 1; atGaps && i < len(l); i++ {
		if a, b := l[i-1], l[i]; a.gap(b.box) > spaceWidth*max(a.height(), b.height()) {
			ends = append(ends, i)
		}
	}
	if len(ends)*2 > len(l) {
		ends = nil
	}
	return append(ends, len(l))
}

func (l line) piece(turns int) piece {
	at, units := l[0].box, make([]uint16, 0, len(l))
	for _, c := range l {
		at = at.with(c.box)
		if utf16.IsSurrogate(c.code) {
			units = append(units, uint16(c.code))
		} else {
			units = utf16.AppendRune(units, c.code)
		}
	}
	return piece{at, string(utf16.Decode(units)), turns}
}

// joined makes pieces of the words of a line. Only a wide gap parts them, unless the line is justified.
func joined(words []piece) []piece {
	justified := isJustified(words)
	pieces := []piece{words[0]}
	for _, word := range words[1:] {
		if last := &pieces[len(pieces)-1]; justified || last.sameRow(word.box) && !last.apart(word.box) {
			last.box, last.text = last.with(word.box), last.text+" "+word.text
		} else {
			pieces = append(pieces, word)
		}
	}
	return pieces
}

// isJustified reports whether words are spread evenly, as in a narrow column, and most are in lower case, unlike cells.
func isJustified(words []piece) bool {
	const leastWords, tolerance, widestGap = 3, 0.15, 4
	if len(words) < leastWords {
		return false
	}
	first := words[0].gap(words[1].box)
	height := words[0].height()
	lower := 0
	for i, word := range words[1:] {
		if !words[i].sameRow(word.box) || math.Abs(words[i].gap(word.box)-first) > tolerance*height {
			return false
		}
		if unicode.IsLower([]rune(word.text)[0]) {
			lower++
		}
	}
	return first < widestGap*height && lower*2 >= len(words)-1
}
