package write

import (
	"cmp"
	"fmt"
	"strings"

	"tend/internal/change"
	"tend/internal/fault"
	"tend/internal/revision"
	"tend/internal/text"
	"tend/internal/tool"
	"tend/internal/workspace"
)

// proposal is a change in the making.
type proposal struct {
	*change.Draft
	env      *tool.Env
	warnings []string
	notes    []string
	parts    []change.Part
}

func newProposal(env *tool.Env) *proposal {
	if env.Elsewhere != nil {
		return &proposal{Draft: remoteDraft(env.Elsewhere), env: env}
	}
	return &proposal{Draft: change.NewDraft(env.Files.Name), env: env}
}

func (p *proposal) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

func (p *proposal) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

func (p *proposal) name(abs string) string { return p.env.Files.Name(abs) }

// plan returns all that was done to the draft.
func (p *proposal) plan() (change.Plan, error) {
	items, err := p.Items()
	return change.Plan{Items: items, Parts: p.parts, Warnings: p.warnings, Notes: p.notes}, err
}

// claim resolves a path that may end in #TAG.
func (p *proposal) claim(typed, expected string, access workspace.Access, need revision.Need) (revision.Claim, error) {
	if p.env.Elsewhere != nil {
		return remoteClaim(p.env.Elsewhere, expected, need)
	}
	name, named, err := p.untag(typed, expected)
	if err := cmp.Or(err, p.refusePart(typed)); err != nil {
		return revision.Claim{}, err
	}
	path, err := p.env.Files.Resolve(name, access)
	return revision.Claim{Path: path, Named: named, Need: need}, err
}

// untag splits off a #TAG, and joins it with the revision that the call names
// apart. A file that has the whole name wins.
func (p *proposal) untag(typed, expected string) (name, named string, err error) {
	name, tag := revision.CutTag(typed)
	if tag != "" {
		if whole, err := p.env.Files.Locate(typed, workspace.Itself); err == nil && whole.Info != nil {
			name, tag = typed, ""
		}
	}
	named, err = oneRevision(name, tag, expected)
	return name, named, err
}

func oneRevision(name, tag, expected string) (string, error) {
	if tag != "" && expected != "" && !strings.EqualFold(change.Tag(tag), change.Tag(strings.TrimPrefix(expected, "#"))) {
		return "", fault.New(fault.Invalid, "the tag of %s and expected_sha256 name different revisions. Give one of them.", name)
	}
	return cmp.Or(expected, tag), nil
}

// textFile is an existing file that is open for editing.
type textFile struct {
	text.Doc
	path     workspace.Path
	node     *change.Node
	encoding string
}

// open reads the claimed file, checks the claim and decodes the file.
func (p *proposal) open(claim revision.Claim, encoding string) (*textFile, error) {
	node, raw, err := p.load(claim)
	if err != nil {
		return nil, err
	}
	doc, err := text.Decode(raw, encoding)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", claim.Path.Name, err)
	}
	return &textFile{Doc: doc, path: claim.Path, node: node, encoding: encoding}, nil
}

// load reads the claimed file and checks the claim.
func (p *proposal) load(claim revision.Claim) (*change.Node, []byte, error) {
	// Its diff would show what a private file holds. A remote one was checked when it was opened.
	if err := p.env.Files.Check(claim.Path.Abs, workspace.Read); err != nil && p.env.Elsewhere == nil {
		return nil, nil, err
	}
	node, err := p.Find(claim.Path.Abs)
	if err != nil {
		return nil, nil, err
	}
	if node == nil || node.State().Kind != change.File {
		if claim.Path.Info == nil && claim.Named != "" {
			err = p.env.Revisions.Check(p.Draft, claim)
		}
		return nil, nil, cmp.Or(err, claim.Path.MustBeFile(), workspace.Missing(claim.Path))
	}
	raw, err := p.Content(node)
	if err == nil {
		err = p.env.Revisions.Check(p.Draft, claim)
	}
	return node, raw, err
}

// save gives the file the text that is now in its Body.
func (p *proposal) save(file *textFile) error {
	data, err := file.Form.Encode(file.Body)
	if err != nil {
		return fmt.Errorf("%s: %w", file.path.Name, err)
	}
	return p.setContent(file.path, file.node, data, file.encoding)
}

func (p *proposal) setContent(path workspace.Path, node *change.Node, data []byte, encoding string) error {
	if err := checkSize(path, data); err != nil {
		return err
	}
	if node.State().Mode&0o222 == 0 {
		p.warn("%s is marked read-only", path.Name)
	}
	if links := node.State().Links; links > 1 {
		p.warn("%s has %s, which will change too", path.Name, text.Count(links-1, "other hard link"))
	}
	node.SetContent(data, encoding)
	return nil
}

func checkSize(path workspace.Path, data []byte) error {
	if len(data) > change.MaxEditable {
		return fault.New(fault.TooLarge, "%s would be %s, and tools write at most %s. Split it, or use a command.", path.Name, text.Size(int64(len(data))), text.Size(change.MaxEditable))
	}
	return nil
}
