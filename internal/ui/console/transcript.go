package console

import "tend/internal/ui/console/look"

// kind decides whether a blank line goes before some output.
type kind uint8

const (
	// block stands apart from everything.
	block kind = iota
	// row follows other rows closely, as the lines of calls do.
	row
	// prose goes on with the answer that is streaming in.
	prose
)

// transcript holds finished lines only until they are in the scrollback.
type transcript struct {
	pending []look.Line
	last    kind
	// printing is set while a piece is on its way, as pieces must not overtake each other.
	printing bool
}

func (t *transcript) add(k kind, lines []look.Line) {
	if len(lines) == 0 {
		return
	}
	if k != t.last || k == block {
		t.pending = append(t.pending, nil)
	}
	t.pending = append(t.pending, lines...)
	t.last = k
	if k == row && len(lines) > 1 {
		t.last = block
	}
}

func (t *transcript) take(most int) []look.Line {
	piece := t.pending[:min(max(most, 1), len(t.pending))]
	t.pending = t.pending[len(piece):]
	if len(t.pending) == 0 {
		t.pending = nil
	}
	return piece
}
