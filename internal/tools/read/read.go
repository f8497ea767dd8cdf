package read

import (
	"context"
	"fmt"
	"strings"

	"tend/internal/change"
	"tend/internal/fault"
	"tend/internal/revision"
	"tend/internal/text"
	"tend/internal/tool"
	"tend/internal/workspace"
)

type readInput struct {
	Path     string `json:"path" min:"1"`
	Offset   int    `json:"offset,omitempty" min:"0" jsonschema:"first line"`
	Limit    int    `json:"limit,omitempty" min:"0"`
	Encoding string `json:"encoding,omitempty"`
}

type readData struct {
	Path      string `json:"path"`
	SHA256    string `json:"sha256,omitempty" jsonschema:"the revision; files over 64 MiB have none"`
	Tag       string `json:"tag,omitempty"`
	Size      int64  `json:"size"`
	Lines     int    `json:"lines,omitempty" jsonschema:"how many the file has, where it has a revision"`
	Encoding  string `json:"encoding,omitempty"`
	Binary    bool   `json:"binary,omitempty"`
	MediaType string `json:"media_type,omitempty" jsonschema:"of an image"`
	Truncated bool   `json:"truncated"`
	Next      string `json:"next,omitempty" jsonschema:"the path that reads on"`
}

func readTool() *tool.Tool {
	return tool.Reader(tool.Spec{
		Name: "read", Aliases: []string{"file_read"}, Core: true, Organize: true,
		Description: "Read a file: a header path#TAG, then lines as N|text. The path may end in :80-140, :1-5,90-, :raw, :conflicts or :bytes=0-4095.",
	}, read)
}

func read(ctx context.Context, env *tool.Env, in readInput) (tool.Answer[readData], error) {
	path, part, err := locate(env, in.Path)
	if err == nil {
		part, err = part.within(in.Offset, in.Limit)
	}
	if err != nil {
		return tool.Answer[readData]{}, err
	}
	if path.Info == nil {
		env.Revisions.Forget(path.Abs)
	}
	file, err := openSource(ctx, path, in.Encoding)
	if err != nil {
		return tool.Answer[readData]{}, err
	}
	defer file.close()
	if image := file.image(part); image != nil {
		return readImage(env, file, image)
	}
	shown, err := file.page(part, pageBudget(env.Budget, path.Name, part))
	if err != nil {
		return tool.Answer[readData]{}, err
	}
	facts, err := file.survey()
	if err != nil {
		return tool.Answer[readData]{}, err
	}
	if facts.digest != "" {
		env.Revisions.Saw(path.Abs, revision.Reading{Digest: facts.digest, Whole: facts.content, Shown: shown.spans, Data: file.content})
	}
	var next string
	if shown.next != nil {
		next = onward(env.Files, path.Name, facts.digest, *shown.next)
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
func onward(files *workspace.View, name, digest string, next selector) string {
	if digest != "" && existing(files, name+next.String()) != "" {
		name += "#" + change.Tag(digest)
	}
	return name + next.String()
}

// locate splits what was typed into a file and a selector. The longest name
// that exists wins, so a file may really be called "log:1-2".
func locate(env *tool.Env, typed string) (workspace.Path, selector, error) {
	if scheme, address, ok := strings.Cut(typed, "://"); ok && !strings.Contains(scheme, "/") {
		return locateAddress(env, scheme, address)
	}
	name, selected := typed, ""
	for end := len(typed); end > 0; end = strings.LastIndexByte(typed[:end], ':') {
		if found := existing(env.Files, typed[:end]); found != "" {
			name, selected = found, typed[end:]
			break
		}
		if _, err := parseSelector(strings.TrimPrefix(typed[end:], ":")); err == nil || end == len(typed) {
			name, _ = revision.CutTag(typed[:end]) // what a missing file was probably called
		}
	}
	path, err := env.Files.Resolve(name, workspace.Read)
	if err != nil || selected == "" {
		return path, selector{}, err
	}
	part, err := parseSelector(selected[1:])
	return path, part, err
}

// existing returns name, or name without a #TAG, if that is there.
func existing(files *workspace.View, name string) string {
	untagged, _ := revision.CutTag(name)
	for _, candidate := range []string{name, untagged} {
		if path, err := files.Locate(candidate, workspace.Itself); err == nil && path.Info != nil {
			return candidate
		}
	}
	return ""
}

func locateAddress(env *tool.Env, scheme, address string) (workspace.Path, selector, error) {
	find := env.Schemes[scheme]
	if find == nil {
		return workspace.Path{}, selector{}, fault.New(fault.Unsupported, "read cannot open %s:// addresses. Name a file.", text.Clip(scheme, 40))
	}
	address, selected, hasSelector := strings.Cut(address, ":")
	address, _ = revision.CutTag(address)
	path, err := find(address)
	if err != nil || !hasSelector {
		return path, selector{}, err
	}
	part, err := parseSelector(selected)
	return path, part, err
}

// within applies offset and limit. With a selector, which a model that pages
// may well keep, limit caps the lines and offset must agree with it.
func (s selector) within(offset, limit int) (selector, error) {
	if offset > 1 && (s.bytes != nil || s.conflicts || s.lines != nil && s.lines[0].first != offset) {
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
		Path: file.path.Name, SHA256: facts.digest, Tag: change.Tag(facts.digest), Size: file.size,
		Encoding: file.form.Name, Binary: file.binary, Truncated: next != "", Next: next,
	}
	var remarks []string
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
	if !part.raw || file.binary {
		out = header(data) + "\n" + out
	}
	if len(remarks) > 0 {
		if out != "" && !strings.HasSuffix(out, "\n") {
			out += "\n"
		}
		out += "[" + strings.Join(remarks, "; ") + "]\n"
	}
	return tool.Answer[readData]{Text: out, Data: data, Verbatim: part.raw}
}

func header(data readData) string {
	if data.Tag == "" {
		return fmt.Sprintf("%s (%s: too large to edit)", text.VisibleLine(data.Path), text.Size(data.Size))
	}
	return text.VisibleLine(data.Path) + "#" + data.Tag
}
