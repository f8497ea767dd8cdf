package read

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/format"
	"tend/internal/format/formats"
	"tend/internal/model"
	"tend/internal/tool"
)

const (
	// maxImages is how many images one page of extracted text brings.
	maxImages = 5
	// maxNotes is the room for notes in the footer, in bytes.
	maxNotes = 600
	// maxWait is how long a page that has something to show waits for further sections.
	maxWait = 4 * time.Second
)

// extraction fills one page from a format's sections.
type extraction struct {
	part   selector
	budget int

	out    strings.Builder
	images []model.Image
	notes  []string
	// whole are the sections that were shown in full and have a revision.
	whole []format.Section
	// revision is that of the one section that was selected, if it has its own.
	revision, alone string
	// line counts from the start of the selection, and shown on this page.
	line, shown int
	// base is the latest selector that reads on, and baseLine the lines before it.
	base     string
	baseLine int
	next     string
	full     bool
	// begun is when the first line was shown.
	begun time.Time
}

// extract shows a page of the text that a format finds in a file.
func extract(env *tool.Env, file *source, f format.Format, own string, part selector) (tool.Answer[readData], error) {
	if part.conflicts {
		return tool.Answer[readData]{}, fault.New(fault.Invalid, "%s is not plain text, so it has no merge conflicts to show. Leave out :conflicts.", file.name)
	}
	if part.outline || part.symbols != "" {
		return tool.Answer[readData]{}, fault.New(fault.Unsupported, "%s is not source code or Markdown, so it has no outline. Use grep, or read a range of lines.", file.name)
	}
	x := &extraction{part: part, base: own, budget: pageBudget(env.Budget, file.name+own, part), notes: slices.Clone(file.notes)}
	err := formats.Read(file.ctx, f, file.whole(env), own, x.add)
	if fault.Is(err, fault.TooLarge) && x.shown > 0 {
		x.notes = slices.Insert(x.notes, 0, "the rest is not read: "+strings.TrimSuffix(err.Error(), "."))
	} else if err != nil {
		return tool.Answer[readData]{}, err
	}
	for _, section := range x.whole {
		env.Revisions.Saw(file.key+":"+section.Name, revision.Reading{Digest: section.Revision})
	}
	data := readData{Path: file.name, SHA256: x.revision, Size: file.size, Truncated: x.full, Extracted: true}
	if x.revision != "" {
		data.Path += attached(x.alone)
	} else if err := file.sawPart(env, &data); err != nil {
		return tool.Answer[readData]{}, err
	}
	data.Tag, data.Notes = change.Tag(data.SHA256), x.notes
	remarks := slices.Clone(x.notes)
	if x.shown == 0 && x.line > 0 {
		remarks = append(remarks, "nothing there: the text has "+text.Count(x.line, "line"))
	}
	footer := text.Clip(text.VisibleLine(strings.Join(remarks, "; ")), x.noteRoom())
	if x.full {
		data.Next = file.name + x.next
		footer = strings.TrimPrefix(footer+"; more: read "+text.VisibleLine(data.Next), "; ")
	}
	out := x.out.String()
	if !part.raw {
		out = header(data) + "\n" + out
	}
	if footer != "" {
		out += "[" + footer + "]\n"
	}
	return tool.Answer[readData]{Text: out, Data: data, Images: x.images}, nil
}

// sawPart gives data the file's revision, which then guards an edit or a deletion, but not a write.
func (s *source) sawPart(env *tool.Env, data *readData) (err error) {
	if s.size > change.MaxEditable {
		return nil
	}
	data.SHA256, err = change.DigestOf(s.stored(0))
	if err == nil {
		env.Revisions.Saw(s.key, revision.Reading{Digest: data.SHA256, Whole: text.Span{End: int(s.size)}, Data: s.content})
	}
	return err
}

// attached returns a format's selector as it follows a name.
func attached(own string) string {
	if own == "" || own[0] == '?' {
		return own
	}
	return ":" + own
}

func (x *extraction) noteRoom() int { return min(maxNotes, x.budget/4) }

func (x *extraction) room() int {
	return x.budget - x.out.Len() - min(x.noteRoom(), len(strings.Join(x.notes, "; ")))
}

// add takes as much of a section as fits, and reports whether more is wanted.
func (x *extraction) add(section format.Section) bool {
	if x.full {
		return false
	}
	if section.Alone {
		x.revision, x.alone = section.Revision, section.Name
	}
	if section.Onward != "" {
		x.base, x.baseLine = section.Onward, x.line
	}
	content := text.Valid(section.Text)
	lines := strings.Count(content, "\n") // a list of them may be many times the size of the text
	if content != "" && !strings.HasSuffix(content, "\n") {
		lines++
	}
	if x.shown == 0 {
		x.begun = time.Now()
	}
	if x.shown > 0 && x.part.from(x.line+1) != nil && x.startsNextPage(section, lines) {
		return x.stop(0)
	}
	if lines == 0 || x.wants(x.line+1, x.line+lines) {
		for _, note := range section.Notes {
			if !slices.Contains(x.notes, note) {
				x.notes = append(x.notes, note)
			}
		}
	}
	if x.wants(x.line+1, x.line+1) && x.part.bytes == nil {
		x.images = append(x.images, section.Images...)
	}
	before := x.shown
	if x.out.Len() == 0 && x.wants(x.line+1, x.line+max(1, lines)) {
		x.out.WriteString(text.Valid(text.Head(section.Heading, x.budget/2)))
	}
	for line := range strings.Lines(content) {
		if x.wants(x.line+1, x.line+1) && !x.show(text.Content(line)) {
			return false
		}
		x.line++
	}
	if section.Revision != "" && x.shown-before == lines {
		x.whole = append(x.whole, section)
	}
	return x.part.from(x.line+1) != nil
}

// startsNextPage reports whether a section is better kept in one piece.
func (x *extraction) startsNextPage(section format.Section, lines int) bool {
	if section.Break && x.part.limit == 0 || len(x.images) > 0 && len(x.images)+len(section.Images) > maxImages {
		return true
	}
	if section.Onward != "" && time.Since(x.begun) > maxWait {
		return true
	}
	fits := len(section.Text) <= x.room() && x.shown+lines <= maxLines
	return !fits && section.Onward != "" && x.out.Len() > x.budget/4
}

func (x *extraction) wants(first, last int) bool {
	return len(x.part.among([]extent{{first, last}})) > 0
}

// show adds a line. Bytes, in extracted text, count from the start of the first line.
func (x *extraction) show(line string) bool {
	skipped := 0
	if x.shown == 0 && x.part.bytes != nil {
		skipped, _ = character(line, x.part.bytes.first)
		line = line[skipped:]
	}
	switch {
	case x.shown == 0 && len(line) >= x.room():
		line = fitting(line, max(x.room()-1, 16))
		x.out.WriteString(line + "\n")
		x.shown++
		x.notes = append(x.notes, fmt.Sprintf("line %d is cut", x.line+1))
		return x.stop(skipped + len(line))
	case len(line) >= x.room() || x.shown == min(cmp.Or(x.part.limit, maxLines), maxLines):
		return x.stop(0)
	}
	x.out.WriteString(line + "\n")
	x.shown++
	return true
}

// stop ends the page before the next line, or at a byte of it.
func (x *extraction) stop(atByte int) bool {
	rest, base := *x.part.from(x.line + 1), x.base
	for i, e := range rest.lines {
		rest.lines[i].first -= x.baseLine
		if e.last != toEnd {
			rest.lines[i].last -= x.baseLine
		}
	}
	if atByte > 0 {
		rest.bytes = &extent{atByte, toEnd}
	} else if rest.lines[0] == (extent{1, toEnd}) {
		rest.lines = nil
	}
	x.full, x.next = true, attached(base)+rest.String()
	return false
}
