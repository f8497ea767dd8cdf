package match

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// BeyondASCII reports whether the pattern asks for characters that other encodings spell with other bytes.
func (p *Pattern) BeyondASCII() bool { return p.beyondASCII }

func beyondASCII(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return slices.ContainsFunc(re.Rune, func(r rune) bool { return r >= utf8.RuneSelf })
	case syntax.OpCharClass:
		const longS, kelvin = 'ſ', '\u212a' // a class gets these with s and k when case is ignored
		found := false
		for pair := range slices.Chunk(re.Rune, 2) {
			low, high := pair[0], pair[1]
			if low <= utf8.RuneError && utf8.RuneError <= high {
				return false // it takes any broken byte
			}
			found = found || high >= utf8.RuneSelf && (low != high || low != longS && low != kelvin)
		}
		return found
	default:
		return slices.ContainsFunc(re.Sub, beyondASCII)
	}
}
