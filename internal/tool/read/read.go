package read

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/format"
	"tend/internal/format/document"
	"tend/internal/format/formats"
	"tend/internal/tool"
)

type readInput struct {
	Path     string `json:"path" min:"1"`
	Offset   int    `json:"offset,omitempty" min:"0" jsonschema:"first line" unlisted:""`
	Limit    int    `json:"limit,omitempty" min:"0" unlisted:""`
	Encoding string `json:"encoding,omitempty" unlisted:""`
}

type readData struct {
	Path      string   `json:"path"`
	SHA256    string   `json:"sha256,omitempty" jsonschema:"the revision; files over 64 MiB have none"`
	Tag       string   `json:"tag,omitempty"`
	Size      int64    `json:"size"`
	Lines     int      `json:"lines,omitempty" jsonschema:"how many the file has, where it has a revision"`
	Encoding  string   `json:"encoding,omitempty"`
	Binary    bool     `json:"binary,omitempty"`
	MediaType string   `json:"media_type,omitempty" jsonschema:"of an image"`
	Extracted bool     `json:"extracted,omitempty" jsonschema:"the text was taken from a document, notebook, database or archive"`
	Notes     []string `json:"notes,omitempty" jsonschema:"what was left out"`
	Truncated bool     `json:"truncated"`
	Next      string   `json:"next,omitempty" jsonschema:"the path that reads on"`
}

func readTool() *tool.Tool {
	return tool.Reader(tool.Spec{
		Name: "read", Aliases: []string{"file_read"}, Core: true, Organize: true,
		Description: "Read a file, document, archive, SQLite or URL as N|line. For part, end path in :outline, :symbol=Name,Type.method or :1-5,80-140.",
	}, read)
}

func read(ctx context.Context, env *tool.Env, in readInput) (tool.Answer[readData], error) {
	outer, selected, err := open(ctx, env, in.address(), in.Encoding)
	if err != nil {
		return tool.Answer[readData]{}, err
	}
	defer outer.close()
	file, selected, err := descend(env, outer, selected, in.Encoding)
	if err != nil {
		return tool.Answer[readData]{}, err
	}
	f, own, lines := formatFor(file.whole(env), selected)
	var part selector
	if lines != "" {
		part, err = parseSelector(lines)
	}
	if err == nil {
		part, err = part.within(in.Offset, in.Limit)
	}
	if err != nil {
		return tool.Answer[readData]{}, err
	}
	if f != nil && own == "" && document.HasSource(file.whole(env)) {
		return readSourced(env, file, f, part)
	}
	_, textual := f.(format.Textual)
	if itself := part.bytes != nil && part.lines == nil || textual && part.String() != ""; f != nil && (own != "" || !itself) {
		return extract(env, file, f, own, part)
	}
	return readPlain(env, file, part)
}

// readSourced shows a document that is stored as text: what it says or, with raw or bytes, its source.
func readSourced(env *tool.Env, file *source, f format.Format, part selector) (tool.Answer[readData], error) {
	if part.raw || part.conflicts || part.bytes != nil && part.lines == nil {
		return readPlain(env, file, part)
	}
	file.notes = append(file.notes, ":raw shows the source, which is what edit changes")
	answer, err := extract(env, file, f, "", part)
	if err != nil {
		return answer, fmt.Errorf("%w Its source is at :raw.", err)
	}
	return answer, nil
}

// address returns the path with an offset into a URL as its selector, so that it reads on in the same download.
func (in readInput) address() string {
	if scheme, address, _ := tool.CutScheme(in.Path); in.Offset > 1 && (scheme == "http" || scheme == "https") {
		if _, selected := format.CutSelector(address); selected == "" {
			return fmt.Sprintf("%s:%d-", in.Path, in.Offset)
		}
	}
	return in.Path
}

// formatFor returns a file's format, if it has one, and parts the selector into the format's and the rest.
func formatFor(file format.File, selected string) (f format.Format, own, lines string) {
	f = formats.Of(file)
	if f == nil {
		return nil, "", selected
	}
	if splitter, ok := f.(format.Splitter); ok {
		own, lines = splitter.Split(selected)
	} else {
		own, lines = format.CutLines(selected)
	}
	return f, own, lines
}

// readPlain shows a file's own lines or bytes, or an image.
func readPlain(env *tool.Env, file *source, part selector) (tool.Answer[readData], error) {
	if image := file.image(part); image != nil {
		return readImage(env, file, image)
	}
	if file.isRecording(part) {
		return readRecording(env, file)
	}
	shown, err := file.page(part, pageBudget(env.Budget, file.name, part))
	if err != nil {
		return tool.Answer[readData]{}, err
	}
	facts, err := file.survey()
	if err != nil {
		return tool.Answer[readData]{}, err
	}
	if facts.digest != "" {
		env.Revisions.Saw(file.key, revision.Reading{Digest: facts.digest, Whole: facts.content, Shown: shown.spans, Data: file.content})
	}
	if file.packed != nil { // changes take the compressed file, so its revision is the one to give
		var packed readData
		if err := file.packed.sawPart(env, &packed); err != nil {
			return tool.Answer[readData]{}, err
		}
		facts.digest = packed.SHA256
	}
	var next string
	if shown.next != nil {
		next = onward(env, file.name, facts.digest, *shown.next)
	}
	return present(file, part, shown, facts, next), nil
}

// pageBudget leaves room for a long name and selector in the header and footer.
// Without it the executor would cut the middle out of a full page.
func pageBudget(budget int, name string, part selector) int {
	const remarks, least = 64, 128
	spare := budget / 128 // the executor allows a large page a longer header
	return max(least, budget-max(0, remarks+2*len(text.VisibleLine(name))+len(part.String())-spare))
}

// onward returns the path that reads on. The tag keeps it apart from a file
// that really has that name.
func onward(env *tool.Env, name, digest string, next selector) string {
	if digest != "" && env.NameOnDisk(name+next.String()) != "" {
		name += "#" + change.Tag(digest)
	}
	return name + next.String()
}

// within applies offset and limit. With a selector, which a model that pages
// may well keep, limit caps the lines and offset must agree with it.
func (s selector) within(offset, limit int) (selector, error) {
	if offset > 1 && (s.bytes != nil || s.conflicts || s.symbols != "" || s.lines != nil && s.lines[0].first != offset) {
		return s, fault.New(fault.Invalid, "offset and the selector %s both say where to start. Give one of them.", s)
	}
	if s.lines == nil && offset > 1 {
		s.lines = []extent{{offset, toEnd}}
	}
	s.limit = limit
	return s, nil
}

func present(file *source, part selector, shown page, facts survey, next string) tool.Answer[readData] {
	data := readData{
		Path: file.name, SHA256: facts.digest, Tag: change.Tag(facts.digest), Size: file.size,
		Encoding: file.form.Name, Binary: file.binary, Truncated: next != "", Next: next, Notes: file.notes,
	}
	remarks := slices.Clone(file.notes)
	if !file.binary {
		data.Lines = facts.lines
	}
	if shown.remark != "" {
		remarks = append(remarks, shown.remark)
	}
	if !file.binary && (facts.notUTF8 || shown.notUTF8) {
		remarks = append(remarks, "the file is not UTF-8: pass `encoding` (such as windows-1252) to see and edit its other characters")
	}
	if next != "" {
		more := "more"
		if data.Lines > 0 {
			more = fmt.Sprintf("%s in all; more", text.Count(data.Lines, "line"))
		}
		if file.form.Mark == "" && !file.form.IsUTF8() {
			more += ", with the same encoding"
		}
		remarks = append(remarks, more+": read "+text.VisibleLine(data.Next))
	}
	out := shown.text
	if part.raw && file.form.CR {
		out = text.WithEnding(out, text.CR)
	}
	if !part.raw || file.binary {
		out = header(data) + "\n" + out
	}
	if len(remarks) > 0 {
		out = text.WholeLines(out) + "[" + strings.Join(remarks, "; ") + "]\n"
	}
	return tool.Answer[readData]{Text: out, Data: data, Verbatim: part.raw}
}

func header(data readData) string {
	if data.Tag == "" && data.Extracted {
		return text.VisibleLine(data.Path)
	}
	if data.Tag == "" {
		return fmt.Sprintf("%s (%s: too large to edit)", text.VisibleLine(data.Path), text.Size(data.Size))
	}
	return text.VisibleLine(data.Path) + "#" + data.Tag
}
