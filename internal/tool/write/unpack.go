package write

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/format"
	"tend/internal/format/archive"
)

// cutArchive splits a.zip:dir/ into the archive and the entry. A file that has the whole name wins.
func (p *proposal) cutArchive(typed string) (name, entry string, found bool) {
	if !strings.Contains(typed, ":") || p.env.NameOnDisk(typed) != "" {
		return "", "", false
	}
	for i := range len(typed) {
		if typed[i] != ':' {
			continue
		}
		file, err := p.env.Files.Locate(typed[:i], workspace.Look)
		if err == nil && (file.Info == nil && archive.CanCreate(file.Name) || file.Info != nil && file.Info.Mode().IsRegular() && p.holdsEntries(file)) {
			return typed[:i], filepath.ToSlash(typed[i+1:]), true
		}
	}
	return "", "", false
}

func (p *proposal) holdsEntries(file workspace.Path) bool {
	return archive.CanCreate(file.Name) || p.holdsParts(file.Abs)
}

// openUnchanged opens a file that must still be as it was when the change was planned.
func openUnchanged(abs, name string, size, modified int64) (*os.File, error) {
	file, err := volume.Open(abs)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && (info.Size() != size || info.ModTime().UnixNano() != modified) {
		err = fault.New(fault.Stale, "%s changed after this was planned, so nothing was changed. Try again.", name)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// archiveFile is open only while it is being read, so that a plan which is refused leaves nothing to close.
type archiveFile struct {
	*os.File
	path     workspace.Path
	unpacker *archive.Unpacker
}

func (a *archiveFile) reopen() (err error) {
	a.File, err = openUnchanged(a.path.Abs, a.path.Name, a.path.Info.Size(), a.path.Info.ModTime().UnixNano())
	return err
}

func listArchive(ctx context.Context, at workspace.Path) (*archiveFile, error) {
	a := &archiveFile{path: at}
	if err := a.reopen(); err != nil {
		return nil, err
	}
	defer a.Close()
	head, err := io.ReadAll(io.LimitReader(a, text.SniffSize))
	if err != nil {
		return nil, err
	}
	a.unpacker, err = archive.NewUnpacker(ctx, format.File{ReaderAt: a, Size: at.Info.Size(), Name: at.Name, Head: head})
	return a, err
}

func (a *archiveFile) nodeOf(entry archive.Entry) *change.Node {
	if entry.Mode&fs.ModeSymlink != 0 {
		return change.NewNode(change.State{Kind: change.Link, Mode: fs.ModePerm, Fresh: true, Target: filepath.FromSlash(entry.Target)})
	}
	open := func() (io.ReadCloser, error) {
		if err := a.reopen(); err != nil {
			return nil, err
		}
		content, err := a.unpacker.Open(entry)
		if err != nil {
			a.Close()
			return nil, err
		}
		return struct {
			io.Reader
			io.Closer
		}{content, a.File}, nil
	}
	state := change.State{Mode: entry.Mode.Perm() | 0o600, Size: entry.Size, Modified: entry.Modified.UnixNano()}
	input := change.Input{Name: a.path.Name + ":" + entry.Name, Archive: a.path.Name + ":", Files: 1, Size: entry.Size}
	return change.NewStreamed(state, change.Stream{Open: open, Order: entry.Index}, input)
}

// unpacking returns a transfer for each file in the selected part of an archive. Its folders join those that are there.
func (p *proposal) unpacking(ctx context.Context, name, selected, to string) ([]*transfer, error) {
	at, err := p.env.Files.Existing(name, workspace.Read)
	if err != nil {
		return nil, err
	}
	into, err := p.target(to)
	if err != nil {
		return nil, err
	}
	a, err := p.archiveAt(ctx, at)
	if err != nil {
		return nil, err
	}
	selected = strings.Trim(path.Clean("/"+selected), "/")
	top := into.entry.Abs
	if into.isFolder() {
		top = filepath.Join(into.folder.Abs, path.Base("/"+selected))
	}
	var all []*transfer
	found := selected == ""
	for _, entry := range a.unpacker.Entries {
		below, ok := entryBelow(entry.Name, selected)
		if !ok {
			continue
		}
		found = true
		shown := workspace.Path{Abs: at.Abs + ":" + entry.Name, Name: at.Name + ":" + entry.Name}
		abs := filepath.Join(top, below)
		switch reason := p.unfitEntry(entry, below, abs); {
		case reason != "":
			p.leaveOut("not unpacked, "+reason, shown.Name)
		case entry.Mode.IsDir():
			_, err = p.Mkdir(abs)
		default:
			all = append(all, &transfer{claim: revision.Claim{Path: shown}, node: a.nodeOf(entry), to: abs})
		}
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
	}
	if !found {
		return nil, fault.New(fault.NotFound, "%s has no entry %q. Read %[1]s to list its entries.", at.Name, text.Clip(selected, 200))
	}
	return p.withoutBuried(all), nil
}

// archiveAt lists an archive once, however many items name it.
func (p *proposal) archiveAt(ctx context.Context, at workspace.Path) (*archiveFile, error) {
	if listed := p.archives[at.Abs]; listed != nil {
		return listed, nil
	}
	if p.archives == nil {
		p.archives = map[string]*archiveFile{}
	}
	listed, err := listArchive(ctx, at)
	p.archives[at.Abs] = listed
	return listed, err
}

// entryBelow returns an entry's path from the selected one, which is "." for that itself.
func entryBelow(name, selected string) (string, bool) {
	if selected == "" {
		return name, true
	}
	name = workspace.Spelling(name, false)
	selected = workspace.Spelling(selected, false)
	if name == selected {
		return ".", true
	}
	return strings.CutPrefix(name, selected+"/")
}

// unfitEntry returns why an entry must not be unpacked at abs, or "".
func (p *proposal) unfitEntry(entry archive.Entry, below, abs string) string {
	isLink := entry.Mode&fs.ModeSymlink != 0
	parts := strings.Split(below, "/")
	switch {
	case slices.Contains(parts, "..") || !filepath.IsLocal(below):
		return "as it would land outside the destination"
	case entry.Unreadable:
		return "being encrypted or unreadable"
	case isLink && !staysWithin(entry.Target, strings.Count(path.Clean(below), "/")):
		return "being a link that leads outside the destination"
	case !isLink && !entry.Mode.IsDir() && !entry.Mode.IsRegular():
		return "being a special file"
	case p.env.CheckEntry("", entry.Name) != nil || p.env.Files.Check(abs, workspace.Change) != nil:
		return "being private or protected"
	case slices.ContainsFunc(parts, func(part string) bool { return p.env.Files.CheckNewName(part, "") != nil }):
		return "as its name is not allowed"
	}
	return ""
}

// staysWithin reports whether a link at some depth leads no higher than depth 0.
// A .. after a name could climb from wherever another link leads.
func staysWithin(target string, depth int) bool {
	for ; depth > 0 && strings.HasPrefix(target, "../"); depth-- {
		target = target[len("../"):]
	}
	return filepath.IsLocal(target) && !slices.Contains(strings.Split(filepath.ToSlash(target), "/"), "..")
}

// withoutBuried leaves out the entries that lie below a link or a file of the same archive.
func (p *proposal) withoutBuried(all []*transfer) []*transfer {
	taken := make(map[string]bool, len(all))
	for _, t := range all {
		taken[t.to] = true
	}
	var kept []*transfer
	for _, t := range all {
		if hasAbove(taken, t.to) {
			p.leaveOut("not unpacked, as it lies below a link or a file", t.claim.Path.Name)
		} else {
			kept = append(kept, t)
		}
	}
	return kept
}
