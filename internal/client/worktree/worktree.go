// Package worktree gives a run a git work tree and a branch of its own.
package worktree

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/process/proc"
)

// Tree is a work tree beside its repository.
type Tree struct {
	Path, Branch string
	// Folder is the place in it that matches the folder from which it was opened.
	Folder string

	environment proc.Environment
	main        string
	// start is the commit that it began at, or "" if it was there already.
	start     string
	newBranch bool
}

// Open returns the work tree with this name, and makes it from the folder's HEAD if there is none. Without a name it picks one.
func Open(ctx context.Context, environment proc.Environment, folder, name string) (*Tree, error) {
	name = cmp.Or(name, strings.ToLower(rand.Text()[:6]))
	if !regexp.MustCompile(`^[\pL\pN_][\pL\pN_./-]*$`).MatchString(name) || strings.Contains(name, "..") {
		return nil, fault.New(fault.Invalid, "%q cannot name a worktree. Use letters, digits and dashes.", name)
	}
	t := &Tree{Branch: "tend/" + name, environment: environment}
	prefix, err := t.git(ctx, folder, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, fault.New(fault.Invalid, "--worktree needs git and a repository: %v", err)
	}
	listing, err := t.git(ctx, folder, "worktree", "list", "--porcelain")
	if err != nil {
		return nil, err
	}
	for entry := range strings.SplitSeq(listing, "\n\n") {
		first, rest, _ := strings.Cut(entry, "\n")
		path := filepath.FromSlash(strings.TrimPrefix(first, "worktree "))
		t.main = cmp.Or(t.main, path)
		if strings.Contains(rest+"\n", "branch refs/heads/"+t.Branch+"\n") {
			t.Path = path
		}
	}
	if t.Path == "" {
		t.Path = t.main + "-tend-" + strings.ReplaceAll(name, "/", "-")
		err = t.add(ctx, folder)
	} else if !exists(t.Path) {
		err = fault.New(fault.NotFound, "the worktree %s is gone. Run `git worktree prune`, and try again.", t.Path)
	}
	t.Folder = filepath.Join(t.Path, prefix)
	if !exists(t.Folder) {
		t.Folder = t.Path
	}
	return t, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (t *Tree) add(ctx context.Context, folder string) error {
	if exists(t.Path) {
		return fault.New(fault.Exists, "%s is there already, and is not on the branch %s. Choose another name, or open it with --cwd.", t.Path, t.Branch)
	}
	var err error
	t.start, err = t.git(ctx, folder, "rev-parse", "--verify", "refs/heads/"+t.Branch)
	if err == nil {
		_, err = t.git(ctx, folder, "worktree", "add", "--quiet", t.Path, t.Branch)
		return err
	}
	t.start, err = t.git(ctx, folder, "rev-parse", "--verify", "HEAD")
	if err != nil {
		return fault.New(fault.Invalid, "--worktree starts from a commit, and this repository has none. Commit first.")
	}
	t.newBranch = true
	_, err = t.git(ctx, folder, "worktree", "add", "--quiet", "-b", t.Branch, t.Path, t.start)
	return err
}

// Leave removes the tree if [Open] made it and nothing in it has changed. It returns a line on where things are.
func (t *Tree) Leave(ctx context.Context) string {
	kept := fmt.Sprintf("The work is on the branch %s, in %s.", t.Branch, t.Path)
	changes, statusErr := t.git(ctx, t.Path, "status", "--porcelain", "--ignored", "--untracked-files=normal")
	head, headErr := t.git(ctx, t.Path, "rev-parse", "HEAD")
	if changes != "" {
		return kept + " It has files that are not committed."
	}
	if statusErr != nil || headErr != nil || head != t.start {
		return kept
	}
	if _, err := t.git(ctx, t.main, "worktree", "remove", t.Path); err != nil {
		return fmt.Sprintf("The worktree %s is untouched, but stays: %v", t.Path, err)
	}
	if t.newBranch {
		if _, err := t.git(ctx, t.main, "update-ref", "-d", "refs/heads/"+t.Branch, t.start); err == nil {
			return "The worktree was untouched, so it and its branch are removed."
		}
	}
	return "The worktree was untouched, so it is removed. The branch " + t.Branch + " stays."
}

func (t *Tree) git(ctx context.Context, folder string, args ...string) (string, error) {
	var complaint strings.Builder
	command := t.environment.Command(ctx, "git", append([]string{"-C", folder}, args...)...)
	command.Stderr = &complaint
	printed, err := command.Output()
	if err != nil {
		return "", fault.New(fault.Failed, "git %s: %s", args[0], cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return strings.TrimSuffix(string(printed), "\n"), nil
}
