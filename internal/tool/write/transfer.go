package write

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
)

type transferInput struct {
	Items      []transferItem `json:"items" min:"1"`
	OnConflict onConflict     `json:"on_conflict,omitempty" enum:"fail,skip,keep_both,replace"`
	Expected   revisions      `json:"expected_sha256,omitempty" jsonschema:"path to revision"`
}

type transferItem struct {
	From string `json:"from,omitempty"`
	Glob string `json:"glob,omitempty" jsonschema:"instead of from; matched from the project root"`
	To   string `json:"to,omitempty" jsonschema:"the new path; into it if it is a folder or ends in /"`

	Template string `json:"template,omitempty" jsonschema:"instead of to: Photos/{taken:YYYY}/{taken:MM}/{name}. Fields: name, stem, ext, taken, modified, and tags such as artist, album, title, track. A file that lacks one stays"`
}

// transfer is one file, link or folder on its way.
type transfer struct {
	claim revision.Claim
	// name is what the source is called inside a destination folder.
	name   string
	target *target
	node   *change.Node
	to     string
}

func (t *transfer) from() string { return t.claim.Path.Abs }

// target is an item's `to`, in both of its readings.
type target struct {
	typed string
	// entry is the name itself, and folder where a link with that name leads.
	entry, folder workspace.Path
	slash         bool
}

// batch is what a call's items come to.
type batch struct {
	*proposal
	globs *globbing
	// transfers start on the disk, and unpacked in an archive.
	transfers, unpacked []*transfer
	packings            []*packing
	// count is how many sources were found, with those that a template leaves in place.
	count int
}

func (b *batch) add(ctx context.Context, item transferItem, whenTaken onConflict) error {
	if b.globs.access&workspace.Change == 0 {
		taken, err := b.addArchiveItem(ctx, item, whenTaken)
		if taken {
			return err
		}
	}
	var to *target
	var pattern template
	var err error
	if item.Template != "" {
		pattern, err = parseTemplate(item.Template)
	} else {
		to, err = b.target(item.To)
	}
	if err != nil {
		return err
	}
	found, err := b.sources(ctx, item, to, b.globs)
	b.count += len(found)
	if err == nil && pattern != nil {
		found, err = b.byTemplate(found, pattern, ctx.Err)
	}
	b.transfers = append(b.transfers, found...)
	return err
}

// transfers reads a batch against the disk as it is: what goes where. Every
// path passes the rules before any is reported missing.
func (p *proposal) transfers(ctx context.Context, in transferInput, access workspace.Access) (*batch, error) {
	if in.OnConflict == replaceIt && p.env.Files.Organize {
		return nil, fault.New(fault.NotAllowed, "the organize profile replaces nothing. Use on_conflict keep_both or skip.")
	}
	b := &batch{proposal: p, globs: &globbing{proposal: p, access: access}}
	for i, item := range in.Items {
		if (item.From == "") == (item.Glob == "") {
			return nil, fault.New(fault.Invalid, "items[%d] needs either from or glob, and not both.", i)
		}
		if (item.To == "") == (item.Template == "") {
			return nil, fault.New(fault.Invalid, "items[%d] needs either to or template, and not both.", i)
		}
		err := b.add(ctx, item, in.OnConflict)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
	}
	if err := b.globs.finish(b.count); err != nil {
		return nil, err
	}
	for _, k := range b.packings {
		if claim, named := in.Expected[k.path.Name]; named {
			if err := p.check(revision.Claim{Path: k.path, Named: claim}); err != nil {
				return nil, err
			}
			delete(in.Expected, k.path.Name)
		}
	}
	var err error
	b.transfers, err = p.settle(b.transfers, in, access)
	return b, err
}

// settle finds each transfer's node and new path.
func (p *proposal) settle(all []*transfer, in transferInput, access workspace.Access) ([]*transfer, error) {
	leaving, touched := make(map[string]bool, len(all)), map[string]bool{}
	for _, t := range all {
		leaving[t.from()] = access&workspace.Change != 0
	}
	for _, t := range all {
		if err := p.aim(t, leaving); err != nil {
			return nil, err
		}
		if len(in.Expected) > 0 {
			touched[t.from()], touched[t.to] = true, true
		}
	}
	for _, t := range all {
		var err error
		t.node, err = p.existing(t.claim)
		if err != nil {
			return nil, err
		}
	}
	if err := p.checkAll(in.Expected, touched); err != nil {
		return nil, err
	}
	return p.distinct(all)
}

// isOwnTarget reports whether a glob caught the folder that its matches go
// into, as * does with sorted/.
func (t *transfer) isOwnTarget() bool {
	return (workspace.Within(t.from(), t.target.folder.Abs) || t.from() == t.target.entry.Abs) && t.target.isFolder()
}

func (t *target) isFolder() bool { return t.slash || t.folder.Info != nil && t.folder.Info.IsDir() }

// sources returns what an item names. to is nil where there is no one target on the disk.
func (p *proposal) sources(ctx context.Context, item transferItem, to *target, globs *globbing) ([]*transfer, error) {
	if item.From != "" {
		claim, err := p.claim(item.From, "", globs.access, revision.IfKnown)
		return []*transfer{{claim: claim, name: p.ownName(item.From, claim), target: to}}, err
	}
	paths, err := globs.find(ctx, item.Glob)
	if err != nil {
		return nil, err
	}
	var found []*transfer
	taken, nests := map[string]bool{}, strings.Contains(item.Glob, "**")
	for _, abs := range paths {
		if nests && hasAbove(taken, abs) {
			continue // it goes along with its folder
		}
		t := &transfer{claim: p.claimOf(abs), name: filepath.Base(abs), target: to}
		if to != nil && t.isOwnTarget() {
			p.note("%s is the destination or holds it, so it stays", t.claim.Path.Name)
			continue
		}
		if p.passesOver(abs, item, globs.access) {
			continue
		}
		admitted, err := globs.admit(ctx, abs)
		if err != nil {
			return nil, err
		}
		if admitted {
			found = append(found, t)
		}
		if nests {
			taken[abs] = true
		}
	}
	return found, nil
}

// passesOver reports whether a glob's match is of no use to its item, and lists it.
func (p *proposal) passesOver(abs string, item transferItem, access workspace.Access) bool {
	node, _ := p.Find(abs) // the batch itself reports what cannot be found
	switch {
	case node == nil:
		return false
	case item.Template != "" && node.State().Kind == change.Folder && !strings.HasSuffix(item.Glob, "/"):
		if !strings.Contains(item.Glob, "**") {
			p.leaveOut("left in place, as a template sorts files", p.name(abs)+"/")
		}
		return true
	case access&workspace.Change != 0:
		return false
	}
	reason := uncopyable(node)
	if reason != "" {
		p.leaveOut("left out, "+reason, p.name(abs))
	}
	return reason != ""
}

// ownName is the source's name as the call has it: a copy made through a link
// is called what the link is.
func (p *proposal) ownName(typed string, claim revision.Claim) string {
	if name, _, _ := p.untag(typed, ""); filepath.Base(name) != filepath.Base(claim.Path.Abs) {
		if link, err := p.env.Files.Locate(name, workspace.Itself); err == nil {
			return filepath.Base(link.Abs)
		}
	}
	return filepath.Base(claim.Path.Abs)
}

func (p *proposal) target(typed string) (*target, error) {
	entry, err := p.env.Files.Resolve(typed, workspace.Change|workspace.Itself)
	if err == nil {
		err = p.refuseWayInside(entry.Abs)
	}
	if err != nil {
		return nil, err
	}
	t := &target{typed: typed, entry: entry, folder: entry, slash: strings.HasSuffix(filepath.ToSlash(strings.TrimSuffix(typed, ".")), "/")}
	if entry.Info != nil && entry.Info.Mode()&fs.ModeSymlink != 0 {
		// A link that leads nowhere stays what it is: a taken name.
		if folder, err := p.env.Files.Locate(typed, workspace.Look); err == nil && folder.Info != nil {
			t.folder = folder
		}
	}
	return t, nil
}

// aim decides a transfer's new path. A folder that itself leaves frees its
// name, so two folders can swap.
func (p *proposal) aim(t *transfer, leaving map[string]bool) error {
	to, name := t.target.entry.Abs, filepath.Base(t.target.typed)
	if t.target.slash || t.target.isFolder() && !leaving[to] {
		if info := t.target.folder.Info; info != nil && info.Mode()&fs.ModeSymlink != 0 {
			return fault.New(fault.Exists, "%s is a link that leads nowhere, so nothing can go into it. Choose another folder.", p.name(to))
		}
		to, name = p.env.Files.Spelled(t.target.folder.Abs, t.name), t.name
	}
	// The disk's spelling of a name counts only while its owner stays.
	t.to = to
	if leaving[to] && workspace.Spelling(name, true) == workspace.Spelling(filepath.Base(to), true) {
		t.to = filepath.Join(change.Parent(to), name)
	}
	return p.env.Files.Check(t.to, workspace.Change)
}

// distinct drops what the batch says twice, refuses what cannot be, and puts
// shallow destinations first, so that a folder arrives before what goes into it.
func (p *proposal) distinct(all []*transfer) ([]*transfer, error) {
	type route struct{ from, to string }
	seen := make(map[route]bool, len(all))
	var kept []*transfer
	for _, t := range all {
		if t.node.State().Kind == change.Folder && t.to != t.from() && workspace.Within(t.from(), t.to) {
			return nil, fault.New(fault.Conflict, "%s cannot go into itself (%s). Choose a destination outside it.", t.claim.Path.Name, p.name(t.to))
		}
		if r := (route{t.from(), t.to}); !seen[r] {
			seen[r], kept = true, append(kept, t)
		}
	}
	depth := func(t *transfer) int { return strings.Count(t.to, string(filepath.Separator)) }
	slices.SortStableFunc(kept, func(a, b *transfer) int { return depth(a) - depth(b) })
	return kept, nil
}
