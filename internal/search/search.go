// Package search finds files by name and lines by content. Results come in the
// byte order of their paths, with exact totals, one page at a time, and memory
// depends on the page, not on the files or on how much matches.
//
// Grep makes two passes. The first only counts the matching lines of each
// file, in parallel and in any order. That gives the total and shows which
// files the page falls in; the second pass reads just those for their text.
package search

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/search/walk"
)

// Scope says which files a search covers.
type Scope struct {
	// Path is absolute and free of links. It names a folder, or one file,
	// which no ignore rule hides.
	Path string
	// Project is the folder up to which ignore files apply outside a repository.
	Project string
	// Glob keeps the files that match: by name or, if it has a "/", by their
	// path below Path. After "!" it keeps the others. Empty, it keeps all.
	Glob     string
	NoIgnore bool
}

// SplitGlob returns the folder that the glob starts with, as a path below Path,
// and a glob that keeps the same files from there. The folder is "" if there is none.
func (s Scope) SplitGlob() (folder, rest string) {
	g, _ := parseGlob(s.Glob, s.Path) // the search reports a bad one
	return g.base, "./" + g.pattern[len(g.base):]
}

// Filter returns the glob as a test of paths below Path, for the entries of an archive.
func (s Scope) Filter() (func(path string) bool, error) {
	g, err := parseGlob(s.Glob, s.Path)
	return func(path string) bool { return g.keeps(path, filepath.Base(path)) }, err
}

// Withhold reports whether a file must not be opened. It takes an absolute path
// as [filepath.Split] parts it, and several goroutines call it.
type Withhold func(folder, name string) bool

// Page selects Limit results after the first Offset.
type Page struct{ Offset, Limit int }

// end is the number of results up to the end of the page, kept from overflowing.
func (p Page) end() int {
	const most = 1 << 29
	return min(p.Offset, most) + min(p.Limit, most)
}

// tree is a Scope that has been checked. Results are relative to dir.
type tree struct {
	Scope
	dir  string
	only string // the name of the file, if Path is one
	glob glob
}

func (s Scope) check() (*tree, error) {
	info, err := os.Stat(s.Path)
	if err != nil {
		return nil, err
	}
	t := &tree{Scope: s, dir: s.Path}
	if !info.IsDir() {
		t.dir, t.only = filepath.Dir(s.Path), filepath.Base(s.Path)
		if !info.Mode().IsRegular() {
			return nil, fault.New(fault.Unsupported, "%s is a FIFO, socket or device. Name a regular file or a folder.", t.only)
		}
	}
	t.glob, err = parseGlob(s.Glob, t.dir)
	return t, err
}

// abs returns the absolute form of a result's path.
func (t *tree) abs(path string) string {
	if os.IsPathSeparator(t.dir[len(t.dir)-1]) {
		return t.dir + filepath.FromSlash(path)
	}
	return t.dir + string(filepath.Separator) + filepath.FromSlash(path)
}

// open opens a file that visit reported, during that visit.
func (t *tree) open(e walk.Entry) (walk.File, error) {
	if t.only != "" {
		return walk.Open(t.Path)
	}
	return e.Open()
}

// visit hands each regular file in scope to one of several visitors; see walk.Walk.
func (t *tree) visit(ctx context.Context, newVisitor func() walk.Visitor) (Skipped, error) {
	if t.only != "" {
		if !t.glob.keeps(t.only, t.only) {
			return Skipped{}, nil
		}
		return Skipped{}, newVisitor()(walk.Named(t.dir, t.only))
	}
	var shares []*Skipped
	stats, err := walk.Walk(ctx, t.dir, walk.Options{Project: t.Project, NoIgnore: t.NoIgnore}, func() walk.Visitor {
		visit, left := newVisitor(), &Skipped{}
		shares = append(shares, left)
		return func(e walk.Entry) error {
			switch {
			case e.Kind == walk.Regular && (t.Glob == "" || t.glob.keeps(e.Path(), e.Name)):
				return visit(e)
			case e.Kind == walk.Regular && t.glob.keepsInOtherCase(e.Path(), e.Name):
				left.OtherCase = append(left.OtherCase, e.Path())
			case e.Kind == walk.Dir && !t.glob.reaches(e.Path()):
				return fs.SkipDir
			case e.Kind == walk.Link:
				t.passLink(left, e.Path(), e.Name)
			}
			return nil
		}
	})
	skipped := Skipped{Ignored: stats.Ignored}
	for _, path := range stats.Unreadable {
		skipped.Unreadable = append(skipped.Unreadable, Failure{Path: path + "/"})
	}
	for _, left := range shares {
		skipped.add(*left)
	}
	return skipped, err
}

// smallest keeps the first n of the items that it is given, in about twice their room.
type smallest[T any] struct {
	n       int
	compare func(a, b T) int
	items   []T
	full    bool // the first n items are sorted, and nothing after the last of them is wanted
}

func (s *smallest[T]) add(item T) {
	if s.n == 0 || s.full && s.compare(item, s.items[s.n-1]) > 0 {
		return
	}
	s.items = append(s.items, item)
	if len(s.items)/2 > s.n {
		s.sorted()
	}
}

func (s *smallest[T]) sorted() []T {
	slices.SortFunc(s.items, s.compare)
	s.full = len(s.items) >= s.n
	if s.full {
		s.items = s.items[:s.n]
	}
	return s.items
}
