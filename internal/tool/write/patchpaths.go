package write

import (
	"path/filepath"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/files/patch"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
)

// patchPart is one file's part of a patch, with its names resolved.
type patchPart struct {
	patch.File
	from revision.Claim
	to   workspace.Path
}

// resolve passes every name of a patch through the rules, and gives each source
// the revision that the call names for it.
func (p *proposal) resolve(files []patch.File, expected revisions) ([]patchPart, error) {
	parts := make([]patchPart, len(files))
	touched := map[string]bool{}
	for i, file := range files {
		var err error
		parts[i], err = p.resolvePart(file, expected)
		if err != nil {
			return nil, err
		}
		touched[parts[i].from.Path.Abs], touched[parts[i].to.Abs] = true, true
	}
	claims, err := p.claims(expected, func(abs string) bool { return touched[abs] })
	if err != nil {
		return nil, err
	}
	named := map[string]string{}
	for _, claim := range claims {
		named[claim.Path.Abs] = claim.Named
	}
	for i := range parts {
		from := &parts[i].from
		from.Named, err = oneRevision(from.Path.Name, from.Named, named[from.Path.Abs])
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func (p *proposal) resolvePart(file patch.File, expected revisions) (patchPart, error) {
	part := patchPart{File: file}
	var err error
	if file.Candidates != nil {
		part.From, err = p.choose(file.Candidates, expected)
		if err != nil {
			return part, err
		}
		part.To = part.From
	}
	from, _ := revision.CutTag(part.From)
	to, _ := revision.CutTag(part.To)
	if part.From != "" {
		access := workspace.Read | workspace.Change
		if part.Copy {
			access = workspace.Read
		} else if from != to {
			access = carry
		}
		part.from, err = p.claim(part.From, "", access, revision.Exact)
		if err != nil {
			return part, err
		}
	}
	switch {
	case from == to:
		part.to = part.from.Path
		if part.to.Info == nil && part.from.Named == "" && part.OnlyAdds() {
			part.From = "" // a new file, written without /dev/null
		}
	case strings.HasSuffix(part.To, "/"):
		err = fault.New(fault.Invalid, "%s names a folder. Add the file's name.", part.To)
	case part.To != "":
		part.to, err = p.env.Files.Resolve(part.To, workspace.Change|workspace.Itself)
		if err == nil {
			err = p.refuseWayInside(part.to.Abs)
		}
		if err == nil && part.to.Abs == part.from.Path.Abs && !part.Copy {
			part.to.Abs = filepath.Join(change.Parent(part.to.Abs), filepath.Base(part.To)) // another spelling
		}
	}
	return part, err
}

// exists reports whether a name of a patch is taken, in the folders that tend may use.
func (p *proposal) exists(name string) bool {
	name, _ = revision.CutTag(name)
	path, err := p.env.Files.Resolve(name, workspace.Itself)
	return err == nil && path.Info != nil
}

// choose picks the file that a diff of two names is for: the only one that
// exists, or the only one whose revision the call gives.
func (p *proposal) choose(candidates []string, expected revisions) (string, error) {
	var present, guarded []string
	for _, name := range candidates {
		if path, err := p.env.Files.Resolve(name, workspace.Look); err == nil && path.Info != nil {
			present = append(present, name)
			if expected[name] != "" || expected[path.Name] != "" {
				guarded = append(guarded, name)
			}
		}
	}
	switch {
	case len(present) == 0:
		return candidates[0], nil
	case len(present) == 1:
		return present[0], nil
	case len(guarded) == 1:
		return guarded[0], nil
	}
	return "", fault.New(fault.Ambiguous, "the diff could be for any of %s. Put the file to change after both --- and +++.", someOf(present))
}
