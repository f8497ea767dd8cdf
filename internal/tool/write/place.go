package write

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/change"
)

// onConflict says what to do when a destination is taken. The default is to fail.
type onConflict string

const (
	skipIt    onConflict = "skip"
	keepBoth  onConflict = "keep_both"
	replaceIt onConflict = "replace"
)

// guardReplaced checks the files that the transfers may replace, while the
// draft still has them at their own paths.
func (p *proposal) guardReplaced(all []*transfer, whenTaken onConflict) error {
	if whenTaken != replaceIt {
		return nil
	}
	for _, t := range all {
		taken, err := p.Find(t.to)
		if taken != nil {
			err = cmp.Or(p.checkKnown(taken), p.pin(taken))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withoutSkipped leaves out the transfers whose destination is taken. stay
// puts a source back, which may take the name that another was to have.
func (p *proposal) withoutSkipped(all []*transfer, stay func(*transfer) error) ([]*transfer, error) {
	waiting := make(map[string]*transfer, len(all))
	for _, t := range all {
		waiting[t.to] = t
	}
	skipped := map[*transfer]bool{}
	for before := -1; before != len(skipped); {
		before = len(skipped)
		for _, t := range all {
			for ; t != nil && !skipped[t]; t = waiting[t.from()] {
				taken, err := p.Find(t.to)
				if err != nil {
					return nil, err
				} else if taken == nil {
					break
				}
				skipped[t], err = true, stay(t)
				if err != nil {
					return nil, err
				}
			}
		}
	}
	var kept []*transfer
	var names []string
	for _, t := range all {
		if !skipped[t] {
			kept = append(kept, t)
		} else if t.node.State().Kind == change.Folder {
			names = append(names, t.claim.Path.Name+"/ (with all it holds; folders are not merged)")
		} else {
			names = append(names, t.claim.Path.Name)
		}
	}
	p.noteAll("skipped, as the destination is taken", names)
	return kept, nil
}

// place attaches each transfer's detached node at its destination.
func (p *proposal) place(all []*transfer, whenTaken onConflict) error {
	var displaced []*transfer
	for _, t := range all {
		taken, err := p.Find(t.to)
		switch {
		case err != nil:
		case taken == nil:
			err = p.Put(t.to, t.node)
		case whenTaken == keepBoth:
			displaced = append(displaced, t)
		case taken.Arrived():
			err = fault.New(fault.Conflict, "%s and another part of this batch both need the name %s. To put several into a folder, end `to` with /; to number equal names, use on_conflict keep_both.", t.claim.Path.Name, p.name(t.to))
		case whenTaken == replaceIt:
			err = p.replaceWith(t, taken)
		default:
			err = fault.New(fault.Exists, "%s already exists, as a %s, so nothing was changed. Choose another name, or set on_conflict.", p.name(t.to), taken.State().Kind)
		}
		if err != nil {
			return err
		}
	}
	p.warnOfLinks(all)
	// Numbered names come last, so that none takes a name that the batch asked for.
	return p.placeNumbered(displaced)
}

func (p *proposal) replaceWith(t *transfer, taken *change.Node) error {
	old, arriving := taken.State().Kind, t.node.State().Kind
	held, err := p.Children(taken)
	switch {
	case err != nil:
		return err
	case taken.Origin() == t.from():
		return fault.New(fault.Conflict, "%s would replace itself. Choose another destination, or on_conflict keep_both.", t.claim.Path.Name)
	case (old == change.Folder) != (arriving == change.Folder):
		return fault.New(fault.Exists, "%s is a %s, which a %s does not replace. Choose another name, or delete it first.", p.name(t.to), old, arriving)
	case len(held) > 0:
		return fault.New(fault.Exists, "%s is a folder that is not empty, and replacing it would drop what it holds. To merge, use the glob %s/*; or delete it first.", p.name(t.to), t.claim.Path.Name)
	}
	p.Detach(taken)
	return p.Put(t.to, t.node)
}

func (p *proposal) placeNumbered(displaced []*transfer) error {
	last := map[string]int{}
	for _, t := range displaced {
		stem, extension := splitName(t.to, t.node.State().Kind)
		for n := max(last[t.to], 1) + 1; t.node.Parent() == nil; n++ {
			path := fmt.Sprintf("%s (%d)%s", stem, n, extension)
			taken, err := p.Find(path)
			if err == nil && taken == nil {
				err = p.Put(path, t.node)
			}
			last[t.to] = n
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// splitName finds where a number goes: before the extension, of which a
// folder and a name like .profile have none.
func splitName(path string, kind change.Kind) (stem, extension string) {
	extension = filepath.Ext(strings.TrimLeft(filepath.Base(path), "."))
	if kind == change.Folder {
		extension = ""
	}
	stem = strings.TrimSuffix(path, extension)
	if extension != "" && strings.HasSuffix(stem, ".tar") {
		return strings.TrimSuffix(stem, ".tar"), ".tar" + extension
	}
	return stem, extension
}

func (p *proposal) warnOfLinks(all []*transfer) {
	var names []string
	for _, t := range all {
		if state := t.node.State(); state.Kind == change.Link && !filepath.IsAbs(state.Target) && change.Parent(t.from()) != change.Parent(t.to) {
			names = append(names, t.claim.Path.Name)
		}
	}
	if len(names) > 0 {
		p.warn("a relative link may point elsewhere from its new folder: %s", someOf(names))
	}
}
