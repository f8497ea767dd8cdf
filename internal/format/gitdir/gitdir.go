// Package gitdir reads the files in which git keeps a repository. Undo needs no
// git, and must run nothing that a repository configures.
package gitdir

import (
	"path/filepath"
	"slices"
	"strings"
)

// Role is what a file in a git folder is for.
type Role int

// The roles.
const (
	// Setting is configuration, a hook, or anything that has no other role.
	Setting Role = iota
	// Object is content under its digest, which git adds and never alters.
	Object
	// Ref is HEAD, a branch, a tag or the stash.
	Ref
	Index
	// Operation marks a merge, a rebase or the like that is under way.
	Operation
	// Log only records what happened, here or on a remote.
	Log
)

// roles goes by the first name of a path in the git folder.
var roles = map[string]Role{
	"objects": Object, "lfs": Object, "rr-cache": Object,
	"HEAD": Ref, "refs": Ref, "packed-refs": Ref, "reftable": Ref, "shallow": Ref,
	"index": Index, "sharedindex": Index,
	"MERGE_HEAD": Operation, "MERGE_MSG": Operation, "MERGE_MODE": Operation, "MERGE_AUTOSTASH": Operation, "SQUASH_MSG": Operation,
	"CHERRY_PICK_HEAD": Operation, "REVERT_HEAD": Operation, "REBASE_HEAD": Operation,
	"rebase-merge": Operation, "rebase-apply": Operation, "sequencer": Operation, "BISECT": Operation,
	"logs": Log, "ORIG_HEAD": Log, "FETCH_HEAD": Log, "COMMIT_EDITMSG": Log, "AUTO_MERGE": Log, "MERGE_RR": Log, "gc": Log, "fsmonitor--daemon": Log,
	"config": Setting, "hooks": Setting, "info": Setting, "description": Setting,
}

// operations maps the file that marks an operation to git's word for it.
var operations = [][2]string{
	{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
	{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_START", "bisection"},
}

// Place is where a path lies in a repository.
type Place struct {
	// Top is the .git folder.
	Top string
	// Folder is Top, or the part of it that belongs to a work tree or a submodule.
	Folder string
	// Name is the rest, with "/". It is empty for the folder itself.
	Name string
}

const separator = string(filepath.Separator)

// Locate returns the place of a path that is a .git folder, or lies in one.
func Locate(path string) (Place, bool) {
	const dotGit = separator + ".git"
	at := strings.Index(path+separator, dotGit+separator)
	if at < 0 {
		return Place{}, false
	}
	top := path[:at+len(dotGit)]
	if top == path {
		return Place{Top: top, Folder: top}, true
	}
	names := strings.Split(path[len(top)+1:], separator)
	start := 0
	if names[0] == "worktrees" || names[0] == "modules" {
		// A submodule's name may have slashes, so its files are known by their own names.
		start = min(2, len(names))
		for start < len(names)-1 && !isKnown(names[start]) {
			start++
		}
	}
	return Place{Top: top, Folder: filepath.Join(top, filepath.Join(names[:start]...)), Name: strings.Join(names[start:], "/")}, true
}

func isKnown(name string) bool {
	_, known := roles[name]
	return known
}

// Role returns what the file is for.
func (p Place) Role() Role {
	first, _, _ := strings.Cut(p.Name, "/")
	first, _, _ = strings.Cut(first, ".")
	switch {
	case p.Name == "logs/refs/stash": // it is the list of stashes
		return Ref
	case p.IsRemote(), p.Name == "info/refs":
		return Log
	case strings.HasPrefix(first, "BISECT_"):
		return Operation
	}
	return roles[first]
}

// IsRemote reports whether the file tells where a remote's branch is.
func (p Place) IsRemote() bool {
	return strings.HasPrefix(strings.TrimPrefix(p.Name, "logs/"), "refs/remotes/")
}

// OperationIn returns git's word for what is under way in a git folder, or "".
func OperationIn(folder string, exists func(path string) bool) string {
	at := slices.IndexFunc(operations, func(o [2]string) bool { return exists(filepath.Join(folder, o[0])) })
	if at < 0 {
		return ""
	}
	return operations[at][1]
}
