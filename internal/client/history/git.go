// Package history reads a repository's state and past through git.
//
// A repository is not trusted: its configuration can name programs for git to
// run while it merely reads, and every such setting is turned off here. Nothing
// that a caller passes becomes an option, and git writes nothing.
package history

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/process/proc"
)

// Program is the name of the executable.
const Program = "git"

// Repository runs git in one folder. Paths, given and shown, are relative to
// it, and nothing outside it is shown.
type Repository struct {
	programs proc.Guard
	dir      string
	isTop    bool
	options  []string
	withhold func(absPath string) bool
}

func newRepository(programs proc.Guard, dir string) *Repository {
	r := &Repository{programs: programs, dir: dir, options: []string{"--no-pager", "--no-optional-locks"}}
	r.set(
		// Programs, and the writes that would run hooks.
		"core.fsmonitor=", "core.hooksPath="+os.DevNull, "diff.autoRefreshIndex=false", "log.showSignature=false",
		"log.diffMerges=separate", "status.submoduleSummary=false",
		// Files that may lie anywhere.
		"mailmap.file=",
		// The form of the output.
		"color.ui=false", "color.status=false", "core.quotePath=false", "status.relativePaths=true",
		"i18n.logOutputEncoding=UTF-8", "log.follow=false", "log.showRoot=true", "blame.coloring=none",
	)
	return r
}

func (r *Repository) set(settings ...string) {
	for _, setting := range settings {
		r.options = append(r.options, "-c", setting)
	}
}

// Top returns the top of the working tree that holds the folder dir.
func Top(ctx context.Context, programs proc.Guard, dir string) (string, error) {
	top, err := newRepository(programs, dir).value(ctx, "rev-parse", "--show-toplevel")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return "", fault.New(fault.NotFound, "there is no git repository here. Give a path inside one, or use find and grep.")
	}
	return filepath.FromSlash(top), err
}

// Open prepares to run git in dir. withhold names the files whose content must not be shown.
func Open(ctx context.Context, programs proc.Guard, dir string, withhold func(absPath string) bool) (*Repository, error) {
	r := newRepository(programs, dir)
	r.withhold = withhold
	where, err := r.value(ctx, "rev-parse", "--is-inside-work-tree", "--show-prefix")
	if err != nil {
		return nil, err
	}
	r.isTop = where == "true"
	if !strings.HasPrefix(where, "true") {
		return nil, fault.New(fault.Unsupported, "git says that this folder is not in its working tree; see core.worktree. Give a path inside that tree.")
	}
	keys, err := r.value(ctx, "config", "--list", "--name-only")
	if err != nil {
		return nil, err
	}
	// Filters have no switch; each must be emptied by name.
	for key := range strings.SplitSeq(keys, "\n") {
		if !strings.HasPrefix(key, "filter.") {
			continue
		}
		if strings.Contains(key, "=") {
			return nil, fault.New(fault.Unsupported, "git's setting %.80q cannot be turned off, because its name has a \"=\". The user can rename or remove it.", key)
		}
		r.set(key + "=")
	}
	return r, nil
}

func environment(inherited []string) []string {
	// The others could point git at another repository, a program or a file to write.
	kept := []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES"}
	env := slices.DeleteFunc(inherited, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "GIT_") && !slices.Contains(kept, name)
	})
	// A partial clone would fetch what it lacks, through programs that it names.
	return append(env, "LC_ALL=C", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_TERMINAL_PROMPT=0")
}

// Sink takes lines of output, without their endings, until it returns false.
type Sink func(line string) bool

// maxLineBytes is where a line of git's output is cut. It is longer than any quoted path.
const maxLineBytes = 64 << 10

func (r *Repository) stream(ctx context.Context, sink Sink, args ...string) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := r.programs.Query(running, Program, slices.Concat(r.options, args)...)
	var stderr strings.Builder
	cmd.Dir = r.dir
	cmd.Env = environment(cmd.Env)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	enough := !readLines(stdout, sink)
	if enough {
		stop()
	}
	if err := cmd.Wait(); err == nil || enough || ctx.Err() != nil {
		return ctx.Err()
	}
	said := text.Clip(strings.TrimPrefix(strings.TrimSpace(stderr.String()), "fatal: "), 500)
	if strings.HasPrefix(said, "no such path") || strings.HasPrefix(said, "path '") {
		return fault.New(fault.NotFound, "git has no such file at that revision. Use log with that path to see when it existed.")
	}
	return fault.New(fault.Failed, "git failed: %s", said)
}

// readLines reports whether the sink took them all.
func readLines(output io.Reader, sink Sink) bool {
	reader := bufio.NewReaderSize(output, maxLineBytes)
	for cut := false; ; {
		line, err := reader.ReadSlice('\n')
		if len(line) > 0 && !cut && !sink(string(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")))) {
			return false
		}
		cut = errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !cut {
			return true
		}
	}
}

func (r *Repository) value(ctx context.Context, args ...string) (string, error) {
	var lines []string
	err := r.stream(ctx, func(line string) bool {
		lines = append(lines, line)
		return true
	}, args...)
	return strings.TrimSuffix(strings.Join(lines, "\n"), "\n"), err
}
