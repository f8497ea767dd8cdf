// Package ignore decides which paths git would ignore, without running git.
//
// The first of these sources that has a rule for a path decides, and within a
// source the last rule wins:
//
//  1. the .gitignore in the path's folder, then those of its parents, up to
//     the top of the repository;
//  2. the repository's info/exclude;
//  3. the file that core.excludesFile names, by default git/ignore in the
//     user's configuration folder.
//
// Git never looks inside an ignored folder, so callers must not either. The
// index is not read: a tracked file that a rule matches counts as ignored.
package ignore

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// FileName is the name of a folder's own list of rules.
const FileName = ".gitignore"

// Rules are the rules in force in one folder of a tree. They never change, so
// goroutines may share them. Paths are relative to the tree's root, with "/".
type Rules struct {
	outer *Rules
	list  *list
	// A path becomes relative to the list's folder by losing its first strip
	// bytes, for a folder in the tree, or by gaining prefix, for one above it.
	strip  int
	prefix string
	fold   bool // core.ignoreCase
}

// Above returns the rules that the tree at the absolute path root inherits;
// its own .gitignore is for Enter. Outside a repository, project stands in for
// the top if it contains root. A root that is itself ignored was asked for by
// name, so it inherits nothing.
func Above(root, project string) *Rules {
	top := topOf(root, project)
	rules := Repository(top, "")
	below := "" // the way from top to root, with a final "/"
	rel, err := filepath.Rel(top, root)
	if err != nil || rel == "." {
		return rules
	}
	for name := range strings.SplitSeq(filepath.ToSlash(rel), "/") {
		rules = rules.Enter(filepath.Join(top, below), below)
		if rules.Ignores(below, name, true) {
			return &Rules{fold: rules.fold}
		}
		below += name + "/"
	}
	for r := rules; r != nil; r = r.outer {
		r.prefix, r.strip = below[r.strip:], 0
	}
	return rules
}

func topOf(root, project string) string {
	top := root
	for dir := root; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == project {
			top = dir
		}
		if dir == filepath.Dir(dir) {
			return top
		}
	}
}

// Repository returns the rules with which the repository at dir starts; those
// of folders around it do not reach in. prefix is the path of dir in the tree:
// empty, or ending in "/".
func Repository(dir, prefix string) *Rules {
	gitDir := commonGitDir(dir)
	config := readSettings(dir, gitDir)
	rules := (&Rules{fold: config.ignoreCase}).with(readText(config.excludesFile, os.Stat), prefix)
	if gitDir == "" {
		return rules
	}
	return rules.with(readText(filepath.Join(gitDir, "info", "exclude"), os.Stat), prefix)
}

// Enter adds the .gitignore of dir, whose path in the tree is prefix. Like
// git, it passes over one that is a link.
func (r *Rules) Enter(dir, prefix string) *Rules {
	return r.with(readText(filepath.Join(dir, FileName), os.Lstat), prefix)
}

func (r *Rules) with(text, prefix string) *Rules {
	if text == "" {
		return r
	}
	return &Rules{outer: r, list: parseList(text, r.fold), strip: len(prefix), fold: r.fold}
}

// Ignores reports whether an entry of the folder is ignored. prefix is as for [Repository].
func (r *Rules) Ignores(prefix, name string, isDir bool) bool {
	if r.fold {
		name = lowerASCII(name)
	}
	has := pairsIn(name)
	for ; r.list != nil; r = r.outer {
		for _, c := range slices.Backward(r.list.candidates(name)) {
			if c.needs&^has == 0 && (isDir || !c.dirOnly) && r.matches(c.rule, prefix, name) {
				return !c.negated
			}
		}
	}
	return false
}

func (r *Rules) matches(rule *rule, prefix, name string) bool {
	if !rule.last().matches(name) {
		return false
	}
	if !rule.anchored {
		return true
	}
	path := r.prefix + prefix[r.strip:] + name
	if r.fold {
		path = lowerASCII(path)
	}
	return matchPath(rule.segments, path)
}

// readText returns the content of a regular file of sane size, else nothing.
func readText(path string, stat func(string) (os.FileInfo, error)) string {
	const maxBytes = 1 << 20
	if info, err := stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return ""
	}
	content, _ := os.ReadFile(path) // git, too, goes on without a file that it cannot read
	return strings.TrimPrefix(string(content), "\ufeff")
}

func lowerASCII(s string) string {
	lower := []byte(s)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] = b + 'a' - 'A'
		}
	}
	return string(lower)
}
