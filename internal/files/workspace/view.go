package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/base/volume"
)

const (
	maxLinks      = 40
	maxPathLength = 4096
)

// View is one call's read-only sight of the workspace. It remembers the folders
// it has resolved, so it must not outlive the call or be shared between goroutines.
type View struct {
	*Workspace
	readable []string
	folders  map[string]bool
	listings map[string]map[string][]string
	volumes  volume.Cache
	// plainFolder is the folder of the last path that was found not to be private.
	plainFolder string
}

// View starts a call, which may also read the given folders outside the roots.
func (w *Workspace) View(alsoReadable ...string) *View {
	w.mu.Lock()
	defer w.mu.Unlock()
	return &View{
		Workspace: w, readable: slices.Concat(w.readable, alsoReadable),
		folders: map[string]bool{}, listings: map[string]map[string][]string{}, volumes: volume.Cache{},
	}
}

// Path is a resolved path that passed the rules.
type Path struct {
	// Abs has no links in it, except a final one that was asked for as Itself.
	Abs string
	// Name is how results show the path.
	Name string
	// Info is nil when nothing has this path.
	Info fs.FileInfo
	// view is set if the path was resolved and is not there, so that [Missing] can look around it.
	view *View
}

// Resolve follows ~, .. and links, and applies the rules to where they lead.
// The path need not exist. An empty one is the project root.
func (v *View) Resolve(typed string, access Access) (Path, error) {
	path, err := v.Locate(typed, access)
	if err != nil {
		return Path{}, err
	}
	if err := v.Check(path.Abs, access); err != nil {
		return Path{}, err
	}
	if asTyped := filepath.Clean(v.absolute(typed)); asTyped != path.Abs {
		if err := v.checkSpelling(typed, asTyped, access); err != nil {
			return Path{}, err
		}
	}
	if path.Info == nil {
		path.view = v
	}
	return path, nil
}

// Existing is [View.Resolve] for a path that must be there.
func (v *View) Existing(typed string, access Access) (Path, error) {
	path, err := v.Resolve(typed, access)
	if err == nil && path.Info == nil {
		return Path{}, Missing(path)
	}
	return path, err
}

// Locate is [View.Resolve] without the rules, for a path that the user named
// and for telling which of two readings of a name exists.
func (v *View) Locate(typed string, access Access) (Path, error) {
	if strings.ContainsRune(typed, 0) || len(typed) > maxPathLength {
		return Path{}, fault.New(fault.Invalid, "the path has a NUL character or is longer than %d bytes. Give an ordinary path.", maxPathLength)
	}
	// As a path it would mean a folder named "ssh:". One letter is a drive.
	if scheme, _, ok := strings.Cut(typed, "://"); ok && len(scheme) > 1 && strings.Trim(strings.ToLower(scheme), "abcdefghijklmnopqrstuvwxyz") == "" {
		return Path{}, fault.New(fault.Unsupported, "only a path on this machine will do here, not an address (%.20s://). read opens addresses, and ls, write and edit take ssh:// too.", scheme)
	}
	at, rest := splitPath(v.absolute(typed))
	var info fs.FileInfo
	for links := 0; len(rest) > 0; {
		part := rest[0]
		rest, info = rest[1:], nil
		if part == ".." {
			at = filepath.Dir(at)
			continue
		}
		if next := join(at, part); v.folders[next] {
			at = next
			continue
		}
		next, found, err := v.entry(at, part)
		if err != nil {
			return Path{}, err
		}
		if found == nil || found.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 || len(rest) == 0 && access&Itself != 0 {
			at, info = next, found
			continue
		}
		target, err := os.Readlink(next)
		if err != nil { // an irregular file that is not a Windows junction
			at, info = next, found
			continue
		}
		links++
		if links > maxLinks {
			return Path{}, fault.New(fault.Unsupported, "%s leads into a loop of links. Name the real file.", typed)
		}
		top, parts := splitPath(target)
		rest = append(parts, rest...)
		if filepath.IsAbs(target) {
			at = top
		}
	}
	if info == nil && v.folders[at] || filepath.Dir(at) == at {
		info, _ = os.Lstat(at)
	}
	return Path{Abs: at, Name: v.Name(at), Info: info}, nil
}

func (v *View) absolute(typed string) string {
	typed = ExpandHome(v.home, v.expandScratch(typed))
	if filepath.IsAbs(typed) {
		return typed
	}
	if typed != "" && os.IsPathSeparator(typed[0]) { // on Windows, the top of the project's drive
		return filepath.VolumeName(v.Root) + typed
	}
	return v.Root + separator + typed
}

// splitPath returns the top of the path's drive and the names below it.
func splitPath(path string) (string, []string) {
	drive := filepath.VolumeName(path)
	parts := strings.Split(filepath.ToSlash(path[len(drive):]), "/")
	if len(drive) == len("C:") {
		drive = strings.ToUpper(drive) // as in the roots
	}
	return filepath.FromSlash(drive) + separator, slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "." })
}

func join(folder, name string) string {
	return strings.TrimSuffix(folder, separator) + separator + name
}

// entry finds name in folder and returns it as the disk spells it.
func (v *View) entry(folder, name string) (string, fs.FileInfo, error) {
	abs, info, err := lstat(folder, name)
	if err != nil || !Within(abs, v.Root) && v.volumes.Of(folder).IgnoresCase {
		if twins := v.spellings(folder, name); len(twins) == 1 && twins[0] != name {
			abs = join(folder, twins[0])
			info, err = os.Lstat(abs)
		}
	}
	switch {
	case err == nil:
		if info.IsDir() {
			v.folders[abs] = true
		}
		return abs, info, nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), volume.IsImpossibleName(err):
		return abs, nil, nil
	default:
		if refusal := v.Check(abs, Look); refusal != nil {
			return "", nil, refusal
		}
		return "", nil, err
	}
}

// Spelled returns the path of a name in a resolved folder, as the disk spells
// it. Unlike [View.Locate], it costs no system call for each name.
func (v *View) Spelled(folder, name string) string {
	if twins := v.spellings(folder, name); len(twins) == 1 {
		name = twins[0]
	}
	return join(folder, name)
}

// spellings returns the entries of folder that a person would take for name.
func (v *View) spellings(folder, name string) []string {
	if !v.folders[folder] {
		return nil
	}
	ignoresCase := v.volumes.Of(folder).IgnoresCase
	listing, ok := v.listings[folder]
	if !ok {
		listing = map[string][]string{}
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			key := Spelling(entry.Name(), ignoresCase)
			listing[key] = append(listing[key], entry.Name())
			// JSON cannot carry a name that is not UTF-8, so the escapes that listings show name it too.
			if shown := Spelling(text.VisibleLine(entry.Name()), ignoresCase); shown != key {
				listing[shown] = append(listing[shown], entry.Name())
			}
		}
		v.listings[folder] = listing
	}
	return listing[Spelling(name, ignoresCase)]
}

// Spelling reduces a name to what a person sees: composed accents and plain spaces.
func Spelling(name string, ignoreCase bool) string {
	if ignoreCase {
		name = strings.ToLower(name)
	}
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, norm.NFC.String(name))
}
