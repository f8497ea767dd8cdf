package format

import (
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// CutLines splits a selector into a format's part and the lines, raw, conflicts,
// bytes, outline or symbol at its end: "page=3:raw:10-" into "page=3" and "raw:10-".
func CutLines(selected string) (own, lines string) {
	parts := strings.Split(selected, ":")
	keep := len(parts)
	if at := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, "symbol=") }); at >= 0 {
		keep = at // a name may have colons
	}
	for keep > 0 && selectsLines(parts[keep-1]) {
		keep--
	}
	return strings.Join(parts[:keep], ":"), strings.Join(parts[keep:], ":")
}

func selectsLines(part string) bool {
	part = strings.TrimPrefix(part, "bytes=")
	return part == "raw" || part == "conflicts" || part == "outline" || part != "" && part[0] >= '0' && part[0] <= '9' && strings.Trim(part, "0123456789-, ") == ""
}

// CutSelector splits an address that cannot be looked up, such as a URL without
// its "https://", into a name and a selector. A colon starts a selector only
// after the first slash, and only after a container's extension or before
// something that is shaped like one.
func CutSelector(address string) (name, selected string) {
	start := strings.IndexByte(address, '/')
	if start < 0 {
		return address, ""
	}
	for i := start; i < len(address); i++ {
		if address[i] == ':' && (namesContainer(address[:i]) || isSelector(address[i+1:])) {
			return address[:i], address[i+1:]
		}
	}
	return address, ""
}

func namesContainer(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{
		".zip", ".jar", ".whl", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".sqlite", ".sqlite3", ".db", ".ipynb",
	}, func(extension string) bool { return strings.HasSuffix(name, extension) })
}

func isSelector(selected string) bool {
	own, lines := CutLines(selected)
	key, _, keyed := strings.Cut(own, "=")
	return own == "" && lines != "" || keyed && slices.Contains([]string{"page", "sheet", "slide", "chapter", "cell"}, key)
}

// Range reads a selector such as "cell=2", "cell=2-5" or "cell=2-" among count
// things that are numbered from 1. The empty selector means all of them.
func Range(file File, selector, key string, count int) (first, last int, err error) {
	if selector == "" {
		return 1, count, nil
	}
	value, keyed := strings.CutPrefix(selector, key+"=")
	from, to, isRange := strings.Cut(value, "-")
	first, err = strconv.Atoi(from)
	last = first
	if err == nil && isRange && to == "" {
		last = max(first, count)
	} else if err == nil && isRange {
		last, err = strconv.Atoi(to)
	}
	switch {
	case !keyed || err != nil || first < 1 || last < first:
		return 0, 0, fault.New(fault.Invalid, "%q selects nothing in %s. Count from 1, as in :%s=2 or :%[3]s=2-5.", text.Clip(selector, 80), file.Name, key)
	case first > count:
		return 0, 0, fault.New(fault.NotFound, "%s has %s, so there is no %s %d.", file.Name, text.Count(count, key), key, first)
	}
	return first, min(last, count), nil
}
