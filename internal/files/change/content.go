package change

import (
	"bytes"
	"io"
	"io/fs"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// NewNode returns a detached node that is not on disk yet.
func NewNode(state State) *Node {
	node := &Node{state: &state}
	if state.Kind == Folder {
		node.children = map[string]*Node{}
	}
	return node
}

// NewFile returns a detached new file.
func NewFile(data []byte, encoding string) *Node {
	node := NewNode(State{Kind: File, Mode: 0o666, Fresh: true})
	node.SetContent(data, encoding)
	return node
}

// Content returns a file's bytes as they are in the draft.
func (d *Draft) Content(node *Node) ([]byte, error) {
	state := node.state
	if state.Data != nil {
		return state.Data, nil
	}
	if state.Size > MaxEditable {
		return nil, fault.New(fault.TooLarge, "%s is %s, and files over %s cannot be edited. Use a command for it.", d.name(node.Path()), text.Size(state.Size), text.Size(MaxEditable))
	}
	file, err := d.open(node)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := readSized(file, state.Size)
	if err != nil {
		return nil, err
	}
	node.learn(state.Hash, data)
	return state.Data, nil
}

// readSized reads content of a known size without growing a buffer.
func readSized(r io.Reader, size int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(r, MaxEditable+1))
	return buffer.Bytes(), err
}

// Digest returns a file's revision as it is in the draft. Once asked for, it
// must still hold when the change is made.
func (d *Draft) Digest(node *Node) (string, error) {
	if node.state.Hash == "" && node.state.Data != nil {
		node.learn(Digest(node.state.Data), node.state.Data)
	} else if node.state.Hash == "" {
		file, err := d.open(node)
		if err != nil {
			return "", err
		}
		defer file.Close()
		digest, err := DigestOf(file)
		if err != nil {
			return "", err
		}
		node.learn(digest, nil)
	}
	return node.state.Hash, nil
}

func (n *Node) learn(digest string, data []byte) {
	states := []*State{n.state}
	if n.unedited() {
		states = append(states, n.before)
	}
	for _, state := range states {
		state.Hash, state.Data = digest, data
		if data != nil {
			state.Size = int64(len(data))
		}
	}
}

func (s *State) ensureHash() {
	if s.Hash == "" && s.Data != nil {
		s.Hash = Digest(s.Data)
	}
}

func (n *Node) unedited() bool { return n.before != nil && n.before.Hash == n.state.Hash }

func (d *Draft) open(node *Node) (io.ReadCloser, error) {
	if node.unedited() {
		return d.tree.Open(node.origin)
	}
	return d.Saved(node.state)
}

// SetContent gives a file new bytes. An existing file's must have been read
// through the draft. encoding is the one that the tool was told, if any.
func (n *Node) SetContent(data []byte, encoding string) {
	if data == nil {
		data = []byte{}
	}
	// Hashing is most of what a large edit costs, so both sides are hashed at once.
	var hashing sync.WaitGroup
	if n.before != nil {
		hashing.Go(n.before.ensureHash)
	}
	digest := Digest(data)
	hashing.Wait()
	state := *n.state
	state.Data = data
	state.Hash = digest
	state.Size = int64(len(data))
	state.Encoding = encoding
	state.Modified = 0
	state.Source = ""
	state.Held = ""
	n.state = &state
}

// SetMode gives a file or folder new permission bits. A new file's are still
// narrowed by the umask.
func (n *Node) SetMode(mode fs.FileMode) {
	state := *n.state
	state.Mode = mode & ModeBits
	n.state = &state
}

// Copy returns a detached copy of a node on disk and what is wanted of all that it
// holds. Links are copied as links.
func (d *Draft) Copy(node *Node, wanted func(*Node) bool) (*Node, error) {
	if node.state.Kind == Special {
		return nil, fault.New(fault.Unsupported, "%s is a special file, which cannot be copied. Leave it out.", d.name(node.origin))
	}
	state := *node.state
	state.Source = node.origin
	state.Owner = nil
	state.Links = 0
	state.Mode &^= fs.ModeSetuid // the copy has another owner
	twin := NewNode(state)
	children, err := d.Children(node)
	if err != nil {
		return nil, err
	}
	for _, child := range children {
		if !wanted(child) {
			continue
		}
		childTwin, err := d.Copy(child, wanted)
		if err != nil {
			return nil, err
		}
		childTwin.name = child.name
		twin.children[child.name] = childTwin
	}
	return twin, nil
}
