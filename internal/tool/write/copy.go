package write

import (
	"cmp"
	"context"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

func copyTool() *tool.Tool {
	return tool.Changer(tool.Spec{
		Name: "file_copy", Organize: true,
		Description: "Copy files and folders, with their times and modes. Put all in one call: the items happen at once or not at all, and missing folders are made. " +
			"From a.zip: or a.zip:dir/ unpacks; to a.zip: or a.zip:dir/ packs, also into a new archive. Tar files work too.",
	}, copyFiles)
}

func copyFiles(ctx context.Context, env *tool.Env, in transferInput) (change.Plan, error) {
	p := newProposal(env)
	batch, err := p.transfers(ctx, in, workspace.Read)
	if err != nil {
		return change.Plan{}, err
	}
	all := append(batch.transfers, batch.unpacked...)
	err = p.guardReplaced(all, in.OnConflict)
	if err == nil && in.OnConflict == skipIt {
		all, err = p.withoutSkipped(all, func(*transfer) error { return nil })
	}
	if err != nil {
		return change.Plan{}, err
	}
	// Every copy is taken before any arrives, so none holds another.
	if err := p.takeCopies(ctx, all); err != nil {
		return change.Plan{}, err
	}
	for _, k := range batch.packings {
		if err := k.finish(ctx); err != nil {
			return change.Plan{}, err
		}
	}
	if err := p.place(all, in.OnConflict); err != nil {
		return change.Plan{}, err
	}
	return p.plan()
}

// takeCopies gives each transfer a copy of its node, without what a folder holds that cannot be
// copied. Private files fail the batch only if it has no other file.
func (p *proposal) takeCopies(ctx context.Context, all []*transfer) error {
	var refusal error
	files := 0
	wanted := func(node *change.Node) bool {
		reason := uncopyable(node)
		if err := p.env.Files.Check(node.Origin(), workspace.Read); err != nil {
			reason = "being private or protected"
			refusal = cmp.Or(refusal, err)
		}
		if reason != "" {
			p.leaveOut("left out, "+reason, p.name(node.Origin()))
		} else if node.State().Kind != change.Folder {
			files++
		}
		return reason == "" && ctx.Err() == nil
	}
	for _, t := range all {
		if t.node.State().Kind != change.Folder {
			files++
		}
		if t.node.Origin() == "" {
			continue
		}
		var err error
		t.node, err = p.Copy(t.node, wanted)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	if files == 0 {
		return refusal
	}
	return nil
}

// addArchiveItem takes an item of a copy that unpacks or packs, and reports whether it was one.
func (b *batch) addArchiveItem(ctx context.Context, item transferItem, whenTaken onConflict) (bool, error) {
	source, selected, unpacks := b.cutArchive(item.From)
	destination, entry, packs := b.cutArchive(item.To)
	switch {
	case unpacks && (packs || item.Template != ""):
		return true, fault.New(fault.Unsupported, "%s lies in an archive, and can only be unpacked to a path. Do that first, then pack or sort the files.", item.From)
	case unpacks:
		found, err := b.unpacking(ctx, source, selected, item.To)
		b.unpacked = append(b.unpacked, found...)
		b.count += len(found)
		return true, err
	case !packs:
		return false, nil
	}
	var k *packing
	var err error
	b.packings, k, err = b.startPacking(ctx, b.packings, destination, whenTaken)
	if err != nil {
		return true, err
	}
	found, err := b.sources(ctx, item, nil, b.globs)
	b.count += len(found)
	for i := 0; i < len(found) && err == nil; i++ {
		err = k.add(ctx, found[i], entry)
	}
	return true, err
}

// uncopyable returns why there can be no copy of a node, or "".
func uncopyable(node *change.Node) string {
	switch kind := node.State().Kind; {
	case kind == change.Special:
		return "being a special file"
	case kind != change.Link && !volume.Readable(node.Origin()):
		return "being unreadable"
	}
	return ""
}
