package change

import (
	"bytes"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"tend/internal/text"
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
	ending := text.Ending(updated.Body)
	if len(after) == 0 {
		ending = text.Ending(old.Body)
	}
	uniform := ending != "" && (ending == text.Ending(old.Body) || !bytes.Contains(old.Body, []byte(text.LF)))
	diff.addHunks(old.Body, updated.Body, uniform)
	return diff
}

func formName(form text.Form) string {
	if form.Name == "" {
		return "utf-8"
	}
	return form.Name
}

func (d *FileDiff) addHunks(old, updated []byte, hideEndings bool) {
	start, tail := differingPart(old, updated)
	first := text.LineAt(old, start)
	oldLines, newLines := text.Lines(string(old[start:len(old)-tail])), text.Lines(string(updated[start:len(updated)-tail]))
	edits := text.Diff(oldLines, newLines)
	shown := 0 // old lines before this one are in a hunk already
	for i, edit := range edits {
		if i == 0 || edit.Old.Start-edits[i-1].Old.End > 2*contextLines {
			lead := min(contextLines, edit.Old.Start)
			shown = edit.Old.Start - lead
			d.Hunks = append(d.Hunks, Hunk{OldStart: first + shown, NewStart: first + edit.New.Start - lead})
		}
		hunk := &d.Hunks[len(d.Hunks)-1]
		hunk.add(' ', oldLines[shown:edit.Old.Start], hideEndings)
		hunk.addChange(oldLines[edit.Old.Start:edit.Old.End], newLines[edit.New.Start:edit.New.End], hideEndings)
		if shown = edit.Old.End; i == len(edits)-1 || edits[i+1].Old.Start-shown > 2*contextLines {
			hunk.add(' ', oldLines[shown:min(shown+contextLines, len(oldLines))], hideEndings)
		}
		d.Removed += edit.Old.End - edit.Old.Start
		d.Added += edit.New.End - edit.New.Start
	}
}

// differingPart returns how many bytes at each end, in whole lines, are equal
// and too far from a change to be its context. A small edit of a huge file then
// never splits the file into lines.
func differingPart(old, updated []byte) (head, tail int) {
	same, sameTail := text.CommonEnds(old, updated)
	head = text.LineStart(old, same)
	end := len(old) - sameTail
	for range contextLines {
		head = text.LineStart(old, max(head-1, 0))
		end = text.LineEnd(old, end)
	}
	return head, len(old) - text.LineEnd(old, end)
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
