package patch

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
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

// spacedStamp matches a time stamp whose tab became spaces on the way.
var spacedStamp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` +(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?( [-+]\d{4})?)$`)
})

// parseName reads what follows --- or +++. diff -N marks a side that does not
// exist with the first second of 1970.
func parseName(field string) (name string, absent bool) {
	if !strings.Contains(field, "\t") {
		field = spacedStamp().ReplaceAllString(field, "\t$1")
	}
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
	old, updated, _ = strings.Cut(names, " ")
	if strings.Contains(updated, " ") {
		return "", ""
	}
	return old, unquote(updated)
}
