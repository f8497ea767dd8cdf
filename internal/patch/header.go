package patch

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tend/internal/fault"
	"tend/internal/text"
)

const noFile = "/dev/null"

// header is all that comes before a file's hunks in a unified diff.
type header struct {
	git bool
	// old and updated may still have prefixes such as a/ and b/.
	old, updated string
	// movedFrom and movedTo come from git's rename and copy lines, which have none.
	movedFrom, movedTo       string
	created, deleted, copied bool
	executable               *bool
}

func (r *reader) header() (header, error) {
	var h header
	if names, ok := strings.CutPrefix(r.line(r.at), gitHeader); ok {
		h.git = true
		h.old, h.updated = splitGitNames(names)
		for r.at++; !r.done(); r.at++ {
			if known, err := h.extend(r.line(r.at)); err != nil {
				return h, err
			} else if !known {
				break
			}
		}
	}
	if !r.hasNames(r.at) {
		return h, nil
	}
	old, created := parseName(r.line(r.at)[4:])
	updated, deleted := parseName(r.line(r.at + 1)[4:])
	r.at += 2
	h.old, h.updated = cmp.Or(old, h.old), cmp.Or(updated, h.updated)
	h.created, h.deleted = h.created || created, h.deleted || deleted
	return h, nil
}

// extend takes one of git's extra header lines, and reports whether it was one.
func (h *header) extend(line string) (bool, error) {
	value := func(prefix string) string { return unquote(strings.TrimPrefix(line, prefix)) }
	switch {
	case strings.HasPrefix(line, "rename from "):
		h.movedFrom = value("rename from ")
	case strings.HasPrefix(line, "rename to "):
		h.movedTo = value("rename to ")
	case strings.HasPrefix(line, "copy from "):
		h.movedFrom, h.copied = value("copy from "), true
	case strings.HasPrefix(line, "copy to "):
		h.movedTo = value("copy to ")
	case hasAnyPrefix(line, "index ", "old mode ", "new mode ", "new file mode ", "deleted file mode "):
		return true, h.setMode(line)
	case isBinaryNotice(line):
		return false, binaryChange(h.updated)
	default:
		return hasAnyPrefix(line, "similarity index ", "dissimilarity index "), nil
	}
	return true, nil
}

func (h *header) setMode(line string) error {
	fields := strings.Fields(line)
	mode := fields[len(fields)-1]
	if mode == "120000" || mode == "160000" {
		return fault.New(fault.Unsupported, "the patch changes a link or a submodule (%s), and only files can be patched. Leave that part out.", text.Clip(h.updated, 200))
	}
	h.created = h.created || strings.HasPrefix(line, "new file")
	h.deleted = h.deleted || strings.HasPrefix(line, "deleted")
	if bits, err := strconv.ParseUint(mode, 8, 32); err == nil && fields[0] == "new" {
		h.executable = new(bits&0o100 != 0)
	}
	return nil
}

// parseName reads what follows --- or +++. diff -N marks a side that does not
// exist with the first second of 1970.
func parseName(field string) (name string, absent bool) {
	name, stamp, _ := strings.Cut(field, "\t")
	if stamp == "" && !strings.HasSuffix(field, "\t") {
		name = strings.TrimSpace(name)
	}
	if name == noFile {
		return "", true
	}
	modified, err := time.Parse("2006-01-02 15:04:05 -0700", stamp)
	return unquote(name), err == nil && modified.Unix() == 0
}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// splitGitNames splits "a/x y b/x y". Names with spaces are not quoted, but
// they are equally long unless other lines give them.
func splitGitNames(names string) (old, updated string) {
	if quoted, err := strconv.QuotedPrefix(names); err == nil && names[0] == '"' {
		return unquote(quoted), unquote(strings.TrimSpace(names[len(quoted):]))
	}
	if middle := len(names) / 2; strings.Count(names, " ") > 1 && names[middle] == ' ' {
		return names[:middle], names[middle+1:]
	}
	if old, updated, _ = strings.Cut(names, " "); strings.Contains(updated, " ") {
		return "", ""
	}
	return old, unquote(updated)
}

func (h header) file() File {
	file := h.names()
	file.Copy, file.Executable = h.copied, h.executable
	if h.created {
		file.From, file.Candidates = "", nil
	}
	if h.deleted {
		file.To, file.Candidates = "", nil
	}
	return file
}

// names takes the prefixes off the two names, and tells what a difference means.
func (h header) names() File {
	oldTop, oldRest, _ := strings.Cut(h.old, "/")
	newTop, newRest, _ := strings.Cut(h.updated, "/")
	same := func(name string) File { return File{From: name, To: name} }
	switch {
	case h.movedFrom != "" && h.movedTo != "":
		return File{From: h.movedFrom, To: h.movedTo}
	case h.old == "":
		return same(strings.TrimPrefix(h.updated, "b/"))
	case h.updated == "":
		return same(strings.TrimPrefix(h.old, "a/"))
	case h.old == h.updated:
		return same(h.old)
	case isBackupOf(h.old, h.updated):
		return same(h.updated)
	case oldTop == "a" && newTop == "b" && oldRest != "" && newRest != "":
		if isBackupOf(oldRest, newRest) && !h.git {
			return same(newRest)
		}
		return File{From: oldRest, To: newRest}
	case oldRest == newRest && oldRest != "":
		file := same(oldRest)
		if !h.git {
			file.Candidates = []string{oldRest, h.old, h.updated}
		}
		return file
	}
	return File{From: h.old, To: h.old, Candidates: []string{h.old, h.updated}}
}

func isBackupOf(backup, name string) bool {
	suffix, ok := strings.CutPrefix(backup, name)
	return ok && slices.Contains([]string{".orig", ".bak", ".old", "~"}, suffix)
}
