package change

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/text/unicode/norm"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
)

// Draft is the file tree as it would be after some changes. It takes resolved
// absolute paths, follows no links and never writes.
type Draft struct {
	// Volume describes the drive that holds an existing folder.
	Volume func(folder string) volume.Info
	// Saved opens the content of a state that is in the undo store.
	Saved func(*State) (io.ReadCloser, error)

	name   func(abs string) string
	drives map[string]*Node
	loaded []*Node
	// folders finds attached folders by path, so that a large batch does not
	// walk down from the top of the drive for every file.
	folders   map[string]*Node
	elsewhere *elsewhere
}

// NewDraft starts from the disk as it is. name formats a path for messages.
func NewDraft(name func(abs string) string) *Draft {
	return &Draft{Volume: volume.Cache{}.Of, name: name, drives: map[string]*Node{}, folders: map[string]*Node{}}
}

// Node is a file, folder or link in a draft. It stays the same node wherever it is put.
type Node struct {
	name   string
	parent *Node
	// origin is the node's path on disk, and home its folder there. Both are
	// empty for something new.
	origin string
	home   *Node
	before *State
	state  *State
	// children maps keys to entries. A nil entry is a name known to be free.
	children map[string]*Node
	listed   bool
	// misses counts the names looked up in vain. After many, onDisk has the
	// folded names that are there, and spares a system call for each other one.
	misses int
	onDisk map[string]bool
	// ground is the existing folder whose drive the node's entries are on.
	ground string
}

// State returns what the node is now. The caller must not change it.
func (n *Node) State() *State { return n.state }

// Parent returns the folder that holds the node, or nil if it is detached.
func (n *Node) Parent() *Node { return n.parent }

// Origin returns the node's path on disk, or "" if it is new.
func (n *Node) Origin() string { return n.origin }

// Path returns where an attached node is now.
func (n *Node) Path() string {
	if n.parent == nil {
		return n.name
	}
	return join(n.parent.Path(), n.name)
}

const separator = string(filepath.Separator)

func join(folder, name string) string {
	return strings.TrimSuffix(folder, separator) + separator + name
}

// Find returns the node at path, or nil if there is none.
func (d *Draft) Find(path string) (*Node, error) {
	if d.elsewhere != nil {
		return d.elsewhere.node, nil
	}
	if above := Parent(path); above != path && d.folders[above] != nil {
		return d.Child(d.folders[above], filepath.Base(path))
	}
	node, rest := d.drive(path)
	for name := range rest {
		var err error
		node, err = d.Child(node, name)
		if node == nil {
			return nil, err
		}
	}
	if node.parent != nil {
		d.folders[Parent(path)] = node.parent
	}
	return node, nil
}

func (d *Draft) drive(path string) (*Node, func(func(string) bool)) {
	top := filepath.VolumeName(path) + separator
	node := d.drives[top]
	if node == nil {
		state := &State{Kind: Folder}
		node = &Node{name: top, origin: top, ground: top, before: state, state: state, children: map[string]*Node{}}
		d.drives[top] = node
	}
	return node, strings.FieldsFuncSeq(path[len(top)-1:], func(r rune) bool { return r == filepath.Separator })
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
	if known || folder.origin == "" || folder.listed || folder.onDisk != nil && !folder.onDisk[Fold(name)] {
		return child, nil
	}
	origin := join(folder.origin, name)
	state, err := Stat(origin)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENAMETOOLONG) {
		folder.children[key] = nil
		folder.missed()
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	child = &Node{name: name, parent: folder, origin: origin, home: folder, before: state, state: state, ground: origin}
	if state.Kind == Folder {
		child.children = map[string]*Node{}
	}
	folder.children[key] = child
	d.loaded = append(d.loaded, child)
	return child, nil
}

func (n *Node) missed() {
	const many = 64
	n.misses++
	if n.misses != many {
		return
	}
	if entries, err := os.ReadDir(n.origin); err == nil {
		n.onDisk = make(map[string]bool, len(entries))
		for _, entry := range entries {
			n.onDisk[Fold(entry.Name())] = true
		}
	}
}

// Children returns the entries of a folder, in no order.
func (d *Draft) Children(folder *Node) ([]*Node, error) {
	if folder.state.Kind == Folder && folder.origin != "" && !folder.listed {
		entries, err := os.ReadDir(folder.origin)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if _, err := d.Child(folder, entry.Name()); err != nil {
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
	if d.elsewhere != nil {
		d.elsewhere.node = node
		return nil
	}
	folder, err := d.Mkdir(Parent(path))
	if err != nil {
		return err
	}
	return d.PutIn(folder, filepath.Base(path), node)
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
	return n.origin == "" || n.parent != n.home || n.parent != nil && n.name != filepath.Base(n.origin)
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
	folder, rest := d.drive(path)
	for name := range rest {
		child, err := d.Child(folder, name)
		if err != nil {
			return nil, err
		}
		if child == nil {
			child = NewNode(State{Kind: Folder, Mode: 0o777, Fresh: true})
			if err := d.PutIn(folder, name, child); err != nil {
				return nil, err
			}
		}
		if child.state.Kind != Folder {
			return nil, d.taken(child, "A folder is needed there; choose another path.")
		}
		folder = child
	}
	d.folders[path] = folder
	return folder, nil
}
