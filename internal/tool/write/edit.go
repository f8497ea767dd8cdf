package write

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

type editInput struct {
	Path     string        `json:"path" min:"1"`
	Edits    []replacement `json:"edits" min:"1"`
	Expected string        `json:"expected_sha256,omitempty" unlisted:""`
	Encoding string        `json:"encoding,omitempty" unlisted:""`
}

type replacement struct {
	Old string `json:"old_string" min:"1"`
	New string `json:"new_string"`
	All bool   `json:"replace_all,omitempty"`
}

func editTool() *tool.Tool {
	return tool.AnyChanger(tool.Spec{
		Name: "edit", Core: true,
		Description: "Edit a file, docx/pptx/odt too. Each old_string (short, without line numbers) must match once, unless replace_all. In order, all or none.",
	}, edit)
}

func edit(ctx context.Context, env *tool.Env, in editInput) (tool.Proposal, error) {
	return textChange{
		path: in.Path, expected: in.Expected, encoding: in.Encoding,
		access: workspace.Read | workspace.Change, need: revision.IfKnown, takesParts: true,
		apply: func(p *proposal, at textTarget) error {
			if p.holdsProse(at) {
				return p.editProse(ctx, at, in.Edits)
			}
			file, err := p.open(at, in.Encoding)
			if err != nil {
				return err
			}
			if err := p.applyEdits(ctx, file, in.Edits); err != nil {
				return err
			}
			return p.save(file)
		},
	}.propose(ctx, env)
}

func (p *proposal) applyEdits(ctx context.Context, file *textFile, edits []replacement) error {
	for _, r := range edits {
		p.warnOfPlaceholder(file.path, file.Body, r.New)
	}
	if applyAtOnce(file, edits) {
		return nil
	}
	for i, r := range edits {
		if err := cmp.Or(ctx.Err(), p.applyEdit(file, r)); err != nil {
			return fmt.Errorf("%s, edit %d of %d: %w", file.path.Name, i+1, len(edits), err)
		}
	}
	return nil
}

func (p *proposal) applyEdit(file *textFile, r replacement) error {
	if err := file.Admit(r.Old + r.New); err != nil {
		return err
	}
	if file.Form.CR {
		r.Old = strings.ReplaceAll(text.WithEnding(r.Old, text.LF), text.CR, text.LF)
	}
	spans := text.Find(file.Body, r.Old, listed)
	switch len(spans) {
	case 0:
		return missed(file.Doc, "old_string was not found", r.Old, r.New)
	case 1:
		if err := r.refuseNumbered(file.Body, spans[0].Start); err != nil {
			return err
		}
		file.Body = text.Replace(file.Body, text.Splice{Span: spans[0], Text: r.New})
		return nil
	}
	if r.All {
		var splices []text.Splice
		for _, span := range text.FindAll(file.Body, r.Old) {
			splices = append(splices, text.Splice{Span: span, Text: r.New})
		}
		if err := checkGrowth(file, splices); err != nil {
			return err
		}
		file.Body = text.ReplaceAll(file.Body, splices)
		p.note("replaced %q in %s", text.Clip(r.Old, 30), text.Count(len(splices), "place"))
		return nil
	}
	return ambiguous(file.Body, spans)
}

// listed is one more than the matches whose lines an error names.
const listed = 6

func ambiguous(body []byte, spans []text.Span) error {
	spans = spans[:min(len(spans), listed)]
	lines := make([]string, len(spans))
	for i, span := range spans {
		lines[i] = strconv.Itoa(text.LineAt(body, span.Start))
	}
	if len(lines) == listed {
		lines[listed-1] = "and more"
	}
	return fault.New(fault.Ambiguous, "old_string matches more than once (at lines %s), so nothing was changed. Include more of the text around it, or set replace_all.", strings.Join(lines, ", "))
}

// refuseNumbered refuses several whole lines of new text that have read's numbers.
func (r replacement) refuseNumbered(body []byte, at int) error {
	if _, _, ok := cutNumber(r.New); !ok || at != text.LineStart(body, at) || len(text.Lines(r.New)) < 2 {
		return nil
	}
	return refuseNumbered(r.New, text.LineAt(body, at), string(body[at:text.LineEnd(body, at)]))
}
