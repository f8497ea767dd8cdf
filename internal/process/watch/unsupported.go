//go:build !linux || !(amd64 || arm64)

package watch

import "errors"

const reason = "only Linux on x86-64 and ARM64 can watch commands"

// Unsupported says why commands cannot be watched here, or returns "".
func Unsupported() string { return reason }

// Start fails, as there is nothing to watch with.
func (t *Tree) Start(func() error, bool) error { return errors.New(reason) }

// Running reports whether any process of the tree is left.
func (t *Tree) Running() bool { return false }
