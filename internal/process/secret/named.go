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
}

var variableLine = pattern(`(?m)^(?:export )?[A-Z][A-Z0-9_]*=.*$`)

// follow learns the secrets that output itself leads to: those of the .env files that
// it names, as `grep -r` does, and those that only git's history still has.
func (r *Redactor) follow(output string, from *origin) {
	r.followNames(output, from.folders)
	if from.revision {
		finder(r.add).file("git", strings.Join(variableLine().FindAllString(output, -1), "\n"))
		finder(r.add).keyBlocks("private key", output)
	}
	const header = "diff --git "
	if from.diffOf == "" && !strings.Contains(output, header) {
		return
	}
	for line := range strings.Lines(output) {
		switch {
		case strings.HasPrefix(line, header):
			path := strings.Trim(line[strings.LastIndexByte(line, ' ')+1:], "\"\r\n")
			from.diffOf = ""
			if r.files.OnPrivateList(r.resolve(r.files.Root, path)) {
				from.diffOf = filepath.Base(path)
			}
		case from.diffOf == "", strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "):
		case strings.HasPrefix(line, "@@"): // it ends with a line of the file
			finder(r.add).file(from.diffOf, line[strings.LastIndex(line, "@@")+2:])
		case strings.ContainsAny(line[:1], "+- ") && !strings.HasPrefix(line, "    "): // an indented line is a commit's message
			finder(r.add).file(from.diffOf, line[1:])
		}
	}
}

func (r *Redactor) followNames(output string, folders []string) {
	if folders == nil {
		folders = []string{r.files.Root}
	}
	const sign, longestPath = ".env", 1024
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
