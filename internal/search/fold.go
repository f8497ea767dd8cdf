package search

import (
	"bytes"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// FoldPattern spells typographic characters as a keyboard does.
func FoldPattern(pattern string) string { return string(foldCharacters([]byte(pattern))) }

// foldText is FoldPattern for a document, where a gap of any width is one space. Lines stay lines.
func foldText(text []byte) []byte {
	text = bytes.ReplaceAll(foldCharacters(text), []byte("<br>"), []byte(" ")) // a break inside a table's cell
	folded := text[:0]
	for _, b := range text {
		if b == '\t' {
			b = ' '
		}
		if b != ' ' || len(folded) == 0 || folded[len(folded)-1] != ' ' {
			folded = append(folded, b)
		}
	}
	return folded
}

func foldCharacters(text []byte) []byte {
	folded := make([]byte, 0, len(text))
	for _, r := range string(text) {
		switch {
		case r < utf8.RuneSelf:
			folded = append(folded, byte(r))
		case strings.ContainsRune("‘’‚‛ʼ", r):
			folded = append(folded, '\'')
		case strings.ContainsRune("“”„‟", r):
			folded = append(folded, '"')
		case unicode.Is(unicode.Zs, r):
			folded = append(folded, ' ')
		case r == '\u2010' || r == '\u2011': // hyphen, no-break hyphen
			folded = append(folded, '-')
		case strings.ContainsRune("\u00ad\u200b\u2060\ufeff", r): // they only say where a line may break
		case 'ﬀ' <= r && r <= 'ﬆ':
			folded = norm.NFKC.AppendString(folded, string(r))
		default:
			folded = utf8.AppendRune(folded, r)
		}
	}
	return norm.NFC.Bytes(folded)
}

// FoldLine folds a line of a document as a search does. offsets has the place
// in the line of each folded byte, and then the line's length.
func FoldLine(line []byte) (folded []byte, offsets []int) {
	folded = make([]byte, 0, len(line))
	offsets = make([]int, 0, len(line)+1)
	for at := 0; at < len(line); {
		size := max(1, norm.NFC.NextBoundary(line[at:], true))
		piece := line[at : at+size]
		if bytes.HasPrefix(line[at:], []byte("<br>")) {
			size = len("<br>")
		}
		if size > 1 || piece[0] == '\t' {
			piece = foldText(line[at : at+size])
		}
		if string(piece) != " " || !bytes.HasSuffix(folded, piece) {
			folded = append(folded, piece...)
			for range piece {
				offsets = append(offsets, at)
			}
		}
		at += size
	}
	return folded, append(offsets, len(line))
}

// unfold returns the offset in line of an offset in its folded form.
func unfold(line []byte, at int) int {
	return sort.Search(len(line), func(n int) bool { return len(foldText(line[:n])) >= at })
}
