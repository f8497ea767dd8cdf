package write

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

type replaceInput struct {
	Pattern     string `json:"pattern" min:"1"`
	Replacement string `json:"replacement"`
	Literal     bool   `json:"literal,omitempty"`
	IgnoreCase  bool   `json:"ignore_case,omitempty" unlisted:""`
	Path        string `json:"path,omitempty"`
	Glob        string `json:"glob,omitempty"`
}

func replaceTool() *tool.Tool {
	return tool.Changer(tool.Spec{
		Name: "replace", Core: true,
		Description: "Replace all that grep would match, across files. ${1} is a group.",
	}, replaceMatches)
}

func replaceMatches(ctx context.Context, env *tool.Env, in replaceInput) (change.Plan, error) {
	s, err := newSubstitution(ctx, in)
	if err != nil {
		return change.Plan{}, err
	}
	p := newProposal(env)
	paths, err := p.matchingFiles(ctx, in)
	if err != nil {
		return change.Plan{}, err
	}
	var left []string
	var firstRefusal error
	places, files := 0, 0
	for _, abs := range paths {
		count, err := p.substitute(ctx, abs, s)
		switch {
		case ctx.Err() != nil:
			return change.Plan{}, ctx.Err()
		case fault.Is(err, fault.Unsupported), fault.Is(err, fault.Protected), fault.Is(err, fault.TooLarge):
			cause, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(fault.From(err).Message, p.name(abs)), ": "), ". ")
			left = append(left, fmt.Sprintf("%s (%s)", p.name(abs), cause))
			firstRefusal = cmp.Or(firstRefusal, err)
		case err != nil:
			return change.Plan{}, err
		case count > 0:
			places += count
			files++
		}
	}
	switch {
	case files == 0 && len(left) > 1:
		return change.Plan{}, fmt.Errorf("none of the files that match can be changed: %s. %w", someOf(left), firstRefusal)
	case files == 0 && firstRefusal != nil:
		return change.Plan{}, firstRefusal
	case files == 0:
		return change.Plan{}, fault.New(fault.NoMatch, "%s", strings.Join(append([]string{"nothing matches, so nothing was changed. Try the pattern with grep."}, p.notes...), "\n"))
	}
	p.note("replaced %s in %s", text.Count(places, "place"), text.Count(files, "file"))
	p.noteAll("these match, and were left as they are", left)
	return p.plan()
}

// substitute replaces the matches in one file, whatever was read of it before, and counts them.
func (p *proposal) substitute(ctx context.Context, abs string, s *substitution) (int, error) {
	path := workspace.Path{Abs: abs, Name: p.name(abs)}
	if err := p.env.Files.Check(abs, workspace.Read|workspace.Change); err != nil {
		return 0, err
	}
	node, err := p.Find(abs)
	if node == nil {
		return 0, err
	}
	raw, err := p.Content(node)
	if err != nil {
		return 0, err
	}
	if isProse(path.Name, raw) {
		return p.substituteProse(ctx, path, node, raw, s)
	}
	doc, err := text.Decode(raw, "")
	if err = cmp.Or(refuseNonText(path.Name, raw), err); err == nil {
		err = doc.Admit(s.template)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path.Name, err)
	}
	file := &textFile{Doc: doc, path: path, node: node}
	splices := s.splices(file.Body)
	if err := checkGrowth(file, splices); err != nil || len(splices) == 0 {
		return 0, err
	}
	file.Body = text.ReplaceAll(file.Body, splices)
	return len(splices), p.save(file)
}
