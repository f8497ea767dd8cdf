package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/files/workspace"
	"tend/internal/process/shell"
)

// maxNamed bounds the words of a command that are looked up on the disk.
const maxNamed = 256

func separatesPaths(r rune) bool { return strings.ContainsRune(" \t\r\n;&|<>()`=,:@{}[]'\"", r) }

// Expect reads the private files that a script names, and those directly in the
// folders that it names. dir is where it starts, or "" for the project root.
func (s *Stream) Expect(dir, script string) {
	r := s.redactor
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refresh()
	parsed := shell.Parse(script)
	folders := r.foldersOf(dir, parsed)
	s.origin.folders = folders
	for _, folder := range folders {
		r.watch(folder)
		r.watchNamed(folder, script)
		for _, word := range parsed.Words[:min(len(parsed.Words), maxNamed)] {
			r.watchWord(r.resolve(folder, word.Text), word.Kind)
		}
	}
	if strings.Contains(script, "git ") {
		s.origin.gitGrep = strings.Contains(script, " grep ")
		for _, word := range parsed.Words {
			if _, path, inRevision := strings.Cut(word.Text, ":"); inRevision && r.files.OnPrivateList(r.resolve(folders[0], path)) {
				s.origin.revision = true
			}
		}
	}
}

// Expect reads the private files that some text, such as the arguments of a call, names.
func (r *Redactor) Expect(text string) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refresh()
	r.watchNamed(r.files.Root, text)
}

// watchNamed looks inside words too, where code and quoted scripts have their paths.
func (r *Redactor) watchNamed(folder, text string) {
	for part := range strings.FieldsFuncSeq(text, separatesPaths) {
		r.watchIfPrivate(r.resolve(folder, part))
	}
}

// foldersOf returns the folders that a script may run in.
func (r *Redactor) foldersOf(dir string, script shell.Script) []string {
	const most = 16
	folders := []string{r.resolve(r.files.Root, dir)}
	for _, command := range script.Commands {
		if program := command.Program(); program != "cd" && program != "pushd" {
			continue
		}
		for _, from := range folders {
			if to := r.resolve(from, command.Words[len(command.Words)-1].Text); len(folders) < most && !slices.Contains(folders, to) {
				folders = append(folders, to)
			}
		}
	}
	return folders
}

func (r *Redactor) resolve(folder, path string) string {
	path = workspace.ExpandHome(r.home, path)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

func (r *Redactor) watchIfPrivate(path string) {
	if r.files.OnPrivateList(path) {
		r.watch(path)
	}
}

func (r *Redactor) watchWord(path string, kind shell.Kind) {
	if kind == shell.Glob {
		r.watchMatches(path)
		return
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case info.IsDir() && workspace.WithinAny(r.files.Roots(), path), r.files.OnPrivateList(path):
		r.watch(path)
	default:
		r.watchIfPrivate(workspace.Physical(path))
	}
}

// watchMatches expands a wildcard as the shell is about to.
func (r *Redactor) watchMatches(pattern string) {
	matches, _ := filepath.Glob(pattern) // a bad pattern names nothing
	for _, match := range matches {
		r.watchIfPrivate(match)
	}
}

// origin is what is known of where some output comes from.
type origin struct {
	// folders are those that its paths may start from.
	folders []string
	// revision is set if it holds an earlier state of a private file, as from `git show HEAD:.env`.
	revision bool
	// diffOf is the name of the private file whose diff it is in the middle of.
	diffOf string
	// margin is the width of the graph that `git log --graph` draws before that diff.
	margin int
	// gitGrep is set if it may hold lines that `git grep` found in a commit.
	gitGrep bool
}

// follow learns the secrets that output itself leads to: those of the private files that
// it names, as `grep -r` does, and those that only git's history still has.
func (r *Redactor) follow(output string, from *origin) {
	for _, sign := range []string{".env", ".npmrc", ".pypirc", ".dev.vars", ".pgpass", "netrc", "credentials"} {
		r.followNames(output, sign, from.folders)
	}
	r.followHistory(output, from)
}

// followNames reads the private files that output names by a path with sign in it.
func (r *Redactor) followNames(output, sign string, folders []string) {
	if folders == nil {
		folders = []string{r.files.Root}
	}
	const longestPath = 1024
	last := ""
	for at := 0; ; {
		next := strings.Index(output[at:], sign)
		if next < 0 {
			return
		}
		start := at + next
		at = start + len(sign)
		before := output[max(0, start-longestPath):start]
		after := output[start:min(len(output), start+longestPath)]
		if end := strings.IndexFunc(after, separatesPaths); end >= 0 {
			after = after[:end]
		}
		path := before[strings.LastIndexFunc(before, separatesPaths)+1:] + after
		// Code is full of process.env, and the top level is known anyway.
		if path == last || !strings.ContainsAny(path, `/\`) {
			continue
		}
		last = path
		for _, folder := range folders {
			if _, err := os.Lstat(r.resolve(folder, path)); err == nil {
				r.watchIfPrivate(r.resolve(folder, path))
			}
		}
	}
}
