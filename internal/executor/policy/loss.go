package policy

import "tend/internal/base/text"

// Loss is a command that may destroy something which undo could not bring back.
// It always needs a person.
type Loss struct {
	Script string
	// What says which files are at risk, and why.
	What string
}

// Summary implements [Effect].
func (l Loss) Summary() string { return text.VisibleLine("go on without undo, as " + l.What) }

// Detail implements [Effect].
func (l Loss) Detail() string {
	return l.Script + "\nwarning: this cannot be undone, as " + text.VisibleLine(l.What) + "\n"
}
