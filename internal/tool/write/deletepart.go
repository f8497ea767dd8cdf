package write

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/revision"
)

// deleteParts plans the deletion of entries and cells, with one rewrite of each file.
func (p *proposal) deleteParts(ctx context.Context, parts []*inside, recursive bool) error {
	var containers []*container
	for _, at := range parts {
		i := slices.IndexFunc(containers, func(c *container) bool { return c.path.Abs == at.path.Abs })
		if i < 0 {
			c, err := p.openContainer(ctx, at)
			if err != nil {
				return err
			}
			i, containers = len(containers), append(containers, c)
		}
		if err := p.deletePart(containers[i], at, recursive); err != nil {
			return err
		}
	}
	for _, c := range containers {
		if err := p.rewrite(ctx, c, ""); err != nil {
			return err
		}
	}
	return nil
}

func (p *proposal) deletePart(c *container, at *inside, recursive bool) error {
	part, claim, err := p.claimPart(c, at, revision.IfKnown)
	if err != nil {
		return err
	}
	// A call may name a part twice, so this check goes by the file and not by the draft.
	if err := p.env.Revisions.CheckPart(claim, part.Revision, part.Content); err != nil {
		return err
	}
	switch {
	case part.Revision == "":
		return missingPart(claim.Path, at)
	case part.Members > 0 && !recursive:
		return fault.New(fault.Invalid, "%s is a folder that holds %s. Set recursive to delete it with all that is in it.", claim.Path.Name, text.Count(part.Members, "item"))
	}
	node, err := c.inner.Find(claim.Path.Abs)
	if err != nil || node == nil {
		return err
	}
	c.inner.Detach(node)
	c.parts = append(c.parts, part)
	return nil
}

// sortOutParts takes the paths that lead into files, with their revisions, out of a call.
func (p *proposal) sortOutParts(in deleteInput) (deleteInput, []*inside, error) {
	var parts []*inside
	rest := deleteInput{Recursive: in.Recursive, Expected: maps.Clone(in.Expected)}
	for _, typed := range in.Paths {
		if !strings.Contains(typed, ":") {
			rest.Paths = append(rest.Paths, typed)
			continue
		}
		untagged, _ := revision.CutTag(typed)
		at, err := p.inside(typed, cmp.Or(in.Expected[typed], in.Expected[untagged]))
		if err != nil {
			return in, nil, err
		}
		if at == nil || at.selector == "" {
			rest.Paths = append(rest.Paths, typed)
			continue
		}
		parts = append(parts, at)
		delete(rest.Expected, typed)
		delete(rest.Expected, untagged)
	}
	return rest, parts, nil
}
