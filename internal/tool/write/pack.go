package write

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/format/archive"
	"tend/internal/format/formats"
)

// packing is all that a batch adds to one archive.
type packing struct {
	*proposal
	path      workspace.Path
	whenTaken onConflict
	// node is nil for a new archive, and content is what an existing one holds.
	node    *change.Node
	content []byte
	// isFolder has every name in the archive, and added those that the batch brings.
	isFolder, added map[string]bool
	additions       []archive.Addition
	inputs          []change.Input
	replaced        []string
}

// startPacking returns the list with the named archive in it, and that archive.
func (p *proposal) startPacking(ctx context.Context, all []*packing, name string, whenTaken onConflict) ([]*packing, *packing, error) {
	at, err := p.env.Files.Resolve(name, workspace.Read|workspace.Change)
	if err != nil {
		return nil, nil, err
	}
	if i := slices.IndexFunc(all, func(k *packing) bool { return k.path.Abs == at.Abs }); i >= 0 {
		return all, all[i], nil
	}
	k := &packing{proposal: p, path: at, whenTaken: whenTaken, isFolder: map[string]bool{".": true}, added: map[string]bool{}}
	if at.Info != nil {
		err = k.load(ctx)
	}
	return append(all, k), k, err
}

func (k *packing) load(ctx context.Context) (err error) {
	k.node, k.content, err = k.proposal.load(k.claimOf(k.path.Abs))
	if err != nil {
		return err
	}
	file := fileOf(k.path, k.content)
	if _, isArchive := formats.Of(file).(archive.Format); !isArchive {
		return fault.New(fault.Unsupported, "%s is not a zip or tar archive, so nothing can be packed into it. Name one, such as new.zip:", k.path.Name)
	}
	listed, err := archive.NewUnpacker(ctx, file)
	if err != nil {
		return err
	}
	for _, entry := range listed.Entries {
		k.record(entry.Name, entry.Mode.IsDir())
	}
	return nil
}

func (k *packing) record(name string, isFolder bool) {
	k.isFolder[name] = isFolder
	for above := path.Dir(name); !k.isFolder[above]; above = path.Dir(above) {
		k.isFolder[above] = true
	}
}

// add packs a file or folder as the entry to, or into it if that is a folder.
func (k *packing) add(ctx context.Context, t *transfer, to string) error {
	name := path.Clean(strings.TrimLeft(to, "/"))
	if strings.HasSuffix(to, "/") || k.isFolder[name] {
		name = path.Join(name, t.name)
	}
	if !filepath.IsLocal(name) || k.env.Files.CheckNewName(name, t.name) != nil {
		return fault.New(fault.Invalid, "%q cannot name an entry. Give a path such as dir/f.txt, with no .. and no control characters.", text.Clip(name, 200))
	}
	for above := path.Dir(name); above != "."; above = path.Dir(above) {
		if isFolder, taken := k.isFolder[above]; taken && !isFolder {
			return fault.New(fault.Exists, "%s:%s is not a folder, so nothing can be put in it. Choose another name.", k.path.Name, above)
		}
	}
	node, err := k.existing(t.claim)
	if err != nil {
		return err
	}
	before := len(k.additions)
	if err := k.addTree(ctx, node, name); err != nil || len(k.additions) == before {
		return err
	}
	input := change.Input{Name: t.claim.Path.Name, Entry: k.additions[before].Name}
	if node.State().Kind == change.Folder {
		input.Name += "/"
		input.Entry = name + "/"
	}
	for _, addition := range k.additions[before:] {
		if !addition.Mode.IsDir() {
			input.Files++
			input.Size += addition.Size
		}
	}
	k.inputs = append(k.inputs, input)
	return nil
}

func (k *packing) addTree(ctx context.Context, node *change.Node, name string) error {
	abs := node.Origin()
	reason := uncopyable(node)
	switch {
	case abs == k.path.Abs:
		return nil
	case k.env.Files.Check(abs, workspace.Read) != nil:
		reason = "being private or protected"
	}
	if reason != "" {
		k.leaveOut("left out, "+reason, k.name(abs))
		return nil
	}
	isFolder := node.State().Kind == change.Folder
	if !isFolder || !k.isFolder[name] {
		free, err := k.freeName(name, node)
		if err != nil || free == "" {
			return err
		}
		name = free
		k.record(name, isFolder)
		k.added[name] = true
		k.additions = append(k.additions, k.additionOf(node, name))
	}
	children, err := k.Children(node)
	slices.SortFunc(children, func(a, b *change.Node) int { return strings.Compare(a.Origin(), b.Origin()) })
	for _, child := range children {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		err = k.addTree(ctx, child, path.Join(name, filepath.Base(child.Origin())))
	}
	return err
}

// freeName settles a conflict over an entry's name. It returns "" for what is skipped.
func (k *packing) freeName(name string, node *change.Node) (string, error) {
	isFolder, taken := k.isFolder[name]
	switch {
	case !taken:
		return name, nil
	case k.whenTaken == keepBoth:
		stem, extension := splitName(name, node.State().Kind)
		for n := 2; taken; n++ {
			name = fmt.Sprintf("%s (%d)%s", stem, n, extension)
			_, taken = k.isFolder[name]
		}
		return name, nil
	case k.added[name]:
		return "", fault.New(fault.Conflict, "%s and another part of this batch both need the name %s:%s. To put several into a folder, end `to` with /; to number equal names, use on_conflict keep_both.", k.name(node.Origin()), k.path.Name, name)
	case k.whenTaken == skipIt:
		k.leaveOut("skipped, as the destination is taken", k.name(node.Origin()))
		return "", nil
	case k.whenTaken == replaceIt && !isFolder && node.State().Kind != change.Folder:
		k.replaced = append(k.replaced, k.path.Name+":"+name)
		return name, nil
	}
	return "", fault.New(fault.Exists, "%s:%s already exists, so nothing was changed. Choose another name, or set on_conflict.", k.path.Name, name)
}

func (k *packing) additionOf(node *change.Node, name string) archive.Addition {
	state := *node.State()
	entry := archive.Entry{Name: name, Size: state.Size, Mode: state.Mode.Perm(), Modified: time.Unix(0, state.Modified), Target: filepath.ToSlash(state.Target)}
	entry.Mode |= map[change.Kind]fs.FileMode{change.Folder: fs.ModeDir, change.Link: fs.ModeSymlink}[state.Kind]
	shown := k.name(node.Origin())
	return archive.Addition{Entry: entry, Open: func() (io.ReadCloser, error) {
		return openUnchanged(node.Origin(), shown, state.Size, state.Modified)
	}}
}

// finish puts the archive into the draft.
func (k *packing) finish(ctx context.Context) error {
	const headerSize = 1024
	if len(k.additions) == 0 {
		return nil
	}
	size := int64(len(k.content))
	for _, addition := range k.additions {
		size += addition.Size + headerSize
	}
	if k.node == nil {
		return k.Put(k.path.Abs, change.NewStreamed(change.State{Mode: 0o666, Size: size}, change.Stream{Open: k.stream}, k.inputs...))
	}
	if size > change.MaxEditable {
		return fault.New(fault.TooLarge, "%s and what is to go into it come to %s, and an archive that exists can grow only to %s. Pack into a new archive, which has no limit.", k.path.Name, text.Size(size), text.Size(change.MaxEditable))
	}
	data, err := archive.Extend(ctx, fileOf(k.path, k.content), k.additions)
	if err != nil {
		return err
	}
	if len(k.replaced) > 0 {
		k.warn("this %s: %s", change.Replacing, someOf(k.replaced))
	}
	if err := k.setContent(k.path, k.node, data, ""); err != nil {
		return err
	}
	k.node.SetInputs(k.inputs)
	return nil
}

func (k *packing) stream() (io.ReadCloser, error) {
	r, w := io.Pipe()
	go func() { w.CloseWithError(archive.Create(w, k.path.Name, k.additions)) }()
	return r, nil
}
