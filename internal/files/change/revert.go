package change

import (
	"cmp"
	"fmt"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// Reversal takes earlier items back on a draft, keeping what was done since.
type Reversal struct {
	*Draft
	// Conflicts lists the later work that overlaps. The draft overrides it, so
	// it may be applied only if there is none or the user insists.
	Conflicts []string
	// Contested has the conflicts that are about one path, by that path.
	Contested map[string]string
	// Notes lists what was kept or could not be brought back.
	Notes []string
}

// Revert undoes one list of items. Lists are undone latest first.
func (r *Reversal) Revert(items []Item) error {
	nodes := make([]*Node, len(items))
	for i, item := range items {
		if !item.Removed() {
			var err error
			nodes[i], err = r.restoreInPlace(item)
			if err != nil {
				return err
			}
		}
	}
	r.noteVanished(items, nodes)
	r.noteLastCopies(items, nodes)
	// Items are sorted by To, so going backwards empties a folder before it is judged.
	for i, item := range slices.Backward(items) {
		if nodes[i] != nil && item.Arrives() {
			if err := r.takeAway(item, nodes[i]); err != nil {
				return err
			}
		}
	}
	var returning []int
	for i, item := range items {
		if item.Removed() || !item.Created() && nodes[i] != nil && nodes[i].parent == nil {
			returning = append(returning, i)
		}
	}
	slices.SortFunc(returning, func(a, b int) int { return cmp.Compare(items[a].From, items[b].From) })
	for _, i := range returning {
		if err := r.putBack(items[i], nodes[i]); err != nil {
			return err
		}
	}
	return nil
}

// noteVanished says which of the things to remove are no longer there. They may
// live on under other names.
func (r *Reversal) noteVanished(items []Item, nodes []*Node) {
	var names []string
	vanished := map[string]bool{}
	for i, item := range items {
		if item.Created() && nodes[i] == nil {
			vanished[item.To] = true
			if !vanished[Parent(item.To)] {
				names = append(names, r.name(item.To))
			}
		}
	}
	if len(names) > 0 {
		r.Notes = append(r.Notes, "not removed, having been moved or deleted since: "+someOf(names))
	}
}

// noteLastCopies says which of the copies to remove have outlived their originals.
func (r *Reversal) noteLastCopies(items []Item, nodes []*Node) {
	var names []string
	for i, item := range items {
		if item.Created() && nodes[i] != nil && item.After.Kind == File && item.After.Source != "" {
			if original, _ := r.Find(item.After.Source); original == nil {
				names = append(names, r.name(item.To))
			}
		}
	}
	if len(names) > 0 {
		r.Notes = append(r.Notes, "the originals of these copies are gone, and `tend redo` brings the copies back: "+someOf(names))
	}
}

func (r *Reversal) conflict(path, what string) {
	r.Conflicts = append(r.Conflicts, r.name(path)+" "+what)
	if r.Contested == nil {
		r.Contested = map[string]string{}
	}
	r.Contested[path] = r.name(path) + " " + what
}

// restoreInPlace finds what an item left behind and gives it back its earlier
// content and mode. It returns nil if there is nothing to work on.
func (r *Reversal) restoreInPlace(item Item) (*Node, error) {
	node, err := r.Find(item.To)
	if err != nil {
		return nil, err
	}
	if node == nil || node.state.Kind != item.Result().Kind {
		if node != nil || !item.Created() {
			r.conflict(item.To, "was deleted, moved or replaced since")
		}
		if item.Rewritten() {
			return NewNode(*item.Before), nil
		}
		return nil, nil
	}
	if item.Rewritten() {
		if err := r.restoreContent(item, node); err != nil {
			return nil, err
		}
		restoreBelongings(item, node)
	}
	if item.Altered() && item.Before.Mode != item.After.Mode {
		if node.state.Mode != item.After.Mode && node.state.Mode != item.Before.Mode {
			r.conflict(item.To, "was given another mode since")
		}
		node.SetMode(item.Before.Mode)
	}
	if item.Altered() && !item.Rewritten() && node.state.Kind == File && node.state.Modified == item.After.Modified {
		state := *node.state
		state.Modified = item.Before.Modified
		node.state = &state
	}
	return node, nil
}

// restoreBelongings gives back the owner and the attributes that a file lost
// when a command put a new one in its place.
func restoreBelongings(item Item, node *Node) {
	state := *node.state
	for _, attribute := range item.Before.Attributes {
		if !HasAttribute(item.After.Attributes, attribute.Name) {
			state.Attributes = append(slices.Clip(state.Attributes), attribute)
		}
	}
	if state.Owner != nil && item.After.Owner != nil && *state.Owner == *item.After.Owner {
		state.Owner = item.Before.Owner
	}
	node.state = &state
}

func (r *Reversal) restoreContent(item Item, node *Node) error {
	current, err := r.Digest(node)
	if err != nil || current == item.Before.Hash {
		return err
	}
	if current != item.After.Hash {
		merged, err := r.merge(item, node)
		if err != nil {
			return err
		}
		if merged != nil {
			node.SetContent(merged, item.After.Encoding)
			r.Notes = append(r.Notes, "kept the later edits in "+r.name(item.To))
			return nil
		}
		r.conflict(item.To, "was edited in the same place since")
	}
	state := *node.state
	state.Hash = item.Before.Hash
	state.Size = item.Before.Size
	state.Modified = item.Before.Modified
	state.Encoding = item.After.Encoding
	state.Data = item.Before.Data
	state.Source = ""
	state.Held = ""
	node.state = &state
	return nil
}

// merge returns the node's content without the item's change, or nil if they overlap.
func (r *Reversal) merge(item Item, node *Node) ([]byte, error) {
	if max(node.state.Size, item.Before.Size, item.After.Size) > MaxEditable {
		return nil, nil
	}
	current, err := r.Content(node)
	if err != nil {
		return nil, err
	}
	after, afterErr := r.readSaved(item.After)
	before, beforeErr := r.readSaved(item.Before)
	if err := cmp.Or(afterErr, beforeErr); err != nil {
		return nil, fmt.Errorf("%s: %w", r.name(item.To), err)
	}
	var docs [3]text.Doc
	for i, content := range [][]byte{after, current, before} {
		docs[i], err = text.Decode(content, "")
		if err != nil || docs[i].Form.Mark != docs[0].Form.Mark || docs[i].Form.CR != docs[0].Form.CR {
			return nil, nil //nolint:nilerr // what is not text in one form cannot be merged
		}
	}
	merged, ok := text.Merge(docs[0].Body, docs[1].Body, docs[2].Body)
	if !ok {
		return nil, nil
	}
	return docs[0].Form.Encode(merged)
}

func (r *Reversal) readSaved(state *State) ([]byte, error) {
	if state.Data != nil {
		return state.Data, nil
	}
	saved, err := r.Saved(state)
	if err != nil {
		return nil, err
	}
	defer saved.Close()
	return readSized(saved, state.Size)
}

// takeAway detaches what an item moved or created.
func (r *Reversal) takeAway(item Item, node *Node) error {
	if item.Created() && node.state.Kind == Folder {
		children, err := r.Children(node)
		if err != nil || len(children) > 0 {
			r.Notes = append(r.Notes, "kept the folder "+r.name(item.To)+"/, which holds later work")
			return err
		}
	} else if item.Created() {
		same, err := r.Same(node, item.After)
		if err != nil {
			return err
		}
		if !same {
			r.conflict(item.To, "was changed since")
		} else if node.unedited() {
			node.before.Source = item.After.Source // a copy whose original is intact need not be saved
		}
	}
	r.Detach(node)
	return nil
}

// Same reports whether a node has the content of a recorded state.
func (d *Draft) Same(node *Node, state *State) (bool, error) {
	now := node.state
	if now.Kind != state.Kind || now.Target != state.Target || now.Kind == File && now.Size != state.Size {
		return false, nil
	}
	if now.Kind != File || state.Hash == "" {
		return now.Kind != File || now.Modified == state.Modified, nil
	}
	digest, err := d.Digest(node)
	return digest == state.Hash, err
}

// putBack attaches node, or what a removal took, where it was before the item.
func (r *Reversal) putBack(item Item, node *Node) error {
	if node == nil {
		node = NewNode(*item.Before)
	}
	occupant, err := r.Find(item.From)
	if err != nil {
		return err
	}
	if occupant != nil {
		if same, err := r.Same(occupant, item.Before); err != nil || same && item.Removed() {
			return err
		}
		r.conflict(item.From, "has been taken by something else since")
		r.Detach(occupant)
	}
	for {
		err := r.Put(item.From, node)
		if !fault.Is(err, fault.Exists) && !fault.Is(err, fault.Conflict) {
			return err
		}
		if err := r.clearWayTo(item.From); err != nil {
			return err
		}
	}
}

// clearWayTo detaches the file or link that stands where a folder above path was.
func (r *Reversal) clearWayTo(path string) error {
	for {
		path = Parent(path)
		node, err := r.Find(path)
		if err != nil {
			return err
		}
		if node != nil {
			r.conflict(path, "is no longer a folder")
			r.Detach(node)
			return nil
		}
	}
}
