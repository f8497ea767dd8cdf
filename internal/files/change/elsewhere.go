package change

import "io/fs"

// elsewhere is the one file of a draft that does not look at the disk.
type elsewhere struct {
	address string
	node    *Node
}

// NewDraftOf starts from one file on another machine, which every path then
// means. Its data is nil if it does not exist yet. No journal takes its items.
func NewDraftOf(address string, data []byte, mode fs.FileMode) *Draft {
	d := NewDraft(func(string) string { return address })
	d.elsewhere = (&elsewhere{address: address})
	if data != nil {
		state := &State{Kind: File, Mode: mode & ModeBits, Size: int64(len(data)), Hash: Digest(data), Data: data}
		d.elsewhere.node = &Node{name: address, before: state, state: state}
	}
	return d
}

func (e *elsewhere) items() []Item {
	switch node := e.node; {
	case node == nil || node.unedited():
		return nil
	case node.before == nil:
		return []Item{{To: e.address, After: node.state}}
	default:
		return []Item{{From: e.address, To: e.address, Before: node.before, After: node.state}}
	}
}
