package history

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
)

// patchReader follows which file each line of a patch belongs to. Content
// always has a prefix, so it cannot pass for the "diff " that starts a header.
type patchReader struct {
	inHeader bool
	names    []string // the current file's, old and new, as far as it has them
}

// read reports whether the line is part of a hunk.
func (p *patchReader) read(line string) bool {
	switch {
	case strings.HasPrefix(line, "diff "):
		p.inHeader, p.names = true, nil
	case p.inHeader && (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")):
		if name := unquote(strings.TrimSuffix(line[len("--- "):], "\t")); name != "/dev/null" {
			p.names = append(p.names, name[len("a/"):])
		}
	case strings.HasPrefix(line, "@@"):
		p.inHeader = false
	}
	return !p.inHeader && p.names != nil
}

// unquote undoes git's C-style quoting. Bytes that are not UTF-8 become U+FFFD.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

func (r *Repository) withheld(path string) bool { return r.withhold(filepath.Join(r.dir, path)) }

// patch streams a patch without the hunks of withheld files.
func (r *Repository) patch(ctx context.Context, sink Sink, args []string) (Report, error) {
	var report Report
	var reader patchReader
	hidden := false
	err := r.stream(ctx, func(line string) bool {
		wasHeader := reader.inHeader
		if !reader.read(line) {
			return sink(line)
		}
		if wasHeader {
			hidden = r.withheld(reader.names[0]) || r.withheld(reader.names[len(reader.names)-1])
			if hidden {
				report.Withheld++
				return sink("[private: the changes are withheld]")
			}
		}
		return hidden || sink(line)
	}, args...)
	return report, err
}
