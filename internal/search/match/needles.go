package match

import (
	"math"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	maxNeedles = 64
	maxWindow  = 12  // pieces that go into one needle
	maxPieces  = 256 // pieces of one sequence that are considered
)

// needle is a sequence of byte sets: "a[0-9]" is {a}, {0..9}. None holds LF.
type needle struct {
	sets []byteSet
	odds float64 // of finding it at a given place
}

// piece is a part of a pattern. The zero piece is a gap, about which nothing is known.
type piece struct {
	whole []needle // whatever the piece matches fits one of these from end to end
	inner []needle // whatever the piece matches contains one of these
}

// requiredNeedles returns needles of which every match contains one, or nil.
func requiredNeedles(re *syntax.Regexp) []needle {
	return cheapest(pieces(re))
}

// pieces flattens a pattern so that every run of pieces without a gap is
// found, side by side, in every match.
func pieces(re *syntax.Regexp) []piece {
	var list []piece
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
	case syntax.OpLiteral:
		for _, r := range re.Rune[:min(len(re.Rune), maxPieces+1)] {
			list = append(list, piece{whole: encodings(literalSet(r, re.Flags))})
		}
	case syntax.OpCharClass:
		list = []piece{{whole: encodings(re.Rune)}}
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			if len(list) <= maxPieces {
				list = append(list, pieces(sub)...)
			}
		}
	case syntax.OpPlus:
		list = repeated(pieces(re.Sub[0]), 1, -1)
	case syntax.OpRepeat:
		list = repeated(pieces(re.Sub[0]), re.Min, re.Max)
	case syntax.OpAlternate:
		list = []piece{alternatives(re.Sub)}
	default:
		list = []piece{{}}
	}
	if len(list) > maxPieces {
		list = append(list[:maxPieces], piece{})
	}
	return list
}

// repeated relies on this: a repeat both starts and ends with its least number of copies.
func repeated(once []piece, least, most int) []piece {
	copies := slices.Repeat(once, min(least, maxWindow))
	if least == most && least <= maxWindow {
		return copies
	}
	return slices.Concat(copies, []piece{{}}, copies)
}

func alternatives(branches []*syntax.Regexp) piece {
	if len(branches) > maxNeedles {
		return piece{}
	}
	var wholes, inners [][]needle
	for _, branch := range branches {
		list := pieces(branch)
		var whole []needle
		if len(list) <= maxWindow {
			whole = []needle{{odds: 1}}
			for _, p := range list {
				whole = product(whole, p.whole)
			}
		}
		wholes, inners = append(wholes, whole), append(inners, cheapest(list))
	}
	return piece{whole: union(wholes), inner: union(inners)}
}

// union is nil if any branch is, since that branch could match without a needle.
func union(branches [][]needle) []needle {
	var all []needle
	for _, needles := range branches {
		all = append(all, needles...)
		if needles == nil || len(all) > maxNeedles {
			return nil
		}
	}
	return all
}

// product returns each head followed by each tail, or nil if those are too many or too long.
func product(heads, tails []needle) []needle {
	if len(heads)*len(tails) > maxNeedles {
		return nil
	}
	var all []needle
	for _, head := range heads {
		for _, tail := range tails {
			if len(head.sets)+len(tail.sets) > maxWindow*utf8.UTFMax {
				return nil
			}
			all = append(all, needle{slices.Concat(head.sets, tail.sets), head.odds * tail.odds})
		}
	}
	return all
}

// cheapest returns the needles, from any window of list, that promise the fastest search.
func cheapest(list []piece) []needle {
	var best []needle
	bestCost := math.Inf(1)
	consider := func(needles []needle) {
		if cost := needlesCost(needles); cost < bestCost {
			best, bestCost = needles, cost
		}
	}
	for i, first := range list {
		consider(first.inner)
		window := []needle{{odds: 1}}
		for _, p := range list[i:min(i+maxWindow, len(list))] {
			window = product(window, p.whole)
			consider(window)
		}
	}
	return best
}

func needlesCost(needles []needle) float64 {
	if needles == nil {
		return math.Inf(1)
	}
	cost := pairCost
	if len(needles) > 1 {
		cost = trioCost
	}
	for _, n := range needles {
		if len(n.sets) == 0 {
			return math.Inf(1)
		}
		cost += needleCost + n.odds*lineCost
	}
	return cost
}

// encodings covers the UTF-8 forms of a set of characters, given as pairs of
// bounds, with one needle for each length.
func encodings(set []rune) []needle {
	// Within a band, encodings have one length and sort as their characters do.
	bands := [][2]rune{{0, '\n' - 1}, {'\n' + 1, 0x7f}, {0x80, 0x7ff}, {0x800, 0xd7ff}, {0xe000, 0xffff}, {0x10000, unicode.MaxRune}}
	var byLength [utf8.UTFMax + 1][utf8.UTFMax]byteSet
	for bounds := range slices.Chunk(set, 2) {
		for _, band := range bands {
			if lo, hi := max(bounds[0], band[0]), min(bounds[1], band[1]); lo <= hi {
				addEncodings(byLength[utf8.RuneLen(lo)][:], string(lo), string(hi))
			}
		}
		if bounds[0] <= utf8.RuneError && utf8.RuneError <= bounds[1] {
			byLength[1][0].addRange(0x80, 0xff) // stray bytes
		}
	}
	var needles []needle
	for length, sets := range byLength {
		if sets[0] == (byteSet{}) {
			continue
		}
		n := needle{sets: sets[:length], odds: 1}
		for _, s := range n.sets {
			n.odds *= s.odds()
		}
		needles = append(needles, n)
	}
	return needles
}

func addEncodings(sets []byteSet, lo, hi string) {
	for i := range len(lo) {
		if lo[:i] == hi[:i] {
			sets[i].addRange(lo[i], hi[i])
		} else {
			sets[i].addRange(0x80, 0xbf)
		}
	}
}
