// Package workspace decides which paths tools may touch.
//
// A [Workspace] holds the roots and the rules. A [View] is what one call gets:
// it turns what a model typed into a resolved path that passed those rules, and
// can only read.
package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"tend/internal/base/fault"
)

// Options describe a workspace. Relative paths start at the current folder.
type Options struct {
	Root  string
	Extra []string
	Home  string
	// Own are tend's own folders.
	Own []string
	// Protected are files and folders that tools may read and not change, as they need trust.
	Protected []string
	// Private replaces nothing: it is added to the built-in patterns, and a
	// pattern that starts with ! takes names out again.
	Private []string
	// Organize selects the scope of the organize profile.
	Organize bool
}

// Workspace is the set of places that tools may read and change.
type Workspace struct {
	// Root is the resolved project root.
	Root     string
	Organize bool

	home    string
	roots   []string
	own     []string
	private *privacy
	// protected is in lower case, as the disk may ignore it.
	protected []string

	mu       sync.Mutex
	readable []string
	scratch  atomic.Pointer[string]
	// met is shared with the workspaces that Fresh makes.
	met *metFiles
}

// Open resolves the roots.
func Open(o Options) (*Workspace, error) {
	private, err := newPrivacy(o.Private)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Organize: o.Organize, home: Physical(o.Home), private: private, met: &metFiles{}}
	for _, root := range append([]string{o.Root}, o.Extra...) {
		resolved := Physical(ExpandHome(w.home, root))
		if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
			return nil, fault.New(fault.NotFound, "%q is not a folder. --cwd and --root take a folder that exists.", root)
		}
		w.roots = append(w.roots, resolved)
	}
	w.Root = w.roots[0]
	if o.Organize {
		w.roots = append(w.roots, w.organizeRoots()...)
	}
	for _, folder := range o.Own {
		w.own = append(w.own, Physical(folder))
	}
	for _, path := range o.Protected {
		w.protected = append(w.protected, strings.ToLower(path))
		if _, err := os.Lstat(path); err == nil {
			w.protected = append(w.protected, strings.ToLower(Physical(path)))
		}
	}
	return w, nil
}

// Fresh returns the same places, without the folders that a person let a conversation read.
func (w *Workspace) Fresh() *Workspace {
	return &Workspace{Root: w.Root, Organize: w.Organize, home: w.home, roots: w.roots, own: w.own, private: w.private, protected: w.protected, met: w.met}
}

// Roots returns the folders that tools may change, the project first.
func (w *Workspace) Roots() []string { return slices.Clone(w.roots) }

// AllowReading lets later views read a folder outside the roots.
func (w *Workspace) AllowReading(folder string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.readable = append(w.readable, folder)
}

// Name returns the path as results show it: relative to the project root, or
// absolute outside it, with forward slashes.
func (w *Workspace) Name(abs string) string {
	if w.InScratch(abs) {
		return ScratchName + filepath.ToSlash(abs[len(w.Scratch()):])
	}
	return Name(w.Root, abs)
}

// Name is [Workspace.Name] for any project root.
func Name(root, abs string) string {
	if rest, ok := below(root, abs); ok {
		if rest == "" {
			return "."
		}
		abs = rest
		if isHomeRelative(rest) {
			abs = "./" + rest // a file that is really called ~
		}
	}
	return filepath.ToSlash(abs)
}

// Within reports whether path is folder or lies below it. Both are clean and absolute.
func Within(folder, path string) bool {
	_, ok := below(folder, path)
	return ok
}

func below(folder, path string) (string, bool) {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(folder, separator))
	if !ok || rest == "" {
		return "", ok
	}
	return strings.CutPrefix(rest, separator)
}

// WithinAny is [Within] for any of the folders.
func WithinAny(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return Within(folder, path) })
}

const separator = string(filepath.Separator)

// Physical resolves the links in as much of path as exists.
func Physical(path string) string {
	if path == "" {
		return ""
	}
	path, _ = filepath.Abs(path)
	resolved, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); err != nil && parent != path {
		return filepath.Join(Physical(parent), filepath.Base(path))
	} else if err != nil {
		return path
	}
	return resolved
}

// Home returns what ~ stands for, with its links resolved.
func (w *Workspace) Home() string { return w.home }
