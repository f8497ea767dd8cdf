package write

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

type writeInput struct {
	Path     string `json:"path" min:"1"`
	Content  string `json:"content"`
	Expected string `json:"expected_sha256,omitempty" unlisted:""`
	Encoding string `json:"encoding,omitempty" unlisted:""`
	Newline  string `json:"newline,omitempty" enum:"lf,crlf" unlisted:""`
}

func writeTool() *tool.Tool {
	return tool.AnyChanger(tool.Spec{
		Name: "write", Aliases: []string{"write_file"}, Core: true,
		Description: "Create a file (.docx from Markdown, .xlsx from CSV), or overwrite one that you have read whole.",
	}, write)
}

func write(ctx context.Context, env *tool.Env, in writeInput) (tool.Proposal, error) {
	if strings.HasSuffix(in.Path, "/") {
		return nil, fault.New(fault.Invalid, "%s names a folder. Add the file's name.", in.Path)
	}
	return textChange{
		path: in.Path, expected: in.Expected, encoding: in.Encoding,
		access: workspace.Change, need: revision.Whole,
		creates: true, takesParts: true, row: &change.RowEdit{Content: in.Content},
		apply: func(p *proposal, file textTarget) error {
			if file.exists {
				return p.replace(file, in)
			}
			if build := composerFor(file.contentName); build != nil {
				return p.compose(file, in.Content, build)
			}
			return p.create(file, in)
		},
	}.propose(ctx, env)
}

func (in writeInput) ending() string {
	return map[string]string{"lf": text.LF, "crlf": text.CRLF}[in.Newline]
}

func (p *proposal) create(file textTarget, in writeInput) error {
	claim := file.Claim
	if err := cmp.Or(refuseTextAs(file.contentName, nil, in.Content), p.env.Revisions.Check(p.Draft, claim)); err != nil {
		return err
	}
	data, err := p.created(claim.Path, in)
	if err != nil {
		return err
	}
	return p.Put(claim.Path.Abs, change.NewFile(data, in.Encoding))
}

// created returns the bytes of a new file.
func (p *proposal) created(path workspace.Path, in writeInput) ([]byte, error) {
	form, err := text.Named(in.Encoding)
	if err != nil {
		return nil, err
	}
	content := withoutMark(form, in.Content)
	if err := p.vet(path, nil, content); err != nil {
		return nil, err
	}
	if in.Newline != "" {
		content = text.WithEnding(content, in.ending())
	}
	data, err := form.Encode([]byte(content))
	return data, cmp.Or(err, checkSize(path, data))
}

func (p *proposal) replace(file textTarget, in writeInput) error {
	claim := file.Claim
	node, raw, err := p.load(claim)
	if raw != nil { // no revision would help, so this comes first
		err = cmp.Or(refuseTextAs(file.contentName, raw, in.Content), err)
	}
	if err != nil {
		return err
	}
	doc, err := p.replaced(claim.Path, raw, in)
	if err != nil {
		return err
	}
	return p.save(&textFile{Doc: doc, path: claim.Path, node: node, encoding: in.Encoding})
}

// replaced returns the new text in the form and with the endings of the old.
func (p *proposal) replaced(path workspace.Path, raw []byte, in writeInput) (text.Doc, error) {
	doc, err := overwritten(raw, in.Encoding)
	if err != nil {
		return doc, err
	}
	doc.Form.CR = doc.Form.CR && in.Newline == ""
	content := withoutMark(doc.Form, in.Content)
	if err := doc.Admit(content); err != nil {
		return doc, fmt.Errorf("%s: %w", path.Name, err)
	}
	if err := p.vet(path, doc.Body, content); err != nil {
		return doc, err
	}
	switch ending := cmp.Or(in.ending(), text.Ending(doc.Body)); {
	case ending != "":
		doc.Body = []byte(text.WithEnding(content, ending))
	case strings.Contains(content, text.CRLF):
		doc.Body = []byte(content) // mixed endings, spelled out
	default:
		doc.Body = text.Replace(doc.Body, text.Splice{Span: text.Span{End: len(doc.Body)}, Text: content})
	}
	return doc, nil
}

// overwritten returns the text that a write replaces, in the form that the new
// text gets: the file's own, unless the call names a different one.
func overwritten(raw []byte, encoding string) (text.Doc, error) {
	own, err := text.Detect(raw, encoding)
	if err != nil {
		return text.Doc{}, err
	}
	named, _ := text.Named(encoding)
	// "utf-8" and "utf-16" leave the mark and the byte order as they are.
	keep := own.Name == named.Name || strings.HasPrefix(own.Name, strings.ToLower(encoding))
	readAs := encoding
	if own.Mark == "" && named.Mark != "" && bytes.IndexByte(raw, 0) < 0 {
		keep, readAs = false, "" // a plain file that becomes a marked one
	}
	doc, _ := text.Decode(raw, readAs) // what is not text has no endings to keep
	doc.Form = named
	if keep {
		doc.Form = own
	}
	return doc, nil
}

// withoutMark keeps a mark in the content from doubling the form's own.
func withoutMark(form text.Form, content string) string {
	if form.Mark == "" {
		return content
	}
	return strings.TrimPrefix(content, "\uFEFF")
}
