package write

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
)

// revisions is an expected_sha256 argument: a digest or tag for each path.
type revisions map[string]string

// claims resolves the keys, in order. One that guards nothing is refused, or a
// typing mistake would silently switch a guard off.
func (p *proposal) claims(expected revisions, touched func(abs string) bool) ([]revision.Claim, error) {
	var claims []revision.Claim
	for _, key := range slices.Sorted(maps.Keys(expected)) {
		if strings.TrimSpace(expected[key]) == "" {
			continue
		}
		name, named, err := p.untag(key, expected[key])
		if err != nil {
			return nil, err
		}
		path, err := p.env.Files.Locate(name, workspace.Itself)
		if err == nil && !touched(path.Abs) {
			path, err = p.env.Files.Locate(name, workspace.Look)
		}
		if err != nil {
			return nil, err
		}
		if !touched(path.Abs) {
			return nil, fault.New(fault.Invalid, "expected_sha256 names %s, which this call does not touch. Correct the path, or leave it out.", text.Clip(key, 400))
		}
		claims = append(claims, revision.Claim{Path: path, Named: named})
	}
	return claims, nil
}

// checkAll checks the revisions that a batch names for the given paths or for
// files inside them. The draft must be untouched.
func (p *proposal) checkAll(expected revisions, paths map[string]bool) error {
	claims, err := p.claims(expected, func(abs string) bool { return paths[abs] || hasAbove(paths, abs) })
	for _, claim := range claims {
		err = cmp.Or(err, p.check(claim))
	}
	return err
}

// hasAbove reports whether the set holds a folder that abs lies in.
func hasAbove(folders map[string]bool, abs string) bool {
	for above := change.Parent(abs); above != abs; abs, above = above, change.Parent(above) {
		if folders[above] {
			return true
		}
	}
	return false
}

// check is the revision check of a file that a batch moves, copies or deletes whole.
func (p *proposal) check(claim revision.Claim) error {
	if claim.Named != "" {
		if err := p.env.Files.Check(claim.Path.Abs, workspace.Read); err != nil {
			return err
		}
		if info := claim.Path.Info; info != nil && info.Mode().IsRegular() && info.Size() > change.MaxEditable {
			return fault.New(fault.TooLarge, "%s is %s, and files over %s have no revision. Leave its revision out.", claim.Path.Name, text.Size(info.Size()), text.Size(change.MaxEditable))
		}
	}
	return p.env.Revisions.Check(p.Draft, claim)
}

// checkKnown checks a node against the revision that the conversation last saw
// of it, unless the call itself named one that holds.
func (p *proposal) checkKnown(node *change.Node) error {
	if node.State().Hash != "" {
		return nil
	}
	return p.check(revision.Claim{Path: workspace.Path{Abs: node.Origin(), Name: p.name(node.Origin())}})
}

// pin takes the revision of a small file that is about to be dropped, so that a
// save during the question is `stale` and not lost.
func (p *proposal) pin(node *change.Node) error {
	if state := node.State(); state.Kind != change.File || state.Size > revision.MaxKept {
		return nil
	}
	if _, err := p.Digest(node); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}
