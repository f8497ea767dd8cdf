package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/files/workspace"
	"tend/internal/process/shell"
)

// What a scan must keep before the commands that are known to destroy, beside large files.
const (
	inProject = "git clean, git stash -a, git stash -u, git stash --all, git worktree remove, git submodule deinit, find -delete, rsync --delete, " +
		"rsync --remove-source-files, tar --remove-files, make clean, make distclean"
	inGitFolder = "git gc, git prune, git repack, git filter-branch, git filter-repo, git lfs prune"
	// Git replaces files, and packers remove what they packed.
	onlyLarge = "git reset, git checkout, git switch, git restore, git rm, git stash, gzip, gunzip, bzip2, xz, zstd"
)

func isOneOf(phrases string, command shell.Command) bool {
	for phrase := range strings.SplitSeq(phrases, ", ") {
		if strings.HasPrefix(phrase, command.Program()) && shell.Phrase(strings.Fields(phrase)).Describes(command) == shell.Yes {
			return true
		}
	}
	return false
}

// Destroys returns the paths in which the command may delete, or nil if it is not known to destroy.
func (c Command) Destroys(root, home string) []string {
	script := c.reach()
	moves := slices.ContainsFunc(script.Commands, changesFolder)
	var paths []string
	for _, command := range script.Commands {
		switch {
		case isOneOf("rm, unlink, mv", command):
			paths = append(paths, operandPaths(command, root, home, moves)...)
		case isOneOf(inProject, command):
			paths = append(paths, root)
		case isOneOf(inGitFolder, command):
			paths = append(paths, filepath.Join(root, ".git"))
		case isOneOf(onlyLarge, command) && paths == nil:
			paths = []string{}
		}
	}
	return paths
}

// operandPaths gives the whole project for an operand that is known only when it runs.
func operandPaths(command shell.Command, root, home string, folderIsUnknown bool) []string {
	var paths []string
	for _, word := range command.Words[1:] {
		path := workspace.ExpandHome(home, word.Text)
		switch {
		case word.IsOption():
			continue
		case word.Kind == shell.Unknown, folderIsUnknown && !filepath.IsAbs(path):
			path = root
		case !filepath.IsAbs(path):
			path = filepath.Join(root, path)
		}
		matches := []string{path}
		if word.Kind == shell.Glob {
			matches, _ = filepath.Glob(path) // the shell takes a bad pattern for a name, and the scan has those
		}
		for _, match := range matches {
			paths = append(paths, filepath.Join(workspace.Physical(filepath.Dir(match)), filepath.Base(match)))
		}
	}
	return paths
}

// NeedsPrivilege reports whether the command runs a program that must gain rights, which no watched one can.
func (c Command) NeedsPrivilege() bool {
	return slices.ContainsFunc(c.reach().Commands, func(command shell.Command) bool {
		return slices.Contains([]string{"sudo", "doas", "su", "pkexec", "run0"}, command.Program())
	})
}
