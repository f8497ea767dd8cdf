package write

import (
	"cmp"
	"maps"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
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

// noteAll adds one note for a list of names, if there are any.
func (p *proposal) noteAll(what string, names []string) {
	if len(names) > 0 {
		p.note("%s: %s", what, someOf(names))
	}
}

// leaveOut lists a file that the batch goes on without.
func (p *proposal) leaveOut(reason, name string) {
	if p.left == nil {
		p.left = map[string][]string{}
	}
	p.left[reason] = append(p.left[reason], name)
}

func (p *proposal) noteLeftOut() {
	const mostListed = 100
	for _, reason := range slices.Sorted(maps.Keys(p.left)) {
		p.note("%s: %s", reason, text.SomeOf(slices.Compact(slices.Sorted(slices.Values(p.left[reason]))), mostListed))
	}
	p.left = nil
}

func someOf(names []string) string { return text.SomeOf(names, 10) }

// refuseEmpty keeps an empty entry of a list from meaning the project root.
func refuseEmpty(typed string) error {
	if typed == "" {
		return fault.New(fault.Invalid, "paths has an empty entry. Name a path, or leave the entry out.")
	}
	return nil
}
