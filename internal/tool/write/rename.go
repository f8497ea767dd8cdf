package write

import (
	"context"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

type renameInput struct {
	Items   []renameItem `json:"items,omitempty"`
	Glob    string       `json:"glob,omitempty" jsonschema:"instead of items; matched from the project root"`
	Match   string       `json:"match,omitempty" jsonschema:"RE2, applied to each base name"`
	Replace *string      `json:"replace,omitempty" jsonschema:"${1} is the first group"`

	UpdateReferences bool `json:"update_references,omitempty" jsonschema:"also rewrite the paths in REAPER projects, Markdown, HTML and playlists"`
}

type renameItem struct {
	Path string `json:"path" min:"1"`
	Name string `json:"name" min:"1" jsonschema:"the new name, without a folder"`
}

func renameTool() *tool.Tool {
	return tool.Changer(tool.Spec{
		Name: "file_rename", Organize: true,
		Description: "Rename files and folders where they are: by items, or by glob, match and replace. All at once or not at all; nothing is replaced.",
	}, rename)
}

func rename(ctx context.Context, env *tool.Env, in renameInput) (change.Plan, error) {
	p := newProposal(env)
	var all []*transfer
	var err error
	switch {
	case len(in.Items) > 0 && in.Glob+in.Match == "" && (in.Replace == nil || *in.Replace == ""):
		all, err = p.listedRenames(in.Items)
	case len(in.Items) == 0 && in.Glob != "" && in.Match != "" && in.Replace != nil:
		all, err = p.patternRenames(ctx, in.Glob, in.Match, *in.Replace)
	default:
		err = fault.New(fault.Invalid, "give either items, or all three of glob, match and replace.")
	}
	if err == nil {
		err = p.renameAll(all)
	}
	if err == nil {
		err = p.followReferences(ctx, all, in.UpdateReferences)
	}
	if err != nil {
		return change.Plan{}, err
	}
	return p.plan()
}

func (p *proposal) listedRenames(items []renameItem) ([]*transfer, error) {
	all := make([]*transfer, len(items))
	for i, item := range items {
		claim, err := p.claim(item.Path, "", carry, revision.IfKnown)
		if err != nil {
			return nil, err
		}
		all[i], err = p.renaming(claim, item.Name)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (p *proposal) patternRenames(ctx context.Context, glob, match, replace string) ([]*transfer, error) {
	pattern, err := regexp.Compile(match)
	if err != nil {
		return nil, fault.New(fault.Invalid, "match is not an RE2 pattern (%v). Correct it.", err)
	}
	if err := checkGroups(pattern, replace); err != nil {
		return nil, err
	}
	globs := &globbing{proposal: p, access: carry}
	paths, err := globs.find(ctx, glob)
	if err != nil {
		return nil, err
	}
	var all []*transfer
	var unmatched []string
	for _, abs := range paths {
		name := filepath.Base(abs)
		if !pattern.MatchString(name) {
			name = workspace.Spelling(name, false)
		}
		if !pattern.MatchString(name) {
			unmatched = append(unmatched, name)
			continue
		}
		admitted, err := globs.admit(ctx, abs)
		if err != nil {
			return nil, err
		}
		if !admitted {
			continue
		}
		t, err := p.renaming(p.claimOf(abs), pattern.ReplaceAllString(name, replace))
		if err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	if err := globs.finish(len(all)); err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, fault.New(fault.NoMatch, "match fits none of the names that the glob found: %s. It applies to a name without its folder.", someOf(unmatched))
	}
	p.noteAll("left alone, as match does not fit", unmatched)
	return all, nil
}

// checkGroups refuses a reference that would silently turn into nothing.
func checkGroups(pattern *regexp.Regexp, replace string) error {
	references := regexp.MustCompile(`\$\$|\$\{([\pL\p{Nd}_]+)\}|\$([\pL\p{Nd}_]+)|\\\d`)
	for _, found := range references.FindAllStringSubmatch(replace, -1) {
		group := found[1] + found[2]
		number, err := strconv.Atoi(group)
		numbered := err == nil && number <= pattern.NumSubexp() && strconv.Itoa(number) == group
		if found[0] != "$$" && !numbered && pattern.SubexpIndex(group) < 0 {
			return fault.New(fault.Invalid, "%s in replace names no group of match, which has %s. Write a group as ${1}, as in ${1}_x, and a dollar sign as $$.", found[0], text.Count(pattern.NumSubexp(), "group"))
		}
	}
	return nil
}

func (p *proposal) renaming(claim revision.Claim, name string) (*transfer, error) {
	if strings.TrimSpace(name) == "" || name == "." || name == ".." || strings.ContainsAny(filepath.ToSlash(name), "/\x00") {
		return nil, fault.New(fault.Invalid, "%s would be called %q, which is not a name. Give a name without a folder; file_move changes folders.", claim.Path.Name, text.Clip(name, 300))
	}
	t := &transfer{claim: claim, name: name, to: filepath.Join(change.Parent(claim.Path.Abs), name)}
	err := p.env.Files.Check(t.to, workspace.Change)
	if err == nil && !strings.Contains(filepath.Base(t.from()), ":") {
		err = p.refuseWayInside(t.to)
	}
	return t, err
}

// renameAll puts each node back into its own folder, which may be renamed too.
func (p *proposal) renameAll(all []*transfer) error {
	var err error
	for _, t := range all {
		t.node, err = p.existing(t.claim)
		if err != nil {
			return err
		}
	}
	all, err = p.distinct(all)
	if err != nil {
		return err
	}
	all, err = p.departing(all)
	if err != nil {
		return err
	}
	homes := make([]*change.Node, len(all))
	for i, t := range all {
		homes[i] = t.node.Parent()
		p.Detach(t.node)
	}
	for i, t := range all {
		if err := p.refuseLookalike(homes[i], t); err != nil {
			return err
		}
		if err := p.PutIn(homes[i], t.name, t.node); err != nil {
			return err
		}
	}
	return nil
}

// refuseLookalike keeps a folder from getting two names that look the same.
func (p *proposal) refuseLookalike(folder *change.Node, t *transfer) error {
	spelled := p.env.Files.Spelled(change.Parent(t.to), t.name)
	if spelled == t.to {
		return nil
	}
	twin, err := p.Child(folder, filepath.Base(spelled))
	if twin != nil && !twin.Arrived() {
		return fault.New(fault.Exists, "%s already exists, with the same name in another spelling. Choose another name.", p.name(spelled))
	}
	return err
}
