package history

import (
	"context"
	"maps"
	"slices"
	"strings"

	"tend/internal/base/fault"
)

const (
	maxTextBytes     = 4096
	maxWithheldFiles = 2000
	// commitMark starts the lines of commits, as no line of a patch does.
	commitMark = "commit "
)

// Search shows the commits in which a text came or went, newest first, each
// with the lines that gained or lost it.
func (r *Repository) Search(ctx context.Context, req Request, sink Sink) (Report, error) {
	if req.Text == "" || len(req.Text) > maxTextBytes || strings.ContainsAny(req.Text, "\x00\n") {
		return Report{}, fault.New(fault.Invalid, "search needs text: one line, of at most %d bytes. Give the string to look for.", maxTextBytes)
	}
	span, err := r.span(ctx, req.Rev)
	if err != nil {
		return Report{}, err
	}
	// They are left out beforehand: even a bare commit would tell that one of them holds the text.
	excluded, err := r.everWithheld(ctx, span, req.Path)
	if err != nil {
		return Report{}, err
	}
	var reader patchReader
	args := []string{"log", span, "-S" + req.Text, "--unified=0", "--format=" + commitMark + "%h %ad %an: %s", "--date=short"}
	err = r.stream(ctx, func(line string) bool {
		if commit, ok := strings.CutPrefix(line, commitMark); ok {
			reader = patchReader{}
			return sink(commit)
		}
		if !reader.read(line) || line == "" || line[0] != '+' && line[0] != '-' || !strings.Contains(line[1:], req.Text) {
			return true
		}
		return sink("  " + line[:1] + " " + reader.names[len(reader.names)-1] + ": " + strings.TrimSpace(line[1:]))
	}, slices.Concat(args, patchOptions, []string{"--", ":(literal)" + req.Path}, excluded)...)
	return Report{Withheld: len(excluded)}, err
}

// everWithheld returns pathspecs that exclude every withheld file that a commit touched.
func (r *Repository) everWithheld(ctx context.Context, span, path string) ([]string, error) {
	specs := map[string]bool{}
	err := r.stream(ctx, func(line string) bool {
		if name := unquote(line); name != "" && r.withheld(name) {
			specs[":(exclude,literal)"+name] = true
		}
		return len(specs) <= maxWithheldFiles
	}, "-c", "core.quotePath=true", "log", span, "--format=", "--name-only", "--no-renames", "--relative", "--full-history", "--", ":(literal)"+path)
	if len(specs) > maxWithheldFiles {
		return nil, fault.New(fault.TooLarge, "more than %d private files have been here. Give a narrower path.", maxWithheldFiles)
	}
	return slices.Collect(maps.Keys(specs)), err
}
