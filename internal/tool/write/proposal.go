package write

import (
	"cmp"
	"fmt"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

// proposal is a change in the making.
type proposal struct {
	*change.Draft
	env      *tool.Env
	warnings []string
	notes    []string
	parts    []change.Part
	// left has the names that a batch leaves out, by the reason.
	left     map[string][]string
	archives map[string]*archiveFile
}

func newProposal(env *tool.Env) *proposal {
	return &proposal{Draft: change.NewDraft(env.Files.Name), env: env}
}

// newProposalIn starts a change in another tree than the disk.
func newProposalIn(env *tool.Env, tree change.Tree, name func(path string) string) *proposal {
	return &proposal{Draft: change.NewDraftOf(tree, name), env: env}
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
	p.noteLeftOut()
	items, err := p.Items()
	return change.Plan{Items: items, Parts: p.parts, Warnings: p.warnings, Notes: p.notes}, err
}

// claim resolves a path that may end in #TAG.
func (p *proposal) claim(typed, expected string, access workspace.Access, need revision.Need) (revision.Claim, error) {
	name, named, err := p.untag(typed, expected)
	if err := cmp.Or(err, p.refusePart(typed)); err != nil {
		return revision.Claim{}, err
	}
	path, err := p.env.Files.Resolve(name, access)
	if err == nil && path.Info == nil {
		err = p.refuseWayInside(path.Abs)
	}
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
