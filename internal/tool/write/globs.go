package write

import (
	"cmp"
	"context"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
)

// globbing finds the files of a batch's globs. A glob without a match, or a
// match that the rules keep back, fails the batch only if nothing else is left.
type globbing struct {
	*proposal
	access          workspace.Access
	empty, withheld []string
	// miss and refusal are the first errors of each kind.
	miss, refusal error
	matched       bool
}

// find returns the paths that match, and notes where it could not look.
func (g *globbing) find(ctx context.Context, pattern string) ([]string, error) {
	matches, err := g.env.Files.Glob(ctx, pattern, g.access)
	if fault.Is(err, fault.NotFound) {
		g.empty = append(g.empty, text.Clip(pattern, 200))
		g.miss = cmp.Or(g.miss, err)
		return nil, nil
	}
	g.matched = true
	g.noteAll("not searched, being private, protected or unreadable", matches.Closed)
	return matches.Paths, err
}

// admit reports whether the rules let a match into the batch.
func (g *globbing) admit(ctx context.Context, abs string) (bool, error) {
	name := g.name(abs)
	err := g.env.Files.Check(abs, g.access)
	if err == nil {
		var node *change.Node
		node, err = g.Find(abs)
		if node != nil && node.State().Kind == change.Folder && g.access&workspace.Change != 0 { // a copy goes without that file
			name += "/ (for a file in it)"
			err = g.refusePrivateWithin(ctx, node)
		}
	}
	if !fault.Is(err, fault.Private) && !fault.Is(err, fault.Protected) {
		return err == nil, err
	}
	g.withheld = append(g.withheld, name)
	g.refusal = cmp.Or(g.refusal, err)
	return false, nil
}

func (g *globbing) refusePrivateWithin(ctx context.Context, folder *change.Node) error {
	held, _ := g.Children(folder) // an unreadable folder is for the batch itself to report
	for _, node := range held {
		err := cmp.Or(ctx.Err(), g.env.Files.Check(node.Origin(), workspace.Read))
		if err == nil && node.State().Kind == change.Folder {
			err = g.refusePrivateWithin(ctx, node)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// finish says what was left out of a batch that has this many items.
func (g *globbing) finish(items int) error {
	switch {
	case items == 0 && g.refusal != nil:
		return g.refusal
	case items == 0 && !g.matched:
		return g.miss
	}
	slices.Sort(g.withheld)
	g.noteAll("nothing matches", g.empty)
	g.noteAll("left out, being private or protected", slices.Compact(g.withheld))
	return nil
}

// claimOf is the claim on a path that a glob found.
func (p *proposal) claimOf(abs string) revision.Claim {
	return revision.Claim{Path: workspace.Path{Abs: abs, Name: p.name(abs)}}
}
