package history

import (
	"cmp"
	"context"
	"strings"
	"unicode"

	"tend/internal/base/fault"
)

// commit turns a name into a commit's id; empty means HEAD. Only ids go on to
// other commands, so a name can be neither an option nor a file's content.
func (r *Repository) commit(ctx context.Context, name string) (string, error) {
	const maxBytes = 300
	name = cmp.Or(strings.TrimSpace(name), "HEAD")
	if strings.HasPrefix(name, "-") || strings.HasPrefix(name, "^") || strings.Contains(name, ":") || strings.Contains(name, "..") ||
		strings.ContainsFunc(name, unicode.IsControl) || len(name) > maxBytes {
		return "", fault.New(fault.Invalid, "%.80q is not one revision. Give a commit, branch or tag, such as HEAD~2, and any file as path.", name)
	}
	id, err := r.value(ctx, "rev-parse", "--verify", "--quiet", name+"^{commit}")
	switch {
	case err == nil || ctx.Err() != nil:
		return id, err
	case name == "HEAD":
		return "", fault.New(fault.NotFound, "the branch has no commits yet. Use status or diff.")
	default:
		return "", fault.New(fault.NotFound, "there is no commit %q. Use log to see the commits.", name)
	}
}

// span is commit for one name, A..B or A...B.
func (r *Repository) span(ctx context.Context, names string) (string, error) {
	for _, dots := range []string{"...", ".."} {
		if from, to, found := strings.Cut(names, dots); found {
			from, err := r.commit(ctx, from)
			if err != nil {
				return "", err
			}
			to, err = r.commit(ctx, to)
			return from + dots + to, err
		}
	}
	return r.commit(ctx, names)
}

// paths ends a command line, limiting it to path, which is no pattern.
func (r *Repository) paths(path string) []string {
	if path == "." && r.isTop {
		return []string{"--"} // with any path, git leaves out merges and empty commits
	}
	return []string{"--", ":(literal)" + path}
}
