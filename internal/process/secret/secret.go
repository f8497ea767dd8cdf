// Package secret finds the secrets in the environment and in private files, and
// replaces them in text by a marker, [private: NAME].
//
// It guards against a value that is printed by the way. A command that encodes
// one first gets past it.
package secret

import (
	"bytes"
	"strings"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/files/workspace"
)

const markerStart = "[private: "

func marker(name string) string { return markerStart + name + "]" }

// MayHoldMarker is a quick test that spares most content a closer look.
func MayHoldMarker(content []byte) bool { return bytes.Contains(content, []byte(markerStart)) }

// Redactor knows a project's secrets. It reads nothing until it is first used,
// and forgets no value, so a replaced key stays hidden. It is safe for
// concurrent use, and a nil one knows no secret.
type Redactor struct {
	files       *workspace.Workspace
	home        string
	environment []string

	mu sync.Mutex
	// names has the name of each value, and markers the marker of every name.
	names   map[string]string
	markers map[string]bool
	// matcher is nil if values were added since it was built.
	matcher *matcher
	sources
}

// New returns the redactor of a workspace. environment has NAME=value pairs.
func New(files *workspace.Workspace, home string, environment []string) *Redactor {
	return &Redactor{files: files, home: home, environment: environment, names: map[string]string{}, markers: map[string]bool{}}
}

func (r *Redactor) add(name, value string) {
	if strings.Contains(marker(name), value) {
		return // its own marker would be replaced in turn
	}
	r.markers[marker(name)] = true
	for _, spelling := range spellings(value) {
		if _, known := r.names[spelling]; !known {
			r.names[spelling] = name
			r.matcher = nil
		}
	}
}

func (r *Redactor) built() *matcher {
	if r.matcher == nil {
		r.matcher = newMatcher(r.names)
	}
	return r.matcher
}

// current returns the secrets as they are now, with those that the text itself leads to.
func (r *Redactor) current(text string) *matcher {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refresh()
	r.follow(text, &origin{})
	return r.built()
}

// Text returns s without its secrets.
func (r *Redactor) Text(s string) string {
	if r == nil {
		return s
	}
	return r.current(s).redact(s)
}

// Undecided returns how many bytes at the end of some output may be the start of a secret.
func (r *Redactor) Undecided(output string) int {
	return r.current("").undecided(output)
}

// Added returns a known secret's marker that is more often in after than in before, or "".
func (r *Redactor) Added(before, after string) string {
	if r == nil || !strings.Contains(after, markerStart) {
		return ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refresh()
	first := ""
	for known := range r.markers {
		if strings.Count(after, known) > strings.Count(before, known) && (first == "" || known < first) {
			first = known
		}
	}
	return first
}

// RefuseAdded returns an error if a change from before to after would put a marker where a secret belongs.
func (r *Redactor) RefuseAdded(before, after string) error {
	added := r.Added(before, after)
	if added == "" {
		return nil
	}
	return fault.New(fault.Invalid, "%s only stands for a secret that you are not shown, so it cannot be written or sent, and nothing was done. "+
		"Edit around the text that holds it. A command can take the value from its variable or file.", added)
}
