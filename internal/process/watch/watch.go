// Package watch tells tend what a command is about to do, before it happens.
//
// A command starts under a seccomp filter that hands over each system call which
// could change a file or reach another program. A [Handler] looks, and the kernel
// then carries out the call or fails it. The command sees the real file system.
//
// This is bookkeeping against accidents, and no boundary: a hostile program can
// alter a path after it was read. Only Linux has the mechanism.
package watch

import (
	"sync"
	"sync/atomic"
)

// ChangeKind is what a call may do to a path.
type ChangeKind int

// The kinds of change.
const (
	// Create gives the name to something new, if it is free.
	Create ChangeKind = iota
	// Write may also alter the content of a file that is there.
	Write
	// Alter sets a mode, an owner, a time or an attribute.
	Alter
	Remove
	// Link gives the file at Path the further name To.
	Link
	// Rename moves Path to To, and replaces what is there.
	Rename
	// Exchange swaps Path and To.
	Exchange
)

// Change is a call that may change files. Its paths are absolute, with links resolved as the call will.
type Change struct {
	Kind     ChangeKind
	Path, To string
}

// ReachKind is what a call reaches.
type ReachKind int

// The kinds of reach.
const (
	// Network is another machine.
	Network ReachKind = iota
	// Service is a program on this machine, which may change files for the command.
	Service
	Signal
	// Unseen is a program whose calls cannot be read, such as a 32-bit one.
	Unseen
)

// Reach is a call that acts on something which tend's commands did not start.
type Reach struct {
	Kind ReachKind
	// Program names the caller.
	Program string
	// Target describes what is reached. It may look up a name, so it can take a moment.
	Target func() string
}

// Handler decides about a tree's calls, one at a time. An error fails the call with EPERM.
type Handler interface {
	Change(Change) error
	Reach(Reach) error
}

// Watcher is what the commands of one project have in common.
type Watcher struct {
	// Owns reports whether a process descends from one of tend's commands.
	Owns func(pid int) bool
	// Agents are the sockets of key agents, which only sign.
	Agents []string

	// sockets holds the sockets that commands bound, by inode or by name.
	sockets sync.Map
}

// Tree is a command with all that it starts.
type Tree struct {
	watcher *Watcher
	handler Handler
	// outward also hands over datagrams and signals.
	outward bool

	listener int
	started  atomic.Bool
	done     chan struct{}
	// mu keeps the listener from being closed while it is polled.
	mu sync.Mutex
	// lookups are the names that were last asked of a name server.
	lookups []string
	unseen  bool
}

// NewTree prepares to watch a command. Without outward, the handler learns of
// connections and not of datagrams or signals, which cost more to watch.
func (w *Watcher) NewTree(handler Handler, outward bool) *Tree {
	return &Tree{watcher: w, handler: handler, outward: outward, done: make(chan struct{})}
}

// Outward reports whether the handler learns of all that the tree reaches.
func (t *Tree) Outward() bool { return t.outward }

// Done is closed when the last process of a tree that was started has ended.
func (t *Tree) Done() <-chan struct{} { return t.done }
