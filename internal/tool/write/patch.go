package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/patch"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

type patchInput struct {
	Patch    string    `json:"patch" min:"1"`
	Expected revisions `json:"expected_sha256,omitempty" jsonschema:"path to revision, for files not read here"`
	Encoding string    `json:"encoding,omitempty"`
}

func patchTool() *tool.Tool {
	return tool.Changer(tool.Spec{
		Name:        "apply_patch",
		Description: "Apply a unified diff, or a *** Begin Patch block, to files that you have read. It may add, delete and rename files. All or none.",
	}, applyPatch)
}

// patcher works through a patch. Each part reads the disk as it was, which lets
// names swap, or else what an earlier part made of the same file.
type patcher struct {
	*proposal
	encoding string
	files    []*patched
	// onDisk and made find a file by the path it has, and by the one it is to get.
	onDisk, made map[string]*patched
}

// patched is a file that the patch touches. Its node stays where it is until the end.
type patched struct {
	textFile
	// original and mode are what a copy gets, whatever earlier parts did.
	original []byte
	mode     fs.FileMode
	// to is empty once the file is deleted.
	to      string
	decoded bool
}

func applyPatch(ctx context.Context, env *tool.Env, in patchInput) (change.Plan, error) {
	p := &patcher{proposal: newProposal(env), encoding: in.Encoding, onDisk: map[string]*patched{}, made: map[string]*patched{}}
	files, err := patch.Parse(in.Patch, p.exists)
	if err != nil {
		return change.Plan{}, err
	}
	parts, err := p.resolve(files, in.Expected)
	if err != nil {
		return change.Plan{}, err
	}
	for _, part := range parts {
		if err := p.apply(ctx, part); err != nil {
			return change.Plan{}, err
		}
	}
	if err := p.finish(); err != nil {
		return change.Plan{}, err
	}
	return p.plan()
}

func (p *patcher) apply(ctx context.Context, part patchPart) error {
	if part.From == "" {
		return p.add(part)
	}
	file, err := p.source(part)
	if err != nil {
		return err
	}
	if err := p.applyHunks(ctx, file, part.File); err != nil {
		return fmt.Errorf("%s: %w", file.path.Name, err)
	}
	if file.decoded && kindByName(part.to.Name) != kindByName(part.from.Path.Name) {
		if err := refuseTextAs(part.to.Name, nil, string(file.Body)); err != nil {
			return err
		}
	}
	setExecutable(file.node, part.Executable)
	if part.to.Abs != part.from.Path.Abs {
		delete(p.made, file.to)
		file.to, p.made[part.to.Abs] = part.to.Abs, file
	}
	return nil
}

// source returns the file that a part changes.
func (p *patcher) source(part patchPart) (*patched, error) {
	abs := part.from.Path.Abs
	file := p.onDisk[abs]
	if made := p.made[abs]; made != nil && !part.Copy && (file != nil || part.from.Path.Info == nil) {
		file = made
	}
	if file == nil {
		node, raw, err := p.loadOrLink(part)
		if err != nil {
			return nil, err
		}
		file = &patched{textFile: textFile{path: part.from.Path, node: node, encoding: p.encoding}, original: raw, mode: node.State().Mode, to: abs}
		p.onDisk[abs], p.files = file, append(p.files, file)
	}
	if part.Copy {
		node := change.NewFile(file.original, p.encoding)
		node.SetMode(file.mode.Perm())
		file = &patched{textFile: textFile{path: part.to, node: node, encoding: p.encoding}, original: file.original}
		p.files = append(p.files, file)
	} else if file.to != abs {
		return nil, fault.New(fault.Conflict, "the patch changes %s after deleting or moving it. Give each file one part.", file.path.Name)
	}
	return file, nil
}

// loadOrLink is load, except that a link is moved or deleted as a link.
func (p *patcher) loadOrLink(part patchPart) (*change.Node, []byte, error) {
	if node, _ := p.Find(part.from.Path.Abs); node != nil && node.State().Kind == change.Link && len(part.Hunks) == 0 && part.Executable == nil {
		return node, nil, nil
	}
	// Its diff would show what a private file holds.
	if err := p.env.Files.Check(part.from.Path.Abs, workspace.Read); err != nil {
		return nil, nil, err
	}
	return p.load(part.from)
}

func (f *patched) decode() error {
	if f.decoded {
		return nil
	}
	if err := refuseNonText(f.path.Name, f.original); err != nil {
		return err
	}
	doc, err := text.Decode(f.original, f.encoding)
	f.Doc, f.decoded = doc, err == nil
	return err
}

func (p *patcher) applyHunks(ctx context.Context, file *patched, part patch.File) error {
	if len(part.Hunks) == 0 {
		return nil
	}
	added := part.Added()
	if err := file.decode(); err != nil {
		return err
	}
	if err := file.Admit(added); err != nil {
		return err
	}
	body, err := patch.Apply(ctx, file.Doc, part.Hunks)
	if miss, ok := errors.AsType[*patch.Miss](err); ok {
		return missed(file.Doc, err.Error(), miss.Old, miss.New)
	} else if err != nil {
		return err
	}
	if part.To == "" && len(body) > 0 {
		return fault.New(fault.NoMatch, "the patch deletes the file, but it has lines that the patch does not list, such as %q. List them all, or use file_delete.", text.Clip(text.Content(string(body[:text.LineEnd(body, 0)])), 80))
	}
	if slices.ContainsFunc(part.Hunks, func(h patch.Hunk) bool { return h.Miscounted }) {
		p.note("%s: a hunk's line counts are wrong, so its lines were taken as written", file.path.Name)
	}
	if slices.Equal(body, file.Body) && strings.Contains(added, text.CRLF) != (text.Ending(body) == text.CRLF) && added != "" {
		p.note("%s keeps its line endings; write with `newline` changes them", file.path.Name)
	}
	p.warnOfPlaceholder(file.path, file.Body, added)
	file.Body = body
	return nil
}

func (p *patcher) add(part patchPart) error {
	content := part.Added()
	if err := refuseTextAs(part.to.Name, nil, content); err != nil {
		return err
	}
	// A file that is deleted and added again is rewritten, and so stays the same file.
	file := p.onDisk[part.to.Abs]
	if file == nil || file.to != "" || file.node.State().Kind != change.File || file.decode() != nil {
		form, err := text.Named(p.encoding)
		if err != nil {
			return err
		}
		file = &patched{textFile: textFile{Doc: text.Doc{Form: form}, path: part.to, node: change.NewFile(nil, p.encoding), encoding: p.encoding}, decoded: true}
		p.files = append(p.files, file)
	}
	content = withoutMark(file.Form, content)
	if err := cmp.Or(file.Admit(content), p.vet(part.to, file.Body, content)); err != nil {
		return err
	}
	file.Body = text.Replace(file.Body, text.Splice{Span: text.Span{End: len(file.Body)}, Text: content})
	setExecutable(file.node, part.Executable)
	file.to, p.made[part.to.Abs] = part.to.Abs, file
	return nil
}

// setExecutable changes only what git records of a mode, so a private file stays private.
func setExecutable(node *change.Node, executable *bool) {
	switch mode := node.State().Mode; {
	case executable == nil:
	case *executable:
		node.SetMode(mode | mode&0o444>>2)
	default:
		node.SetMode(mode &^ 0o111)
	}
}

// finish saves the texts, then frees every name before any is taken.
func (p *patcher) finish() error {
	for _, file := range p.files {
		if file.decoded && file.to != "" {
			if err := p.save(&file.textFile); err != nil {
				return err
			}
		}
		if file.to != file.node.Origin() {
			p.Detach(file.node)
		}
	}
	for _, file := range p.files {
		if file.to != "" && file.to != file.node.Origin() {
			if err := p.Put(file.to, file.node); err != nil {
				return err
			}
		}
	}
	return nil
}
