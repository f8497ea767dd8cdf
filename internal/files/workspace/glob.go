package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// Matches is what a glob found.
type Matches struct {
	// Paths are resolved and sorted. The caller checks those that it uses.
	Paths []string
	// Closed names the folders that were not searched, by a rule or for lack of permission.
	Closed []string
}

// Glob matches a pattern from the project root against files, folders and
// links. Wildcards pass over .git, follow no links and enter no folder that the
// rules close to this access. Names that really have the pattern's brackets
// win over its classes of characters, and an extension matches in either letter
// case. No match is `not_found`.
//
// The syntax is doublestar's, as in a search and in the rules for paths. But a
// search's glob filters at any depth, and this one picks what to move or
// rename, so it takes no more than it spells out, as in a shell.
func (v *View) Glob(ctx context.Context, pattern string, access Access) (Matches, error) {
	foldersOnly := strings.HasSuffix(pattern, "/")
	parts := strings.Split(strings.TrimRight(filepath.ToSlash(pattern), "/"), "/")
	fixed := slices.IndexFunc(parts, func(part string) bool { return strings.ContainsAny(part, `*?[{\`) })
	if fixed < 0 {
		path, err := v.Existing(pattern, access|Itself)
		return Matches{Paths: []string{path.Abs}}, err
	}
	start := "."
	if fixed > 0 {
		start = strings.Join(parts[:fixed], "/") + "/"
	}
	top, err := v.Existing(start, access&^Itself)
	if err != nil {
		return Matches{}, err
	}
	g := globber{ctx: ctx, view: v, access: access, foldersOnly: foldersOnly}
	rest := slices.DeleteFunc(parts[fixed:], func(part string) bool { return part == "" || part == "." })
	rest = slices.CompactFunc(rest, func(a, b string) bool { return a == anyDepth && b == anyDepth })
	if plain := withPlainBrackets(rest); !slices.Equal(plain, rest) {
		g.search(top.Abs, plain)
	}
	if len(g.Paths) == 0 {
		g.search(top.Abs, rest)
	}
	if err := ctx.Err(); err != nil {
		return Matches{}, err
	}
	if len(g.Paths) == 0 {
		return Matches{}, unmatched(pattern, rest)
	}
	slices.Sort(g.Paths)
	slices.Sort(g.Closed)
	return Matches{Paths: slices.Compact(g.Paths), Closed: slices.Compact(g.Closed)}, nil
}

const anyDepth = "**"

// withPlainBrackets makes brackets stand for themselves, in parts that have no escapes of their own.
func withPlainBrackets(parts []string) []string {
	plain := slices.Clone(parts)
	for i, part := range parts {
		if !strings.Contains(part, `\`) {
			plain[i] = strings.NewReplacer("[", `\[`, "]", `\]`).Replace(part)
		}
	}
	return plain
}

// fits matches one name. A malformed pattern matches nothing, and unmatched says so.
func fits(pattern, name string) bool {
	matched, _ := doublestar.Match(pattern, name)
	return matched
}

// fitsInOtherCase reports whether a name has the extension that a pattern spells out, in another letter case.
func fitsInOtherCase(pattern, name string) bool {
	if extension := filepath.Ext(pattern); extension == "" || strings.Contains(extension, "*") {
		return false
	}
	for dot := strings.LastIndexByte(name, '.'); dot > 0; dot = strings.LastIndexByte(name[:dot], '.') {
		stem, extension := name[:dot], name[dot:]
		if fits(pattern, stem+strings.ToLower(extension)) || fits(pattern, stem+strings.ToUpper(extension)) {
			return true
		}
	}
	return false
}

func unmatched(pattern string, parts []string) error {
	pattern = text.Clip(pattern, 200)
	if slices.ContainsFunc(parts, func(part string) bool { return part == ".." || !doublestar.ValidatePattern(part) }) {
		return fault.New(fault.Invalid, `the glob %s is malformed. Close each [ and { before the next /, write \[ or \{ for the character itself, and put .. before any wildcard.`, pattern)
	}
	advice := "A glob starts at the project root and * stays in one folder; **/ goes to any depth. Letter case counts, except in the extension."
	if strings.Contains(pattern, "{") {
		advice = `Write \{ for a brace that is part of a name. ` + advice
	}
	return fault.New(fault.NotFound, "nothing matches %s. %s", pattern, advice)
}

// globber opens only the folders that the pattern leads to, and asks the rules
// before each. A walk would enter them all.
type globber struct {
	Matches
	ctx         context.Context
	view        *View
	access      Access
	foldersOnly bool
}

func (g *globber) search(folder string, parts []string) {
	if g.ctx.Err() != nil {
		return
	}
	entries, err := os.ReadDir(folder)
	if err != nil || g.view.Check(folder, g.access) != nil {
		g.Closed = append(g.Closed, g.view.Name(folder))
		return
	}
	g.view.folders[folder] = true
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" })
	if parts[0] == anyDepth && len(parts) > 1 {
		g.match(folder, entries, parts[1:])
	} else {
		g.match(folder, entries, parts)
	}
	for _, entry := range entries {
		if parts[0] == anyDepth && entry.IsDir() {
			g.search(join(folder, entry.Name()), parts)
		}
	}
}

func (g *globber) match(folder string, entries []fs.DirEntry, parts []string) {
	pattern := Spelling(parts[0], false)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = Spelling(entry.Name(), false)
	}
	literal := !strings.Contains(pattern, "*") && slices.Contains(names, pattern)
	for i, entry := range entries {
		matched := names[i] == pattern
		if !literal {
			matched = fits(pattern, names[i]) || len(parts) == 1 && fitsInOtherCase(pattern, names[i])
		}
		switch {
		case !matched:
		case len(parts) == 1 && (entry.IsDir() || !g.foldersOnly):
			g.Paths = append(g.Paths, join(folder, entry.Name()))
		case len(parts) > 1 && entry.IsDir():
			g.search(join(folder, entry.Name()), parts[1:])
		}
	}
}
