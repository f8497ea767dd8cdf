package search

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Skipped is what a search did not look at. Paths are relative to the result's Dir, and sorted.
type Skipped struct {
	Ignored    int // files and folders
	Binary     int
	Withheld   int
	Unreadable []Failure // files and folders
	// Links were not followed. One to a folder ends in "/".
	Links []string
	// OtherCase are the files that only letter case keeps from fitting the glob.
	OtherCase []string
	// NotUTF8 are the files in which the pattern's characters may be spelled with other bytes.
	NotUTF8 []string
}

// Failure is a path that could not be searched, or not to its end.
type Failure struct {
	Path string
	Err  error // nil if the cause is not known
}

func (s *Skipped) add(more Skipped) {
	s.Ignored += more.Ignored
	s.Binary += more.Binary
	s.Withheld += more.Withheld
	s.Unreadable = append(s.Unreadable, more.Unreadable...)
	s.Links = append(s.Links, more.Links...)
	s.OtherCase = append(s.OtherCase, more.OtherCase...)
	s.NotUTF8 = append(s.NotUTF8, more.NotUTF8...)
	slices.SortFunc(s.Unreadable, func(a, b Failure) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(s.Links)
	slices.Sort(s.OtherCase)
	slices.Sort(s.NotUTF8)
}

// passLink notes a link behind which there could be a result.
func (t *tree) passLink(left *Skipped, path, name string) {
	kept, reached := t.glob.keeps(path, name), t.glob.reaches(path)
	if !kept && !reached {
		return
	}
	info, err := os.Stat(t.abs(path))
	switch isFolder := err == nil && info.IsDir(); {
	case isFolder && reached:
		left.Links = append(left.Links, path+"/")
	case !isFolder && kept:
		left.Links = append(left.Links, path)
	}
}

// hidesNoText reports whether a link to a file leads nowhere, or to a file that is in scope under its own name.
func (t *tree) hidesNoText(link string) bool {
	if strings.HasSuffix(link, "/") {
		return false
	}
	target, err := filepath.EvalSymlinks(t.abs(link))
	if err != nil {
		return os.IsNotExist(err)
	}
	path, err := filepath.Rel(t.dir, target)
	return err == nil && filepath.IsLocal(path) && t.glob.keeps(filepath.ToSlash(path), filepath.Base(path))
}
