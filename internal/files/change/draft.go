package change

import (
	"errors"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/text/unicode/norm"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
)

// Draft is a [Tree] as it would be after some changes. It takes resolved
// absolute paths, follows no links and never writes.
type Draft struct {
	// Volume describes the drive that holds an existing folder.
	Volume func(folder string) volume.Info
	// Saved opens the content of a state that is in the undo store.
	Saved func(*State) (io.ReadCloser, error)

	tree   Tree
	name   func(abs string) string
	tops   map[string]*Node
	loaded []*Node
	// folders finds attached folders by path, so that a large batch does not
	// walk down from the top for every file.
	folders map[string]*Node
}

// NewDraft starts from the disk as it is. name formats a path for messages.
func NewDraft(name func(abs string) string) *Draft {
	d := NewDraftOf(Disk{}, name)
	d.Volume = volume.Cache{}.Of
	return d
}

// NewDraftOf starts from a tree in which letter case counts.
func NewDraftOf(tree Tree, name func(path string) string) *Draft {
	return &Draft{
		Volume:  func(string) volume.Info { return volume.Info{Free: -1} },
		tree:    tree,
		name:    name,
		tops:    map[string]*Node{},
		folders: map[string]*Node{},
	}
}

// Node is a file, folder or link in a draft. It stays the same node wherever it is put.
type Node struct {
	name   string
	parent *Node
	isTop  bool
	// origin is the node's path in the tree, home its folder there and homeName
	// its name in that. All are empty for something new.
	origin   string
	home     *Node
	homeName string
	before   *State
	state    *State
	// children maps keys to entries. A nil entry is a name known to be free.
	children map[string]*Node
	listed   bool
	// misses counts the names looked up in vain. After many, inTree has the
	// folded names that are there, and spares a system call for each other one.
	misses int
	inTree map[string]bool
	// ground is the existing folder whose drive the node's entries are on.
	ground string
}

// State returns what the node is now. The caller must not change it.
func (n *Node) State() *State { return n.state }

// Parent returns the folder that holds the node, or nil if it is detached.
func (n *Node) Parent() *Node { return n.parent }

// Origin returns the node's path in the tree, or "" if it is new.
func (n *Node) Origin() string { return n.origin }

// Path returns where an attached node is now.
func (n *Node) Path() string {
	if n.parent == nil {
		return n.name
	}
	return n.parent.join(n.parent.Path(), n.name)
}

// join returns the path of an entry, given that of the folder n.
func (n *Node) join(path, name string) string {
	if n.isTop {
		return path + name
	}
	return path + separator + name
}

// Find returns the node at path, or nil if there is none.
func (d *Draft) Find(path string) (*Node, error) {
	above, name := d.tree.Split(path)
	if name == "" {
		return d.top(above), nil
	}
	folder := d.folders[above]
	if folder == nil {
		var err error
		folder, err = d.Find(above)
		if folder == nil || folder.state.Kind != Folder {
			return nil, err
		}
		d.folders[above] = folder
	}
	return d.Child(folder, name)
}

func (d *Draft) top(path string) *Node {
	node := d.tops[path]
	if node == nil {
		state := &State{Kind: Folder}
		node = &Node{name: path, isTop: true, origin: path, homeName: path, ground: path, before: state, state: state, children: map[string]*Node{}}
		d.tops[path] = node
	}
	return node
}

// key is equal for names that collide in the folder.
func (d *Draft) key(folder *Node, name string) string {
	if d.Volume(folder.ground).IgnoresCase {
		return Fold(name)
	}
	return name
}

// Fold is equal for names that a drive which ignores case takes for one.
func Fold(name string) string { return norm.NFC.String(strings.ToLower(name)) }

// Child returns the entry of a folder, or nil if the name is free.
func (d *Draft) Child(folder *Node, name string) (*Node, error) {
	if folder.state.Kind != Folder {
		return nil, nil
	}
	key := d.key(folder, name)
	child, known := folder.children[key]
	if known || folder.origin == "" || folder.listed || folder.inTree != nil && !folder.inTree[Fold(name)] {
		return child, nil
	}
	origin := folder.join(folder.origin, name)
	state, err := d.tree.Stat(origin)
	if errors.Is(err, fs.ErrNotExist) || volume.IsImpossibleName(err) {
		folder.children[key] = nil
		d.missed(folder)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	child = &Node{name: name, parent: folder, origin: origin, home: folder, homeName: name, before: state, state: state, ground: origin}
	if state.Kind == Folder {
		child.children = map[string]*Node{}
	}
	folder.children[key] = child
	d.loaded = append(d.loaded, child)
	return child, nil
}

func (d *Draft) missed(folder *Node) {
	const many = 64
	folder.misses++
	if folder.misses != many {
		return
	}
	names, err := d.list(folder)
	if err != nil {
		return // each name is then looked up by itself
	}
	folder.inTree = make(map[string]bool, len(names))
	for _, name := range names {
		folder.inTree[Fold(name)] = true
	}
}

func (d *Draft) list(folder *Node) ([]string, error) {
	lister, ok := d.tree.(Lister)
	if !ok {
		return nil, fault.New(fault.Unsupported, "%s cannot be listed for a change. Name each file in it.", d.name(folder.origin))
	}
	return lister.List(folder.origin)
}

// Children returns the entries of a folder, in no order.
func (d *Draft) Children(folder *Node) ([]*Node, error) {
	if folder.state.Kind == Folder && folder.origin != "" && !folder.listed {
		names, err := d.list(folder)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if _, err := d.Child(folder, name); err != nil {
				return nil, err
			}
		}
		folder.listed = true
	}
	var children []*Node
	for _, child := range folder.children {
		if child != nil {
			children = append(children, child)
		}
	}
	return children, nil
}

// Detach takes a node out of its folder. Unless it is put somewhere again, it
// is deleted with all that it holds.
func (d *Draft) Detach(node *Node) {
	if node.parent != nil {
		node.parent.children[d.key(node.parent, node.name)] = nil
		node.parent = nil
	}
	if node.state.Kind == Folder && len(d.folders) > 0 {
		d.folders = map[string]*Node{}
	}
}

// Put attaches a detached node at path, and makes the missing folders above it.
func (d *Draft) Put(path string, node *Node) error {
	above, name := d.tree.Split(path)
	folder, err := d.Mkdir(above)
	if err != nil {
		return err
	}
	return d.PutIn(folder, name, node)
}

// PutIn attaches a detached node to a folder. A name that was taken on disk is
// `exists`; one that the draft itself took is a `conflict`.
func (d *Draft) PutIn(folder *Node, name string, node *Node) error {
	taken, err := d.Child(folder, name)
	if err != nil {
		return err
	}
	if taken != nil {
		return d.taken(taken, "Choose another name.")
	}
	node.name, node.parent = name, folder
	folder.children[d.key(folder, name)] = node
	if node.origin != "" {
		return nil
	}
	// A new folder's entries are keyed anew, as this drive may ignore case.
	entries := node.children
	node.ground = folder.ground
	if entries != nil {
		node.children = make(map[string]*Node, len(entries))
	}
	for _, entry := range entries {
		if entry != nil {
			if err := d.PutIn(node, entry.name, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// Arrived reports whether the draft put the node where it is.
func (n *Node) Arrived() bool {
	return n.origin == "" || n.parent != n.home || n.name != n.homeName
}

func (d *Draft) taken(by *Node, advice string) error {
	if by.Arrived() {
		return fault.New(fault.Conflict, "two parts of this change both need the name %s. %s", d.name(by.Path()), advice)
	}
	return fault.New(fault.Exists, "%s already exists, as a %s. %s", d.name(by.Path()), by.state.Kind, advice)
}

// Mkdir returns the folder at path, and makes it and its parents if they are missing.
func (d *Draft) Mkdir(path string) (*Node, error) {
	if known := d.folders[path]; known != nil {
		return known, nil
	}
	above, name := d.tree.Split(path)
	if name == "" {
		return d.top(above), nil
	}
	parent, err := d.Mkdir(above)
	if err != nil {
		return nil, err
	}
	folder, err := d.Child(parent, name)
	if err != nil {
		return nil, err
	}
	if folder == nil {
		folder = NewNode(State{Kind: Folder, Mode: 0o777, Fresh: true})
		if err := d.PutIn(parent, name, folder); err != nil {
			return nil, err
		}
	}
	if folder.state.Kind != Folder {
		return nil, d.taken(folder, "A folder is needed there; choose another path.")
	}
	d.folders[path] = folder
	return folder, nil
}
