package secret

import (
	"path/filepath"
	"strings"
)

var (
	variableLine = pattern(`(?m)^(?:(?:export )?[A-Z][A-Z0-9_]*|(?://\S+:)?_\w+)=.*$`)
	// revisionLine fits what `git grep` finds in a commit.
	revisionLine = pattern(`(?m)^[^\s:]+:([^\s:]+):(?:\d+:)?(.*)$`)
	removedWords = pattern(`\[-(.*?)-\]`)
	addedWords   = pattern(`\{\+(.*?)\+\}`)
)

// followHistory learns the secrets of private files as git shows them, which the disk may not have.
func (r *Redactor) followHistory(output string, from *origin) {
	if from.revision {
		finder(r.add).file("git", strings.Join(variableLine().FindAllString(output, -1), "\n"))
		finder(r.add).keyBlocks("private key", output)
	}
	if from.gitGrep {
		for _, match := range revisionLine().FindAllStringSubmatch(output, -1) {
			if r.files.OnPrivateList(r.resolve(r.files.Root, match[1])) {
				finder(r.add).assignments(filepath.Base(match[1]), match[2])
			}
		}
	}
	const header = "diff --git "
	if from.diffOf == "" && !strings.Contains(output, header) {
		return
	}
	for line := range strings.Lines(output) {
		if bare := strings.TrimLeft(line, "| "); strings.HasPrefix(bare, header) {
			path := strings.Trim(line[strings.LastIndexByte(line, ' ')+1:], "\"\r\n")
			from.margin = len(line) - len(bare)
			from.diffOf = ""
			if r.files.OnPrivateList(r.resolve(r.files.Root, path)) {
				from.diffOf = filepath.Base(path)
			}
		} else if from.diffOf != "" && len(line) > from.margin {
			finder(r.add).diffLine(from.diffOf, line[from.margin:])
		}
	}
}

// diffLine finds the secrets in a line of a private file's diff.
func (found finder) diffLine(name, line string) {
	switch {
	case strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "):
	case strings.HasPrefix(line, "    "): // a commit's message
	case strings.HasPrefix(line, "@@"): // it ends with a line of the file
		found.file(name, line[strings.LastIndex(line, "@@")+2:])
	case strings.ContainsAny(line[:1], "+- "):
		found.file(name, line[1:])
	default: // a diff by words has both states in one line
		found.assignments(name, removedWords().ReplaceAllString(addedWords().ReplaceAllString(line, ""), "$1"))
		found.assignments(name, addedWords().ReplaceAllString(removedWords().ReplaceAllString(line, ""), "$1"))
	}
}
