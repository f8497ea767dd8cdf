package change

import (
	"cmp"
	"slices"
)

// Items returns the net difference between the tree and the draft, sorted so
// that a folder comes before what it holds.
func (d *Draft) Items() ([]Item, error) {
	var items []Item
	attached := make(map[*Node]bool, len(d.loaded))
	var visit func(node *Node, path string)
	visit = func(node *Node, path string) {
		attached[node] = true
		if item, changed := node.item(path); changed {
			items = append(items, item)
		}
		for _, child := range node.children {
			if child != nil {
				visit(child, node.join(path, child.name))
			}
		}
	}
	for path, top := range d.tops {
		visit(top, path)
	}
	// Listing a removed folder loads its entries, which this loop then reaches.
	for i := 0; i < len(d.loaded); i++ {
		if node := d.loaded[i]; !attached[node] {
			if _, err := d.Children(node); err != nil {
				return nil, err
			}
			items = append(items, Item{From: node.origin, Before: node.before})
		}
	}
	for _, item := range items {
		for _, state := range []*State{item.Before, item.After} {
			if state != nil {
				state.ensureHash()
			}
		}
		if item.Moved && item.Before.Kind == Folder {
			item.Before.Files, item.Before.Size = d.measure(item.From)
		}
	}
	Sort(items)
	return items, nil
}

// Sort orders items by the path that they have afterwards, or had if they are removed.
func Sort(items []Item) {
	slices.SortFunc(items, func(a, b Item) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.To, a.From), cmp.Or(b.To, b.From)), cmp.Compare(a.To, b.To))
	})
}

func (n *Node) item(path string) (Item, bool) {
	if n.origin == "" {
		return Item{To: path, After: n.state}, true
	}
	item := Item{From: n.origin, To: path, Moved: n.Arrived(), Before: n.before}
	retimed := n.state.Modified != 0 && n.state.Modified != n.before.Modified
	if n.state.Hash != n.before.Hash || n.state.Mode != n.before.Mode || retimed {
		item.After = n.state
	}
	return item, item.Moved || item.After != nil
}

// measure counts what a folder holds. What cannot be listed still moves with it.
func (d *Draft) measure(folder string) (files int, size int64) {
	lister, ok := d.tree.(Lister)
	if !ok {
		return 0, 0
	}
	names, _ := lister.List(folder)
	for _, name := range names {
		path := folder + separator + name
		state, err := d.tree.Stat(path)
		switch {
		case err != nil:
			files++
		case state.Kind == Folder:
			heldFiles, heldSize := d.measure(path)
			files += heldFiles
			size += heldSize
		default:
			files++
			size += state.Size + int64(len(state.Target))
		}
	}
	return files, size
}
