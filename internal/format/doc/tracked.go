package doc

import (
	"strings"

	"tend/internal/base/text"
)

// Tracked collects the words that tracked changes put into a paragraph. They are
// named after its end, since a mark among the words would hide a phrase from a search.
type Tracked struct {
	changes []trackedChange
	// open says that no other text has come since the last change.
	open bool
}

type trackedChange struct {
	kind  string
	words []byte
}

// Add takes the paragraph's next text. Its kind is "insertion", "move", or "" for text that was there before.
func (t *Tracked) Add(kind, words string) {
	words = Unmarked(words)
	last := len(t.changes) - 1
	switch {
	case words == "":
		return
	case kind == "":
	case t.open && t.changes[last].kind == kind:
		t.changes[last].words = append(t.changes[last].words, words...)
	default:
		t.changes = append(t.changes, trackedChange{kind, []byte(words)})
	}
	t.open = kind != ""
}

// Marked returns the paragraph with its changes named.
func (t *Tracked) Marked(paragraph string) string {
	const longestQuote = 200
	if len(t.changes) == 0 || strings.TrimSpace(paragraph) == "" {
		return paragraph
	}
	var out strings.Builder
	out.WriteString(strings.TrimRight(paragraph, " \n"))
	whole := text.OneLine(Unmarked(paragraph))
	for _, change := range t.changes {
		out.WriteString(" [tracked " + change.kind)
		if words := text.OneLine(string(change.words)); words != whole {
			out.WriteString(`: "` + text.Clip(words, longestQuote) + `"`)
		}
		out.WriteString("]")
	}
	return out.String()
}
