// Package artifact keeps output that was too long for a result, as plain text
// files that `read` pages through at artifact://NAME.
package artifact

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/workspace"
	"tend/internal/process/secret"
)

const (
	// Scheme is what an artifact's address starts with, before "://".
	Scheme = "artifact"
	// latest is the name of whichever result was cut last.
	latest       = "tool-output"
	outputPrefix = "out-"

	// MaxSize is the most that one artifact holds.
	MaxSize = 32 << 20
	// A project keeps this many outputs, for this long.
	maxOutputs = 50
	maxAge     = 7 * 24 * time.Hour
)

// Store holds one project's artifacts. It is safe for concurrent use.
type Store struct {
	// Secrets are kept out of all that is captured. It may be nil.
	Secrets *secret.Redactor

	dir string

	mu   sync.Mutex
	last string
}

// Open returns the store in a folder, which is made when it is first needed.
func Open(dir string) *Store { return &Store{dir: dir} }

// create starts a new output and returns its file and its address.
func (s *Store) create() (*os.File, string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, "", err
	}
	for i, old := range s.outputs() {
		if i >= maxOutputs-1 || time.Since(old.ModTime()) > maxAge {
			_ = os.Remove(filepath.Join(s.dir, old.Name())) // another process may have been first
		}
	}
	s.last = outputPrefix + strings.ToLower(rand.Text()[:6])
	file, err := os.OpenFile(filepath.Join(s.dir, s.last), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	return file, Scheme + "://" + s.last, err
}

// outputs returns the saved outputs, the newest first.
func (s *Store) outputs() []os.FileInfo {
	entries, _ := os.ReadDir(s.dir)
	var outputs []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), outputPrefix) {
			outputs = append(outputs, info)
		}
	}
	slices.SortFunc(outputs, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return outputs
}

// Find returns the file of the named artifact.
func (s *Store) Find(name string) (workspace.Path, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if name == latest {
		if outputs := s.outputs(); len(outputs) > 0 {
			name = cmp.Or(s.last, outputs[0].Name())
		}
	} else if named, err := s.Named().Find(name); err == nil {
		name = named.Name() // in whatever letter case it was asked for
	}
	path := filepath.Join(s.dir, name)
	info, err := os.Lstat(path)
	if err != nil || filepath.Base(path) != name || !info.Mode().IsRegular() {
		return workspace.Path{}, fault.New(fault.NotFound, "there is no artifact %q. Use the address that a cut result gave; old ones are dropped.", text.Clip(name, 80))
	}
	return workspace.Path{Abs: path, Name: Scheme + "://" + name, Info: info}, nil
}
