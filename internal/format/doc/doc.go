// Package doc is what the readers of documents have in common: a document is a
// row of parts, such as pages or sheets, and each part is Markdown together
// with a count of what could not be put into it.
package doc

import (
	"maps"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// MaxText is the most text that one part may give: some ten thousand pages.
const MaxText = 32 << 20

// Document is an open document. It is for one goroutine.
type Document interface {
	// Parts returns what a part is called, such as "page", and a name for each.
	// Names are empty where parts go by number. Running text is one part with no unit.
	Parts() (unit string, names []string)
	// Read extracts a part, counted from 0. With an error may come the text before the fault.
	Read(index int) (Part, error)
	Close()
}

// Part is the text of a page, sheet, slide or chapter.
type Part struct {
	Text    string
	Omitted Omitted
	// Notes are for every page that shows some of Text.
	Notes []string
	// Scanned means that the words, if it has any, are in a picture.
	Scanned bool
	// More means that the next Read of the same part goes on with it.
	More bool
}

// Omitted counts what an extraction left out, by the noun for one of its kind.
type Omitted map[string]int

// Add counts more in.
func (o Omitted) Add(more Omitted) {
	for noun, n := range more {
		o[noun] += n
	}
}

// String lists the counts, as in "1 chart, 2 images".
func (o Omitted) String() string {
	var counts []string
	for _, noun := range slices.Sorted(maps.Keys(o)) {
		if o[noun] > 0 {
			counts = append(counts, text.Count(o[noun], noun))
		}
	}
	return strings.Join(counts, ", ")
}

// Damaged is the error for a file that starts as a document and does not go on as one.
func Damaged(cause any) error {
	return fault.New(fault.Unsupported, "the document is damaged or cut off (%v). Get a whole copy, or save it again.", cause)
}

// Encrypted is the error for a document that needs a password or a key.
func Encrypted() error {
	return fault.New(fault.Unsupported, "the document is encrypted. Save a copy without its password or rights management, and read that.")
}

// TooMuchText is the error for a part that gives more than MaxText.
func TooMuchText() error {
	return fault.New(fault.TooLarge, "the document's text is over the limit of %s. Split it into smaller files.", text.Size(MaxText))
}
