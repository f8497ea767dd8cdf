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
	"tend/internal/format"
)

// deleteParts plans the deletion of entries and cells, with one rewrite of each file.
func (p *proposal) deleteParts(ctx context.Context, parts []*inside, recursive bool) error {
	var containers []*container
	for _, at := range parts {
		i := slices.IndexFunc(containers, func(c *container) bool { return c.path.Abs == at.path.Abs })
		if i < 0 {
			c, err := p.openContainer(at)
			if err != nil {
				return err
			}
			i, containers = len(containers), append(containers, c)
		}
		if err := p.doom(ctx, containers[i], at, recursive); err != nil {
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

func (p *proposal) doom(ctx context.Context, c *container, at *inside, recursive bool) error {
	part, path, err := p.claimPart(ctx, c, at, revision.IfKnown)
	switch {
	case err != nil:
		return err
	case part.Revision == "":
		return missingPart(path, at)
	case part.Members > 0 && !recursive:
		return fault.New(fault.Invalid, "%s is a folder that holds %s. Set recursive to delete it with all that is in it.", path.Name, text.Count(part.Members, "item"))
	case !slices.ContainsFunc(c.edits, func(e format.Edit) bool { return e.Name == part.Name }):
		c.edits, c.parts = append(c.edits, format.Edit{Name: part.Name, Delete: true}), append(c.parts, part)
	}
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
