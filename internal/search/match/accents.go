package match

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxSpelled is the size of the largest class whose characters are spelled out.
const maxSpelled = 256

// anyAccents makes each character of a tree match in its composed and its decomposed form.
func anyAccents(re *syntax.Regexp) *syntax.Regexp {
	switch re.Op {
	case syntax.OpLiteral:
		return spellLiteral(re)
	case syntax.OpCharClass: // the parser makes one of é|è too
		return spellClass(re)
	default:
		for i, sub := range re.Sub {
			re.Sub[i] = anyAccents(sub)
		}
		return re
	}
}

// spellLiteral keeps the runs between accented characters whole, as needles are taken from them.
func spellLiteral(re *syntax.Regexp) *syntax.Regexp {
	source := string(re.Rune)
	var parts []*syntax.Regexp
	done := 0
	for at := 0; at < len(source); {
		end := at + norm.NFC.NextBoundaryInString(source[at:], true)
		if others := otherForms(source[at:end], re.Flags); len(others) > 0 {
			if done < at {
				parts = append(parts, literalOf(source[done:at], re.Flags))
			}
			parts = append(parts, &syntax.Regexp{Op: syntax.OpAlternate, Sub: append(others, literalOf(source[at:end], re.Flags))})
			done = end
		}
		at = end
	}
	if parts == nil {
		return re
	}
	if done < len(source) {
		parts = append(parts, literalOf(source[done:], re.Flags))
	}
	return &syntax.Regexp{Op: syntax.OpConcat, Sub: parts}
}

func spellClass(re *syntax.Regexp) *syntax.Regexp {
	var members []rune
	for bounds := range slices.Chunk(re.Rune, 2) {
		for r := max(bounds[0], utf8.RuneSelf); r <= bounds[1]; r++ {
			if len(members) == maxSpelled {
				return re
			}
			members = append(members, r)
		}
	}
	var others []*syntax.Regexp
	for _, r := range members {
		if decomposed := norm.NFD.String(string(r)); utf8.RuneCountInString(decomposed) > 1 {
			others = append(others, literalOf(decomposed, re.Flags))
		}
	}
	if others == nil {
		return re
	}
	return &syntax.Regexp{Op: syntax.OpAlternate, Sub: append(others, re)}
}

func otherForms(character string, flags syntax.Flags) []*syntax.Regexp {
	var forms []*syntax.Regexp
	for _, form := range slices.Compact([]string{norm.NFC.String(character), norm.NFD.String(character)}) {
		if form != character {
			forms = append(forms, literalOf(form, flags))
		}
	}
	return forms
}

func literalOf(s string, flags syntax.Flags) *syntax.Regexp {
	return &syntax.Regexp{Op: syntax.OpLiteral, Rune: []rune(s), Flags: flags}
}
