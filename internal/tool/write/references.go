package write

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/format/reference"
	"tend/internal/search/walk"
)

// moves maps the old path of each thing that moves to its new one.
type moves map[string]string

// follow returns where a path will be.
func (m moves) follow(abs string) string {
	for above := abs; above != change.Parent(above); above = change.Parent(above) {
		if to, ok := m[above]; ok {
			return to + abs[len(above):]
		}
	}
	return abs
}

// followReferences finds the references that the placed transfers would break, and rewrites them or warns of them.
func (p *proposal) followReferences(ctx context.Context, all []*transfer, update bool) error {
	moved := moves{}
	for _, t := range all {
		if to := t.node.Path(); to != t.from() {
			moved[t.from()] = to
		}
	}
	if len(moved) == 0 {
		return nil
	}
	names := moved.names()
	referrers, err := p.referrers(ctx, all, names)
	if err != nil {
		return err
	}
	var broken []string
	for _, abs := range referrers {
		count, err := p.mend(abs, moved, names, update)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		if count > 0 {
			broken = append(broken, fmt.Sprintf("%s (%d)", p.name(abs), count))
		}
	}
	switch {
	case len(broken) == 0:
	case update:
		p.warn("this breaks references that cannot be rewritten, in %s", someOf(broken))
	default:
		p.warn("this breaks references in %s; update_references rewrites them in the same change", someOf(broken))
	}
	return nil
}

// referrers returns the files that may hold references: those in the project and,
// for what moves outside it, those that move and those in the folders above.
func (p *proposal) referrers(ctx context.Context, all []*transfer, names *reference.Names) ([]string, error) {
	files := p.env.Files
	found := map[string]bool{}
	tops := []string{files.Root}
	listed := map[string]bool{}
	for _, t := range all {
		if t.node.State().Kind == change.Folder {
			tops = append(tops, t.from()) // the project's ignore rules may hide it
		}
		for above := change.Parent(t.from()); !listed[above] && files.InRoots(above); above = change.Parent(above) {
			listed[above] = true
			entries, _ := os.ReadDir(above) // what cannot be listed shows no references
			for _, entry := range entries {
				if entry.Type().IsRegular() && p.mayRefer(filepath.Join(above, entry.Name()), names) {
					found[filepath.Join(above, entry.Name())] = true
				}
			}
		}
	}
	var guard sync.Mutex
	for _, top := range tops {
		visit := func(e walk.Entry) error {
			abs := e.Folder() + e.Name
			if e.Kind == walk.Dir && files.IsPrivate(abs) {
				return fs.SkipDir
			}
			if e.Kind == walk.Regular && p.mayRefer(abs, names) {
				guard.Lock()
				defer guard.Unlock()
				found[abs] = true
			}
			return nil
		}
		_, _ = walk.Walk(ctx, top, walk.Options{Project: files.Root}, func() walk.Visitor { return visit }) // nor does what cannot be entered
	}
	return slices.Sorted(maps.Keys(found)), ctx.Err()
}

// mend rewrites a file's references if it may, and returns how many are left broken.
func (p *proposal) mend(abs string, moved moves, names *reference.Names, update bool) (int, error) {
	if p.env.Files.Check(abs, workspace.Read) != nil {
		return 0, nil //nolint:nilerr // a private file is not looked into
	}
	_, splices := p.corrections(abs, readWhole(abs), moved, names)
	if len(splices) == 0 {
		return 0, nil
	}
	node, err := p.Find(moved.follow(abs))
	if err != nil || node == nil || node.Origin() != abs { // the batch replaces it
		return 0, err
	}
	if !update || p.env.Files.Check(abs, workspace.Change) != nil || !volume.Writable(abs) {
		return len(splices), nil //nolint:nilerr // what may not be changed is reported as left broken
	}
	// Only what the draft reads is checked again when the change is made.
	raw, err := p.Content(node)
	if err != nil {
		return 0, err
	}
	doc, splices := p.corrections(abs, raw, moved, names)
	count := len(splices)
	splices = slices.DeleteFunc(splices, func(s text.Splice) bool { return s.Text == "" || doc.Admit(s.Text) != nil })
	if len(splices) == 0 {
		return count, nil
	}
	doc.Body = text.Replace(doc.Body, splices...)
	return count - len(splices), p.save(&textFile{Doc: doc, path: p.claimOf(abs).Path, node: node})
}

// readWhole returns nil for a file that cannot be read, or is too large to edit.
func readWhole(abs string) []byte {
	file, err := volume.Open(abs)
	if err != nil {
		return nil
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, change.MaxEditable+1))
	if err != nil || len(raw) > change.MaxEditable {
		return nil
	}
	return raw
}

// corrections returns a file's text, and the splices that keep its references true.
func (p *proposal) corrections(abs string, raw []byte, moved moves, names *reference.Names) (text.Doc, []text.Splice) {
	doc, err := text.Decode(raw, "")
	if err != nil {
		return doc, nil
	}
	find := reference.FinderFor(abs)
	if find == nil {
		return doc, p.mentionCorrections(abs, names.Find(doc.Body), moved)
	}
	references := find(doc.Body)
	slices.SortFunc(references, func(a, b reference.Reference) int { return a.Start - b.Start })
	var splices []text.Splice
	end := 0
	for _, r := range references {
		if path := p.corrected(r, abs, moved); path != "" && r.Start >= end {
			splices = append(splices, text.Splice{Span: r.Span, Text: r.Spell(path)})
			end = r.End
		}
	}
	return doc, splices
}

// corrected returns the path that a reference in a file needs after the moves.
// It is "" if the reference still holds, or led nowhere before.
func (p *proposal) corrected(r reference.Reference, file string, moved moves) string {
	written := filepath.FromSlash(r.Path)
	switch {
	case strings.HasPrefix(r.Path, "//"): // another machine
		return ""
	case !filepath.IsAbs(written) && !strings.HasPrefix(r.Path, "/"):
		return p.rebased(r.Path, change.Parent(file), change.Parent(moved.follow(file)), moved)
	}
	if target := p.referent(filepath.Clean(written), moved); target != "" {
		if to := moved.follow(target); to != target {
			return filepath.ToSlash(to)
		}
		return ""
	}
	if !r.InPage {
		return ""
	}
	if path := p.rebased(r.Path[1:], p.env.Files.Root, p.env.Files.Root, moved); path != "" && !strings.HasPrefix(path, "../") {
		return "/" + path
	}
	return ""
}

// rebased is [proposal.corrected] for a path that starts from one folder now, and from another afterwards.
func (p *proposal) rebased(path, from, newFrom string, moved moves) string {
	target := p.referent(filepath.Join(from, path), moved)
	if target == "" {
		return ""
	}
	to := moved.follow(target)
	if to == target && from == newFrom || workspace.Spelling(filepath.Join(newFrom, path), false) == workspace.Spelling(to, false) {
		return ""
	}
	relative, err := filepath.Rel(newFrom, to)
	if err != nil {
		return filepath.ToSlash(to) // on another drive
	}
	relative = filepath.ToSlash(relative)
	if strings.HasPrefix(path, "./") && !strings.HasPrefix(relative, "../") {
		relative = "./" + relative
	}
	if strings.HasSuffix(path, "/") {
		relative += "/"
	}
	return relative
}

// referent returns the path by which the moves know what abs leads to, or "" if nothing is there.
func (p *proposal) referent(abs string, moved moves) string {
	found, err := p.env.Files.Locate(abs, workspace.Itself)
	switch {
	case err != nil || found.Info == nil:
		return ""
	case moved.follow(found.Abs) == found.Abs: // then a link on the way may be what moves
		return abs
	}
	return found.Abs
}
