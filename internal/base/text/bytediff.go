package text

import (
	"bytes"
	"hash/crc32"
)

const (
	// diffWindow is how many bytes of a text are split into lines at a time.
	diffWindow = 1 << 20
	// sampleRate is one in how many lines of a larger text may become an anchor.
	sampleRate = 64
)

// DiffBytes is [Diff] for whole texts. Its spans count bytes and cover whole
// lines. It needs little memory beside the texts, however large they are.
func DiffBytes(old, updated []byte) []Edit {
	d := byteDiffer{old: old, updated: updated}
	rest := d.trim(Edit{Span{0, len(old)}, Span{0, len(updated)}})
	if max(rest.Old.size(), rest.New.size()) > diffWindow {
		oldLines, oldStarts := sample(old, rest.Old)
		newLines, newStarts := sample(updated, rest.New)
		for _, a := range longestRisingRun(uniqueInBoth(oldLines, newLines)) {
			oldAt, newAt := oldStarts[a.old], newStarts[a.updated]
			d.between(Edit{Span{rest.Old.Start, oldAt}, Span{rest.New.Start, newAt}})
			rest.Old.Start, rest.New.Start = oldAt, newAt
		}
	}
	d.between(rest)
	return d.edits
}

func (s Span) size() int { return s.End - s.Start }

// sample picks lines by their content, so that two texts agree on which.
func sample(body []byte, within Span) (lines []string, starts []int) {
	table := crc32.MakeTable(crc32.Castagnoli)
	at := within.Start
	for line := range bytes.Lines(body[within.Start:within.End]) {
		if crc32.Checksum(line, table)%sampleRate == 0 {
			lines = append(lines, string(line))
			starts = append(starts, at)
		}
		at += len(line)
	}
	return lines, starts
}

type byteDiffer struct {
	old, updated []byte
	edits        []Edit
}

// between compares an area one window at a time. Where a window cuts the area
// short, edits in its second half may be due to the cut, and wait for the next.
func (d *byteDiffer) between(area Edit) {
	for area = d.trim(area); area.Old.size() > 0 && area.New.size() > 0; area = d.trim(area) {
		oldLines, oldStarts := window(d.old, area.Old)
		newLines, newStarts := window(d.updated, area.New)
		whole := oldStarts[len(oldLines)] == area.Old.End && newStarts[len(newLines)] == area.New.End
		for i, e := range Diff(oldLines, newLines) {
			if !whole && i > 0 && (e.Old.End > len(oldLines)/2 || e.New.End > len(newLines)/2) {
				break
			}
			edit := Edit{Span{oldStarts[e.Old.Start], oldStarts[e.Old.End]}, Span{newStarts[e.New.Start], newStarts[e.New.End]}}
			d.edits = appendEdit(d.edits, edit)
			area.Old.Start, area.New.Start = edit.Old.End, edit.New.End
		}
	}
	if area.Old.size()+area.New.size() > 0 {
		d.edits = appendEdit(d.edits, area)
	}
}

// window returns the first lines of a span, where each starts, and where the last ends.
func window(body []byte, within Span) (lines []string, starts []int) {
	end := within.End
	if within.size() > diffWindow {
		end = LineEnd(body, within.Start+diffWindow)
	}
	lines = Lines(string(body[within.Start:end]))
	starts = append(make([]int, 0, len(lines)+1), within.Start)
	for i, line := range lines {
		starts = append(starts, starts[i]+len(line))
	}
	return lines, starts
}

// trim takes the equal lines off both ends of an area.
func (d *byteDiffer) trim(area Edit) Edit {
	old, updated := d.old[area.Old.Start:area.Old.End], d.updated[area.New.Start:area.New.End]
	head := LineStart(old, commonPrefix(old, updated))
	old, updated = old[head:], updated[head:]
	tail := commonSuffix(old, updated)
	if !startsLine(old, len(old)-tail) || !startsLine(updated, len(updated)-tail) {
		tail = len(old) - LineEnd(old, len(old)-tail)
	}
	return Edit{Span{area.Old.Start + head, area.Old.End - tail}, Span{area.New.Start + head, area.New.End - tail}}
}

func startsLine(body []byte, offset int) bool { return offset == 0 || body[offset-1] == '\n' }
