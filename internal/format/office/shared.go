package office

import (
	"crypto/sha256"
	"sync/atomic"
)

type sharedTree struct {
	digest [sha256.Size]byte
	root   *Node
}

// lastShared is the tree that Shared built last.
var lastShared atomic.Pointer[sharedTree]

// Shared is Optional for an entry that is only consulted, and that documents from one template have
// in common. Styles are often most of a short document's XML. The tree is not traced, and must not change.
func (p *Package) Shared(entry string) (*Node, error) {
	const largest = 1 << 20
	trace := p.trace
	p.trace = nil
	defer func() { p.trace = trace }()
	if file := p.files[key(entry)]; file == nil || file.UncompressedSize64 > largest {
		return p.Optional(entry)
	}
	raw, err := p.whole(entry)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(raw)
	if last := lastShared.Load(); last != nil && last.digest == digest {
		return last.root, nil
	}
	root, err := p.Tree(entry)
	if err == nil {
		lastShared.Store(&sharedTree{digest, root})
	}
	return root, err
}
