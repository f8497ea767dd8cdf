package patch

import (
	"slices"
	"sort"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// inScope keeps the places, each of size lines, that lie below the hunk's @@
// lines, and of those the ones in the block that such a line opens.
func (f *finder) inScope(places []int, size int, scopes []string) ([]int, error) {
	blocks, err := f.blocks(scopes)
	if err != nil {
		return nil, err
	}
	below := slices.DeleteFunc(slices.Clone(places), func(at int) bool { return at+size <= blocks[0].Start })
	if len(below) == 0 {
		return nil, fault.New(fault.NoMatch, "its lines are at %s, above its @@ line (line %d). Name a line that comes before them.", numbers(places), blocks[0].Start+1)
	}
	return prefer(below, func(at int) bool {
		i := sort.Search(len(blocks), func(i int) bool { return blocks[i].End > at })
		return i < len(blocks) && blocks[i].Start < at+size
	}), nil
}

// blocks returns, in order, what the lines that match the last scope open.
func (f *finder) blocks(scopes []string) ([]text.Span, error) {
	blocks := []text.Span{{End: len(f.lines)}}
	for _, scope := range scopes {
		inner := f.opened(blocks, scope)
		if inner == nil {
			inner = f.opened([]text.Span{{Start: blocks[0].Start, End: len(f.lines)}}, scope)
		}
		blocks = inner
		if blocks == nil {
			return nil, fault.New(fault.NoMatch, "its @@ line, %q, is not in the file. Copy a line from above the change, or leave @@ bare.", text.Clip(scope, 120))
		}
	}
	return blocks, nil
}

// opened finds the scope in the areas: as a whole line or, failing that, as part of one.
func (f *finder) opened(areas []text.Span, scope string) []text.Span {
	whole := func(line, scope string) bool { return strings.TrimSpace(line) == scope }
	for _, matches := range []func(line, scope string) bool{whole, strings.Contains} {
		var blocks []text.Span
		for _, area := range areas {
			for at := area.Start; at < area.End; at++ {
				if matches(f.lines[at], scope) {
					blocks = append(blocks, text.Span{Start: at, End: f.blockEnd(at)})
					at = blocks[len(blocks)-1].End - 1
				}
			}
		}
		if blocks != nil {
			return blocks
		}
	}
	return nil
}

// blockEnd returns where the block that a line opens ends: where the
// indentation returns or, under a heading like [section], at the next such.
func (f *finder) blockEnd(opener int) int {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	head, indented := f.lines[opener], false
	for at := opener + 1; at < len(f.lines); at++ {
		switch line := f.lines[at]; {
		case strings.TrimSpace(line) == "":
		case depth(line) > depth(head):
			indented = true
		case indented, depth(line) < depth(head), line[depth(line)] == head[depth(head)]:
			return at
		}
	}
	return len(f.lines)
}
