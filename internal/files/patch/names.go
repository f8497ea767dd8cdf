package patch

import (
	"cmp"
	"slices"
	"strings"
)

// naming is how all the names of one unified diff are read: with a prefix such
// as a/ to take off, as by patch -p1, or as they stand.
type naming struct {
	strip bool
	// doubtful means that the other reading finds as many of the files.
	doubtful bool
	// prefixes are the first folders in which a header's two names differ.
	prefixes map[string]bool
	exists   func(name string) bool
}

// chooseNaming goes by what git's headers prove, then by the reading that finds
// more of the files, then by the look of the names.
func chooseNaming(sections []section, exists func(string) bool) naming {
	plain := naming{exists: exists}
	stripped := naming{strip: true, prefixes: map[string]bool{}, exists: exists}
	for _, s := range sections {
		if s.hasPrefixes() {
			stripped.prefixes[top(s.old)], stripped.prefixes[top(s.updated)] = true, true
		}
	}
	if slices.ContainsFunc(sections, func(s section) bool { return s.git && s.hasPrefixes() }) {
		return stripped
	}
	if slices.ContainsFunc(sections, func(s section) bool { return s.isMove() && s.old == s.movedFrom }) {
		return plain
	}
	asTheyStand, withoutPrefixes := plain.found(sections), stripped.found(sections)
	stripped.doubtful = asTheyStand == withoutPrefixes
	if withoutPrefixes > asTheyStand || stripped.doubtful && stripped.looksRight(sections) {
		return stripped
	}
	return plain
}

func top(name string) string {
	folder, _, _ := strings.Cut(name, "/")
	return folder
}

func below(name string) string {
	_, rest, _ := strings.Cut(name, "/")
	return strings.TrimLeft(rest, "/")
}

func isUsualPrefix(folder string) bool { return folder == "a" || folder == "b" }

func (h header) isMove() bool { return h.movedFrom != "" && h.movedTo != "" }

// hasPrefixes reports whether the two names start in different folders that are no part of a move.
func (h header) hasPrefixes() bool {
	old, updated := below(h.old), below(h.updated)
	switch {
	case old == "" || updated == "" || top(h.old) == top(h.updated):
		return false
	case h.isMove():
		return old == h.movedFrom
	}
	return old == updated || isUsualPrefix(top(h.old)) && isUsualPrefix(top(h.updated))
}

// found counts the files that the sections need and that are there.
func (n naming) found(sections []section) int {
	count := 0
	for _, s := range sections {
		file := n.file(s)
		if file.From != "" && !file.OnlyAdds() && (n.exists(file.From) || slices.ContainsFunc(file.Candidates, n.exists)) {
			count++
		}
	}
	return count
}

// looksRight reports whether the names seem to have prefixes. The same a/ on
// both sides is none if the project has such a folder.
func (n naming) looksRight(sections []section) bool {
	return len(n.prefixes) > 0 || !slices.ContainsFunc(sections, func(s section) bool {
		name := cmp.Or(s.updated, s.old)
		return !isUsualPrefix(top(name)) || below(name) == "" || s.old == s.updated && n.exists(top(name))
	})
}

// path returns the file that a name stands for. Where other names show what the
// prefixes are, one that starts in a real folder was written without.
func (n naming) path(name string) string {
	folder := top(name)
	if !n.strip || below(name) == "" || folder == "" && len(n.prefixes) > 0 {
		return name
	}
	if len(n.prefixes) > 0 && !n.prefixes[folder] && !isUsualPrefix(folder) && n.exists(folder) {
		return name
	}
	return below(name)
}

func (n naming) files(sections []section) ([]File, error) {
	files := make([]File, len(sections))
	for i, s := range sections {
		files[i] = n.file(s)
		if files[i].From != "" {
			continue
		}
		if err := files[i].asNew(); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (n naming) file(s section) File {
	file := n.names(s.header)
	file.Copy = s.copied
	file.Executable = s.executable
	file.Hunks = s.hunks
	return file
}

// names tells what a header's two names mean, and a difference between them.
func (n naming) names(h header) File {
	old, updated := n.path(cmp.Or(h.old, h.updated)), n.path(cmp.Or(h.updated, h.old))
	usual := n.strip && isUsualPrefix(top(h.old)) && isUsualPrefix(top(h.updated))
	switch {
	case h.created:
		return File{To: updated}
	case h.deleted:
		return File{From: old}
	case h.isMove():
		return File{From: h.movedFrom, To: h.movedTo}
	case old == updated && n.doubtful && !usual && h.hasPrefixes():
		return File{From: old, To: old, Candidates: []string{old, h.old, h.updated}}
	case old == updated, !h.git && isVariantOf(updated, old):
		return File{From: old, To: old}
	case !h.git && isVariantOf(old, updated):
		return File{From: updated, To: updated}
	case usual && (h.git || !n.exists(updated)):
		return File{From: old, To: updated}
	}
	return File{From: old, To: old, Candidates: []string{old, updated}}
}

// isVariantOf reports whether a name is that of a copy which was made to be compared.
func isVariantOf(variant, name string) bool {
	suffix, ok := strings.CutPrefix(variant, name)
	return ok && slices.Contains([]string{".orig", ".bak", ".old", ".new", "~"}, suffix)
}
