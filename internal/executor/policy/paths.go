package policy

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// pathPattern is a rule for paths. It covers all that lies below what it matches.
type pathPattern struct {
	rule string
	// glob applies below folder, which is absolute and has no links.
	folder, glob string
}

func newPathPattern(rule, root, home string) (pathPattern, bool) {
	glob := strings.TrimSuffix(filepath.ToSlash(strings.TrimSpace(rule)), "/")
	if glob == "" || strings.HasPrefix(glob, "!") || !doublestar.ValidatePattern(glob) {
		return pathPattern{}, false
	}
	if !strings.Contains(glob, "/") && glob != "~" && glob != "." {
		return pathPattern{rule, root, "**/" + glob}, true
	}
	folder, glob := doublestar.SplitPattern(glob + "/**")
	folder = workspace.ExpandHome(home, folder)
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(root, folder)
	}
	return pathPattern{rule, workspace.Physical(folder), glob}, true
}

func (p pathPattern) matches(abs string) bool {
	if !workspace.Within(p.folder, abs) {
		return false
	}
	name := workspace.Name(p.folder, abs)
	return doublestar.MatchUnvalidated(p.glob, name) || doublestar.MatchUnvalidated(p.glob+"/**", name)
}

// guards is matches in any letter case, as the disk may ignore it.
func (p pathPattern) guards(abs string) bool {
	return pathPattern{folder: strings.ToLower(p.folder), glob: strings.ToLower(p.glob)}.matches(strings.ToLower(abs))
}

// path returns a rule that guards one of the paths, and that path.
func (l ruleList) path(paths []string) (rule, abs string) {
	for _, pattern := range l.paths {
		if i := slices.IndexFunc(paths, pattern.guards); i >= 0 {
			return pattern.rule, paths[i]
		}
	}
	return "", ""
}

// touched returns every path that the items change, also inside folders that move or go.
func (r Rules) touched(items []change.Item) []string {
	if len(r.ask.paths)+len(r.deny.paths) == 0 {
		return nil
	}
	var paths []string
	for _, item := range items {
		paths = append(paths, item.From, item.To)
		if !item.Leaves() || item.Before == nil || item.Before.Kind != change.Folder {
			continue
		}
		_ = filepath.WalkDir(item.From, func(path string, _ fs.DirEntry, _ error) error {
			paths = append(paths, path)
			if item.Moved {
				paths = append(paths, item.To+path[len(item.From):])
			}
			return nil
		})
	}
	return paths
}

// allowsAll reports whether every item is in an allowed place. A folder that is
// only made to hold another item needs no rule of its own.
func (l ruleList) allowsAll(items []change.Item) bool {
	if len(l.paths) == 0 {
		return false
	}
	holders := map[string]bool{}
	for _, item := range items {
		holders[change.Parent(item.To)] = true
	}
	allowed := func(abs string) bool {
		return abs == "" || slices.ContainsFunc(l.paths, func(pattern pathPattern) bool { return pattern.matches(abs) })
	}
	return !slices.ContainsFunc(items, func(item change.Item) bool {
		return (!item.Created() || !holders[item.To]) && (!allowed(item.From) || !allowed(item.To))
	})
}
