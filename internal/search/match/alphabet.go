package match

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	// classDecode stands for bytes that mean nothing alone: those of non-ASCII
	// characters, and CR, which may start a line ending.
	classDecode = iota
	classEndOfLine
)

// alphabet groups the characters that a pattern cannot tell apart into
// classes, which keeps the rows of the DFA short.
type alphabet struct {
	ofByte  [256]uint8
	starts  []rune  // sorted first characters of runs that lie in one class
	ofRun   []int32 // the class of each run
	example []rune  // a member of each class
	words   bool    // the pattern has \b or \B
}

func newAlphabet(prog *syntax.Prog) *alphabet {
	a := &alphabet{example: []rune{classDecode: -1, classEndOfLine: -1}}
	sets := a.characterSets(prog)
	a.starts = runStarts(sets)
	// Runs that lie in the same sets share a class.
	membership := make([][]byte, len(a.starts))
	for n, set := range sets {
		for bounds := range slices.Chunk(set, 2) {
			for i := a.runOf(bounds[0]); i < len(a.starts) && a.starts[i] <= bounds[1]; i++ {
				membership[i] = binary.AppendUvarint(membership[i], uint64(n))
			}
		}
	}
	classes := map[string]int32{}
	for i, key := range membership {
		class, known := classes[string(key)]
		if !known {
			class = int32(len(a.example))
			classes[string(key)] = class
			a.example = append(a.example, a.starts[i])
		}
		a.ofRun = append(a.ofRun, class)
	}
	for b := range rune(utf8.RuneSelf) {
		a.ofByte[b] = uint8(a.ofRun[a.runOf(b)])
	}
	a.ofByte['\n'], a.ofByte['\r'] = classEndOfLine, classDecode
	return a
}

// characterSets lists the sets that prog tests for, as pairs of bounds.
func (a *alphabet) characterSets(prog *syntax.Prog) [][]rune {
	sets := [][]rune{{'\n', '\n'}}
	for _, inst := range prog.Inst {
		switch {
		case inst.Op == syntax.InstEmptyWidth:
			a.words = a.words || syntax.EmptyOp(inst.Arg)&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0
		case len(inst.Rune) == 1:
			sets = append(sets, literalSet(inst.Rune[0], syntax.Flags(inst.Arg)))
		default:
			sets = append(sets, inst.Rune)
		}
	}
	if a.words {
		sets = append(sets, []rune{'0', '9', 'A', 'Z', '_', '_', 'a', 'z'})
	}
	slices.SortFunc(sets, slices.Compare)
	return slices.CompactFunc(sets, slices.Equal)
}

// literalSet returns the characters that a literal one matches, as pairs of bounds.
func literalSet(r rune, flags syntax.Flags) []rune {
	set := []rune{r, r}
	if flags&syntax.FoldCase != 0 {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			set = append(set, other, other)
		}
	}
	return set
}

func runStarts(sets [][]rune) []rune {
	starts := []rune{0}
	for _, set := range sets {
		for bounds := range slices.Chunk(set, 2) {
			starts = append(starts, bounds[0], bounds[1]+1)
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

func (a *alphabet) runOf(r rune) int {
	i, exact := slices.BinarySearch(a.starts, r)
	if exact {
		return i
	}
	return i - 1
}

// decode returns the class and the length of the first character of text.
// CRLF is one character. As in package regexp, a stray byte is U+FFFD.
func (a *alphabet) decode(text []byte) (class int32, size int) {
	if class := a.ofByte[text[0]]; class != classDecode {
		return int32(class), 1
	}
	if len(text) > 1 && text[0] == '\r' && text[1] == '\n' {
		return classEndOfLine, 2
	}
	r, size := utf8.DecodeRune(text)
	return a.ofRun[a.runOf(r)], size
}
