package write

import (
	"cmp"
	"context"

	"tend/internal/change"
	"tend/internal/fault"
	"tend/internal/revision"
	"tend/internal/text"
	"tend/internal/workspace"
)

// carry is the access of a move or a rename.
const carry = workspace.Read | workspace.Change | workspace.Itself

// existing returns the node at a claimed path, and checks the revision that the
// claim names, if any.
func (p *proposal) existing(claim revision.Claim) (*change.Node, error) {
	if claim.Named != "" {
		if err := p.check(claim); err != nil {
			return nil, err
		}
	}
	node, err := p.Find(claim.Path.Abs)
	if node == nil {
		return nil, cmp.Or(err, workspace.Missing(claim.Path))
	}
	return node, nil
}

// glob returns the paths that match, and notes where it could not look.
func (p *proposal) glob(ctx context.Context, pattern string, access workspace.Access) ([]string, error) {
	matches, err := p.env.Files.Glob(ctx, pattern, access)
	p.noteAll("not searched, being private, protected or unreadable", matches.Closed)
	return matches.Paths, err
}

// matched applies the rules to a path that a glob found.
func (p *proposal) matched(abs string, access workspace.Access) (revision.Claim, error) {
	return revision.Claim{Path: workspace.Path{Abs: abs, Name: p.name(abs)}}, p.env.Files.Check(abs, access)
}

// noteAll adds one note for a list of names, if there are any.
func (p *proposal) noteAll(what string, names []string) {
	if len(names) > 0 {
		p.note("%s: %s", what, someOf(names))
	}
}

func someOf(names []string) string { return text.SomeOf(names, 10) }

// refuseEmpty keeps an empty entry of a list from meaning the project root.
func refuseEmpty(typed string) error {
	if typed == "" {
		return fault.New(fault.Invalid, "paths has an empty entry. Name a path, or leave the entry out.")
	}
	return nil
}
