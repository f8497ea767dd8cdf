// Package patch reads patches, and applies them to text in memory.
//
// It knows unified diffs as git and diff write them, and the "*** Begin Patch"
// form. It forgives what changes no meaning: wrong line numbers and counts, a
// blank context line without its space, a code fence around it all. It never
// guesses: a hunk's old lines must be in the file exactly, at one place, and a
// line that cannot be read is an error, not something to pass over.
package patch

import (
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// File is one file's part of a patch.
type File struct {
	// From is empty for a new file, To for a deleted one.
	From, To string
	// Candidates is set where a plain diff compares two names. One of them is
	// the file to change, and only the disk can tell which.
	Candidates []string
	// Copy means that From stays as it is.
	Copy bool
	// Executable is nil where the patch gives no new mode.
	Executable *bool
	Hunks      []Hunk
}

// Hunk is a run of changed lines with their context.
type Hunk struct {
	// Start is how many lines come before it, by the patch's word, or unnumbered.
	Start int
	// Scopes are lines that lie above it, outermost first.
	Scopes []string
	Lines  []Line
	// AtEnd ties it to the end of the file.
	AtEnd bool
	// Miscounted means that the header's counts do not fit the lines.
	Miscounted bool

	oldUnended, newUnended bool
}

const unnumbered = -1

// Line is one line of a hunk.
type Line struct {
	// Op is ' ', '-' or '+'.
	Op byte
	// Text keeps its ending.
	Text string
}

// Parse reads a patch in either form. exists tells whether a file or folder is
// there, which may decide whether a diff's names have prefixes such as a/ and b/.
func Parse(source string, exists func(name string) bool) ([]File, error) {
	r := newReader(source)
	if len(r.lines) == 1 && strings.Contains(source, "\r") {
		return nil, fault.New(fault.Invalid, "the patch's lines end in carriage returns alone. End them in LF or CRLF.")
	}
	read := func() ([]File, error) { return r.unified(exists) }
	if r.isEnvelope() {
		read = r.envelope
	}
	files, err := read()
	if err == nil && len(files) == 0 {
		err = fault.New(fault.Invalid, "the patch names no file. Send a unified diff (--- a/path, +++ b/path, then @@ hunks), or *** Begin Patch with *** Update File: path.")
	}
	return files, err
}

// Added returns the text that the file's hunks add.
func (f File) Added() string {
	var out strings.Builder
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			if line.Op == '+' {
				out.WriteString(line.Text)
			}
		}
	}
	return out.String()
}

// OnlyAdds reports whether the hunks could be the whole of a new file.
func (f File) OnlyAdds() bool {
	return len(f.Hunks) == 1 && f.Hunks[0].Start == 0 && len(f.Hunks[0].side('+')) == 0
}

// side returns the content of the lines that are not the other side's own.
func (h Hunk) side(other byte) []string {
	var lines []string
	for _, line := range h.Lines {
		if line.Op != other {
			lines = append(lines, text.Content(line.Text))
		}
	}
	return lines
}

// add takes a line of the hunk's body, for which isBody holds.
func (h *Hunk) add(line string) {
	switch last := len(h.Lines) - 1; {
	case text.Content(line) == "":
		h.Lines = append(h.Lines, Line{' ', line})
	case line[0] != '\\':
		h.Lines = append(h.Lines, Line{line[0], line[1:]})
	case last >= 0:
		marked := &h.Lines[last]
		marked.Text = strings.TrimSuffix(marked.Text, text.LF)
		h.AtEnd = true
		h.oldUnended = h.oldUnended || marked.Op != '+'
		h.newUnended = h.newUnended || marked.Op != '-'
	}
}

// check refuses a line after the one that is said to end the file.
func (h Hunk) check() string {
	var oldEnded, newEnded bool
	for _, line := range h.Lines {
		if oldEnded && line.Op != '+' || newEnded && line.Op != '-' {
			return `has lines after "\ No newline at end of file". Put that mark after the file's last line only.`
		}
		if !strings.HasSuffix(line.Text, text.LF) {
			oldEnded, newEnded = oldEnded || line.Op != '+', newEnded || line.Op != '-'
		}
	}
	if len(h.Lines) == 0 {
		return "has no lines. Add them, or leave the hunk out."
	}
	return ""
}

// asNew makes the hunks those of a new file, where a blank line can only be an added one.
func (f *File) asNew() error {
	for _, hunk := range f.Hunks {
		for i, line := range hunk.Lines {
			if line.Op == ' ' && text.Content(line.Text) == "" {
				hunk.Lines[i].Op = '+'
			} else if line.Op != '+' {
				return fault.New(fault.Invalid, "%s is a new file, so each of its lines must start with +, and %q does not.", f.To, text.Clip(string(line.Op)+text.Content(line.Text), 80))
			}
		}
	}
	return nil
}
