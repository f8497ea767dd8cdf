// Package dap debugs programs through the Debug Adapter Protocol.
//
// A [Debugger] picks the adapter for a program and holds the one [Session] that
// runs. It starts no adapter itself. What an adapter builds goes into a
// temporary folder that ends with the session.
package dap

import (
	"context"
	"path/filepath"
	"strings"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/config"
	"tend/internal/process/proc"
)

// Debugger is a project's debugging. It is safe for concurrent use.
type Debugger struct {
	root     string
	settings config.Debug

	mu      sync.Mutex
	session *Session
}

// New looks at nothing yet.
func New(root string, settings config.Debug) *Debugger {
	return &Debugger{root: root, settings: settings}
}

// Installed runs nothing. It reports whether some adapter is surely there, or
// else may be, and says how to get one.
func (d *Debugger) Installed() (surely, maybe bool, remedy string) {
	surely = onPath("dlv") != "" || evidentDebugpy(d.root) != nil
	for _, adapter := range d.settings.Adapters {
		surely = surely || len(adapter.Command) > 0 && onPath(adapter.Command[0]) != ""
	}
	return surely, surely || onPath("python3", "python") != "", "Go needs dlv. " + installDelve + " Python needs debugpy. " + installDebugpy
}

// AdapterFor returns the adapter of that name or, without one, the first for the program.
func (d *Debugger) AdapterFor(ctx context.Context, programs proc.Guard, name string, program Program) (Adapter, error) {
	var names []string
	for _, adapter := range catalogue(d.settings.Adapters) {
		if adapter.Name == name || name == "" && adapter.handles(program) {
			return adapter.resolved(ctx, programs, d.root)
		}
		names = append(names, adapter.Name)
	}
	if name != "" {
		return Adapter{}, fault.New(fault.Invalid, "there is no adapter named %q. Use one of: %s.", name, strings.Join(names, ", "))
	}
	return Adapter{}, fault.New(fault.Unsupported, "no debugger is known for %s. Give adapter (%s), or have the user add one under [debug.adapters] in the settings.",
		filepath.Base(program.Path), strings.Join(names, ", "))
}

// Session returns the latest session, whose program may have ended.
func (d *Debugger) Session() (*Session, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.session == nil {
		return nil, fault.New(fault.Invalid, "nothing is being debugged. Use launch first.")
	}
	return d.session, nil
}

// replace ends the session that there was.
func (d *Debugger) replace(session *Session) {
	d.mu.Lock()
	old := d.session
	d.session = session
	d.mu.Unlock()
	if old != nil {
		old.End()
	}
}

// Close ends the session and its program.
func (d *Debugger) Close() { d.replace(nil) }
