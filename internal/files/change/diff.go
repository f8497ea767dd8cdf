package change

import (
	"bytes"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/text"
)

const (
	contextLines = 3
	// longLine is the length past which the unchanged parts of a line are left out.
	longLine = 2000
	// aroundChange is how much of a long line is kept on each side of its change.
	aroundChange = 200
)

// FileDiff is how one file's content and mode change.
type FileDiff struct {
	// From is empty for a new file, To for a deleted one.
	From, To string
	// Notes tell what the hunks cannot show, such as a new mode or encoding.
	Notes          []string
	Hunks          []Hunk
	Added, Removed int
}

// Hunk is a run of changed lines with their context.
type Hunk struct {
	// OldStart and NewStart number the hunk's first line on each side, from 1.
	OldStart, NewStart int
	Lines              []Line
}

// Line is one line of a hunk.
type Line struct {
	// Op is ' ', '-' or '+'.
	Op byte
	// Text has no ending, except a carriage return where endings are not uniform.
	Text      string
	NoNewline bool
}

// Compare returns the difference between two contents. A nil one is no file.
func Compare(before, after []byte, encoding string) FileDiff {
	var diff FileDiff
	old, oldErr := text.Decode(before, encoding)
	if oldErr != nil {
		old, oldErr = text.Decode(before, "")
	}
	updated, newErr := text.Decode(after, encoding)
	if oldErr != nil || newErr != nil {
		diff.Notes = []string{fmt.Sprintf("binary content, %s to %s", text.Size(int64(len(before))), text.Size(int64(len(after))))}
		return diff
	}
	if old.Form.Mark != updated.Form.Mark {
		if before == nil {
			diff.Notes = append(diff.Notes, "encoding "+formName(updated.Form))
		} else if after != nil {
			diff.Notes = append(diff.Notes, "encoding "+formName(old.Form)+" to "+formName(updated.Form))
		}
	}
	if old.Form.CR && !updated.Form.CR && bytes.Contains(updated.Body, []byte(text.LF)) {
		diff.Notes = append(diff.Notes, "lines stop ending in CR alone")
	} else if updated.Form.CR && !old.Form.CR {
		diff.Notes = append(diff.Notes, "lines end in CR alone")
	}
	diff.addHunks(old.Body, updated.Body, text.DiffBytes(old.Body, updated.Body), uniformEndings(old.Body, updated.Body))
	return diff
}

// uniformEndings reports whether all lines of both texts end alike.
func uniformEndings(old, updated []byte) bool {
	ending := text.Ending(updated)
	if len(updated) == 0 {
		ending = text.Ending(old)
	}
	return ending != "" && (ending == text.Ending(old) || !bytes.Contains(old, []byte(text.LF)))
}

func sharesContext(old []byte, edit, next text.Edit) bool {
	return next.Old.Start <= linesOn(old, edit.Old.End, 2*contextLines)
}

func formName(form text.Form) string {
	if form.Name == "" {
		return "utf-8"
	}
	return form.Name
}

// addHunks splits only the changed lines and their context off the texts, which may be huge.
func (d *FileDiff) addHunks(old, updated []byte, edits []text.Edit, hideEndings bool) {
	shown, number := 0, 1 // the old text is dealt with up to this offset and line
	inHunk := false
	for i, edit := range edits {
		if !inHunk {
			start := linesBack(old, edit.Old.Start, contextLines)
			number += bytes.Count(old[shown:start], []byte(text.LF))
			shown = start
			d.Hunks = append(d.Hunks, Hunk{OldStart: number, NewStart: number + d.Added - d.Removed})
		}
		hunk := &d.Hunks[len(d.Hunks)-1]
		removed, added := linesOf(old, edit.Old.Start, edit.Old.End), linesOf(updated, edit.New.Start, edit.New.End)
		hunk.add(' ', linesOf(old, shown, edit.Old.Start), hideEndings)
		hunk.addChange(removed, added, hideEndings)
		number += bytes.Count(old[shown:edit.Old.End], []byte(text.LF))
		shown = edit.Old.End
		inHunk = i+1 < len(edits) && sharesContext(old, edit, edits[i+1])
		if !inHunk {
			hunk.add(' ', linesOf(old, shown, linesOn(old, shown, contextLines)), hideEndings)
		}
		d.Removed += len(removed)
		d.Added += len(added)
	}
}

func linesOf(body []byte, start, end int) []string { return text.Lines(string(body[start:end])) }

// linesBack returns the offset that lies count lines before the start of a line.
func linesBack(body []byte, offset, count int) int {
	for range count {
		offset = text.LineStart(body, max(offset-1, 0))
	}
	return offset
}

// linesOn returns the offset that lies count lines after the start of a line.
func linesOn(body []byte, offset, count int) int {
	for range count {
		offset = text.LineEnd(body, offset)
	}
	return offset
}

func (h *Hunk) add(op byte, lines []string, hideEndings bool) {
	for _, line := range lines {
		content, ending := text.CutEnding(line)
		if op == ' ' {
			content = text.Clip(content, longLine)
		}
		if ending == text.CRLF && !hideEndings {
			content += "\r"
		}
		h.Lines = append(h.Lines, Line{Op: op, Text: content, NoNewline: ending == ""})
	}
}

func (h *Hunk) addChange(removed, added []string, hideEndings bool) {
	at := len(h.Lines)
	h.Lines = slices.Grow(h.Lines, len(removed)+len(added)+contextLines)
	h.add('-', removed, hideEndings)
	h.add('+', added, hideEndings)
	if len(removed) != len(added) {
		return
	}
	for i := range removed {
		if old, updated := &h.Lines[at+i].Text, &h.Lines[at+len(removed)+i].Text; len(*old) > longLine {
			head, tail := text.CommonEnds([]byte(*old), []byte(*updated))
			*old, *updated = elide(*old, head, tail), elide(*updated, head, tail)
		}
	}
}

// elide shortens the unchanged head and tail of a long line.
func elide(line string, head, tail int) string {
	if tail > aroundChange {
		line = text.Head(line, len(line)-tail+aroundChange) + "…"
	}
	if head > aroundChange {
		line = "…" + text.Tail(line, len(line)-head+aroundChange)
	}
	return line
}

func modeNote(before, after fs.FileMode) string {
	return fmt.Sprintf("mode %04o to %04o", before.Perm(), after.Perm())
}

// String returns the diff in unified form.
func (d FileDiff) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", sideName("a/", d.From), sideName("b/", d.To))
	for _, note := range d.Notes {
		fmt.Fprintf(&out, "(%s)\n", note)
	}
	for _, hunk := range d.Hunks {
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", hunk.extent(hunk.OldStart, '+'), hunk.extent(hunk.NewStart, '-'))
		for _, line := range hunk.Lines {
			out.WriteByte(line.Op)
			out.WriteString(line.Text)
			out.WriteByte('\n')
			if line.NoNewline {
				out.WriteString("\\ No newline at end of file\n")
			}
		}
	}
	return out.String()
}

func (h Hunk) extent(start int, otherSide byte) string {
	count := 0
	for _, line := range h.Lines {
		if line.Op != otherSide {
			count++
		}
	}
	if count == 0 {
		start--
	}
	return fmt.Sprintf("%d,%d", start, count)
}

func sideName(prefix, name string) string {
	switch {
	case name == "":
		return "/dev/null"
	case filepath.IsAbs(name):
		return text.VisibleLine(name)
	default:
		return prefix + text.VisibleLine(name)
	}
}
