package journal

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/search/ignore"
)

// Scope says which paths undo covers of commands. Its paths are absolute, with links resolved.
type Scope struct {
	// Temporary folders and tool Caches are not covered.
	Temporary, Caches []string
	// Roots and Home are covered even inside one of those.
	Roots []string
	Home  string
	// Skip are the paths and glob patterns that the user says need no saving.
	Skip []string
}

// skips reports whether the user has excepted a path.
func (s *Scope) skips(path string) bool {
	return slices.ContainsFunc(s.Skip, func(pattern string) bool {
		matched, _ := doublestar.Match(filepath.ToSlash(pattern)+"/**", filepath.ToSlash(path))
		return matched || workspace.Within(pattern, path)
	})
}

// skippedTop returns the topmost skipped path that covers path, or "".
func (s *Scope) skippedTop(path string) (top string) {
	for ; path != top && s.skips(path); path = change.Parent(path) {
		top = path
	}
	return top
}

// coverage answers for each path that a watched command touches.
type coverage struct {
	*Scope
	// folders is true for those that are covered. The nearest above a path decides.
	folders map[string]bool
}

func (j *Journal) newCoverage() coverage {
	c := coverage{Scope: j.scope(), folders: map[string]bool{"/dev": false, "/proc": false, "/sys": false, "/run": false, "/run/media": true}}
	for _, folder := range slices.Concat(c.Temporary, c.Caches) {
		c.folders[folder] = false
	}
	for _, folder := range slices.Concat(c.Roots, []string{c.Home, j.root}) {
		c.folders[folder] = true
	}
	return c
}

func (c coverage) covers(path string) bool {
	if c.skips(path) {
		return false
	}
	for ; path != change.Parent(path); path = change.Parent(path) {
		if covered, decided := c.folders[path]; decided {
			return covered
		}
	}
	return true
}

// ignoreRules finds the topmost ignored path above each of some paths.
type ignoreRules struct {
	*Journal
	// folders has the rules in force in each folder that is not ignored itself.
	folders map[string]*ignore.Rules
	ignored pathSet
}

// ignoredAmong returns the topmost ignored paths that cover those of the snapshots.
func (j *Journal) ignoredAmong(snapshots ...snapshot) pathSet {
	r := ignoreRules{Journal: j, folders: map[string]*ignore.Rules{}, ignored: pathSet{}}
	for _, s := range snapshots {
		for path, seen := range s {
			if workspace.Within(j.root, path) {
				r.isIgnored(path, seen.mode.IsDir())
			} else if folder := j.applicationFolder(path); folder != "" {
				r.ignored[folder] = true
			}
		}
	}
	return r.ignored
}

func (r ignoreRules) isIgnored(path string, isFolder bool) bool {
	if path == r.root {
		return false
	}
	rules := r.in(change.Parent(path))
	if rules == nil {
		return true
	}
	if filepath.Base(path) == ".git" {
		return true // no rule reaches into it
	}
	prefix, name := filepath.Split(r.Name(path))
	if rules.Ignores(prefix, name, isFolder) {
		r.ignored[path] = true
	}
	return r.ignored[path]
}

// in returns the rules in a folder of the project, or nil if it is ignored.
func (r ignoreRules) in(folder string) *ignore.Rules {
	rules, known := r.folders[folder]
	switch {
	case known:
	case folder == r.root:
		rules = ignore.Above(folder, folder).Enter(folder, "")
	case r.isIgnored(folder, true):
	case exists(filepath.Join(folder, ".git")):
		rules = ignore.Repository(folder, r.Name(folder)+"/").Enter(folder, r.Name(folder)+"/")
	default:
		rules = r.in(change.Parent(folder)).Enter(folder, r.Name(folder)+"/")
	}
	r.folders[folder] = rules
	return rules
}

// applicationFolder returns the folder in the home folder in which a program
// keeps its own state, if the path lies in one. Those count as ignored.
func (j *Journal) applicationFolder(path string) string {
	home := j.scope().Home
	if home == "" {
		return ""
	}
	if cache := filepath.Join(home, ".cache"); workspace.Within(cache, path) {
		return cache
	}
	for _, shared := range []string{".config", ".local/share", ".local/state"} {
		shared = filepath.Join(home, shared) + string(filepath.Separator)
		if rest, ok := strings.CutPrefix(path, shared); ok {
			name, _, _ := strings.Cut(rest, string(filepath.Separator))
			return shared + name
		}
	}
	return ""
}
