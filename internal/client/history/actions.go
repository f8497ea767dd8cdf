package history

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// Request narrows what an action shows.
type Request struct {
	// Path is a file or folder, with "/", or "." for everything. Blame and File
	// show it without asking whether it is withheld.
	Path string
	// Rev is a revision or, for Diff, Log and Search, also a range. Empty means HEAD.
	Rev string
	// Staged makes Diff compare with the index instead of the working tree.
	Staged bool
	// Text is what Search looks for.
	Text string
}

// Report says what an action left out.
type Report struct{ Withheld int }

// patchOptions keep a patch to git's own code and to the form that patchReader expects.
// Looking into a submodule would run git under that one's configuration.
var patchOptions = []string{
	"--patch", "--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", "--ignore-submodules=dirty",
	"--relative", "--src-prefix=a/", "--dst-prefix=b/", "--find-renames",
}

var logOptions = []string{"--format=%h %ad %an:%d %s", "--date=short", "--no-color"}

// Status shows the branch and the files that differ from HEAD, in git's short form.
func (r *Repository) Status(ctx context.Context, req Request, sink Sink) (Report, error) {
	args := []string{"status", "--short", "--branch", "--untracked-files=normal", "--ignore-submodules=dirty"}
	return Report{}, r.stream(ctx, sink, append(args, r.paths(req.Path)...)...)
}

// Diff shows the changes since a revision, committed or not, or those of a range.
func (r *Repository) Diff(ctx context.Context, req Request, sink Sink) (Report, error) {
	base, err := r.span(ctx, req.Rev)
	if req.Rev == "" && fault.Is(err, fault.NotFound) {
		base, err = r.value(ctx, "hash-object", "-t", "tree", "--stdin") // before the first commit, the empty tree
	}
	if err != nil {
		return Report{}, err
	}
	args := slices.Concat([]string{"diff"}, patchOptions)
	if req.Staged {
		if strings.Contains(base, "..") {
			return Report{}, fault.New(fault.Invalid, "staged compares the index with one revision, not with a range. Leave one of them out.")
		}
		args = append(args, "--cached")
	}
	return r.patch(ctx, sink, slices.Concat(args, []string{base}, r.paths(req.Path)))
}

// Log shows commits, newest first, one a line. It follows a file through renames.
func (r *Repository) Log(ctx context.Context, req Request, sink Sink) (Report, error) {
	span, err := r.span(ctx, req.Rev)
	if err != nil {
		return Report{}, err
	}
	args := slices.Concat([]string{"log", span, "--no-textconv"}, logOptions)
	if info, err := os.Lstat(filepath.Join(r.dir, req.Path)); err == nil && !info.IsDir() {
		args = append(args, "--follow")
	}
	return Report{}, r.stream(ctx, sink, append(args, r.paths(req.Path)...)...)
}

// Show shows a commit's message and its changes: for a merge, against its first parent.
func (r *Repository) Show(ctx context.Context, req Request, sink Sink) (Report, error) {
	id, err := r.commit(ctx, req.Rev)
	if err != nil {
		return Report{}, err
	}
	if err := r.stream(ctx, sink, "log", "-1", "--pretty=medium", "--date=iso", "--no-color", id, "--"); err != nil {
		return Report{}, err
	}
	return r.patch(ctx, sink, slices.Concat([]string{"show", "--format=", "-m", "--first-parent", id}, patchOptions, r.paths(req.Path)))
}

// Blame shows who last changed each line of a file, as it is now or at a revision.
func (r *Repository) Blame(ctx context.Context, req Request, sink Sink) (Report, error) {
	id, err := r.commit(ctx, req.Rev)
	if err != nil {
		return Report{}, err
	}
	args := []string{"blame", "--no-textconv", "--no-ignore-revs-file", "--root", "--date=short"}
	if req.Rev != "" {
		args = append(args, id)
	}
	return Report{}, r.content(ctx, sink, append(args, "--", req.Path))
}

// File shows the numbered lines of a file at a revision.
func (r *Repository) File(ctx context.Context, req Request, sink Sink) (Report, error) {
	id, err := r.commit(ctx, req.Rev)
	if err != nil {
		return Report{}, err
	}
	number := 0
	return Report{}, r.content(ctx, func(line string) bool {
		number++
		if number == 1 {
			line = strings.TrimPrefix(line, "\ufeff")
		}
		return sink(text.Numbered(number, line))
	}, []string{"cat-file", "blob", id + ":./" + req.Path})
}

// content streams the lines of one file, unless it is binary.
func (r *Repository) content(ctx context.Context, sink Sink, args []string) error {
	binary := false
	err := r.stream(ctx, func(line string) bool {
		binary = strings.ContainsRune(line, 0)
		return !binary && sink(line)
	}, args...)
	if binary {
		return fault.New(fault.Unsupported, "to git the file is binary, so it has no lines. Use log to see the commits that changed it.")
	}
	return err
}
