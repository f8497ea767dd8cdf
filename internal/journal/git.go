package journal

import (
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/files/change"
	"tend/internal/format/gitdir"
)

// Git's files are items like any others, but they make sense only together. This
// file decides which of them a command's entry keeps, and which undo restores.

func isRef(item change.Item) bool {
	place, ok := gitdir.Locate(pathOf(item))
	return ok && place.Role() == gitdir.Ref
}

// isWhole reports whether a repository is created or deleted as a whole.
func isWhole(place gitdir.Place, changed map[string]transition) bool {
	head, ok := changed[filepath.Join(place.Folder, "HEAD")]
	if !ok {
		head, ok = changed[filepath.Join(place.Top, "HEAD")]
	}
	return ok && (head.before == nil || head.after == nil)
}

// reduceGit leaves out what undo should not take back: added objects, news of
// remotes, a refreshed index, and all of a repository that could not be made whole.
func (c *comparison) reduceGit() {
	broken := pathSet{}
	for path := range c.uncovered {
		if place, ok := gitdir.Locate(path); ok {
			broken[place.Top] = true
		}
	}
	_, inGit, _ := divide(c.items, nil)
	changed := transitions(inGit)
	matters := pathSet{}
	c.drop(func(item change.Item) bool {
		place, inGit := gitdir.Locate(pathOf(item))
		if !inGit {
			return false
		}
		if broken[place.Top] {
			return true
		}
		t, role := changed[pathOf(item)], place.Role()
		switch {
		case item.Moved, isWhole(place, changed):
		case t.after != nil && (role == gitdir.Object || place.IsRemote()):
			return true
		case place.Name == "index" && t.before != nil && t.after != nil && c.sameIndex(t.before, pathOf(item)):
			return true
		case role == gitdir.Log && t.after != nil, t.isFolder():
			return false
		}
		matters[place.Top] = true
		return false
	})
	c.drop(func(item change.Item) bool {
		place, inGit := gitdir.Locate(pathOf(item))
		return inGit && !matters[place.Top]
	})
}

// bareRepositoryOf returns the bare repository of which the path is a ref, or "".
func bareRepositoryOf(path string) string {
	folder, _, isRef := strings.Cut(path, string(filepath.Separator)+"refs"+string(filepath.Separator))
	if _, inGit := gitdir.Locate(folder); isRef && !inGit && exists(filepath.Join(folder, "HEAD")) && exists(filepath.Join(folder, "objects")) {
		return folder
	}
	return ""
}

// leavePushes leaves out what a command wrote in a bare repository. Others may have fetched it.
func (c *comparison) leavePushes() {
	pushed := pathSet{}
	for _, item := range c.items {
		folder := bareRepositoryOf(item.To)
		head := filepath.Join(folder, "HEAD")
		if isNew := c.after[head] != nil && c.before[head] == nil; folder != "" && !item.Moved && !isNew {
			pushed[folder] = true
		}
	}
	for folder := range pushed {
		c.command.Uncovered = append(c.command.Uncovered, "what was pushed to "+c.Name(folder))
	}
	c.drop(func(item change.Item) bool { return pushed.covering(pathOf(item)) != "" })
}

func (j *Journal) sameIndex(saved *change.State, path string) bool {
	data, err := j.read(saved)
	return err == nil && gitdir.SameIndex(data, []byte(readSmall(path)))
}

// gitChange is what one entry did in one repository.
type gitChange struct {
	// paths are its files, by role. Folders and settings are undone like any others.
	paths map[gitdir.Role][]string
	// checkedOut are the git folders whose HEAD or checked-out branch it changed.
	checkedOut pathSet
	whole      bool
}

// revertGit restores each repository's refs, index and operation together, and
// returns the items that are still to be reverted.
func (u *undoing) revertGit(entry *Entry, items []change.Item) []change.Item {
	changed := transitions(items)
	repositories := map[string]*gitChange{}
	handled := pathSet{}
	for path, t := range changed {
		place, inGit := gitdir.Locate(path)
		if !inGit || t.isFolder() || place.Role() == gitdir.Setting {
			continue
		}
		g := repositories[place.Top]
		if g == nil {
			g = &gitChange{paths: map[gitdir.Role][]string{}, checkedOut: pathSet{}}
			repositories[place.Top] = g
		}
		handled[path] = true
		whole := isWhole(place, changed)
		g.whole = g.whole || whole
		if place.Role() == gitdir.Object && t.after != nil && !whole {
			continue // a commit made since may need it
		}
		g.paths[place.Role()] = append(g.paths[place.Role()], path)
		if place.Role() == gitdir.Ref && (place.Name == "HEAD" || place.Name == gitdir.Branch(place.Folder, u.readText)) {
			g.checkedOut[place.Folder] = true
		}
	}
	u.checkHead(entry)
	var restored []string
	for _, g := range repositories {
		restored = append(restored, u.chooseGitFiles(entry, g, changed)...)
	}
	items = slices.DeleteFunc(items, func(item change.Item) bool { return !item.Moved && handled[pathOf(item)] })
	return append(items, u.restoreAll(restored, changed)...)
}

// checkHead keeps the files of one commit from being put under the HEAD of
// another, where they would look like uncommitted work.
func (u *undoing) checkHead(entry *Entry) {
	if c := entry.Command; c != nil && c.HeadMoved && c.Head != nil && *c.Head != u.head(u.readText) {
		u.conflict("git's HEAD has moved, and undo cannot move it back")
	}
}

// chooseGitFiles returns the files to restore, and notes what stands against that.
func (u *undoing) chooseGitFiles(entry *Entry, g *gitChange, changed map[string]transition) []string {
	isLater := func(path string) bool { return !u.holds(path, changed[path].after) }
	state := slices.Concat(g.paths[gitdir.Index], g.paths[gitdir.Operation])
	stateChanged := slices.ContainsFunc(state, func(path string) bool { return isLater(path) && !u.holdsIndex(path, changed[path].after) })
	c := entry.Command
	committed := len(g.checkedOut) == 0 && len(g.paths[gitdir.Ref]) == 0 && c != nil && c.Head != nil && *c.Head != u.head(u.readText)
	conflicts := len(u.Conflicts)
	for _, path := range g.paths[gitdir.Ref] {
		if isLater(path) {
			place, _ := gitdir.Locate(path)
			u.conflict("in git, " + gitdir.ShortName(place.Name) + " has moved again since")
		}
	}
	underWay := slices.ContainsFunc(g.paths[gitdir.Operation], func(path string) bool { return changed[path].after != nil && u.exists(path) })
	switch {
	case !stateChanged && !committed:
	case underWay:
		u.conflict("git's merge or rebase has gone on since")
	case len(g.checkedOut) > 0:
		u.conflict("git's index has changed since")
	case len(state) > 0:
		u.note("git's index is left as it is, as it has been used since")
		state = nil
	}
	for folder := range g.checkedOut {
		begunSince := func(path string) bool {
			node, _ := u.Find(path)
			return node != nil && changed[path].after == nil && node.State().Modified >= earliestReading(entry.Time, node.State().Modified)
		}
		if operation := gitdir.OperationIn(folder, begunSince); operation != "" {
			u.conflict("git is in a " + operation + " that was begun since")
		}
	}
	overrides := len(u.Conflicts) > conflicts
	if overrides {
		for folder := range g.checkedOut {
			u.endOperation(folder, changed)
		}
	}
	// A log that went on since stays, as nothing depends on it.
	others := slices.Concat(g.paths[gitdir.Log], g.paths[gitdir.Object])
	if !g.whole {
		others = slices.DeleteFunc(others, isLater)
	}
	return slices.Concat(g.paths[gitdir.Ref], state, others)
}

// endOperation removes the files of an operation that was begun after the entry.
func (u *undoing) endOperation(folder string, changed map[string]transition) {
	node, _ := u.Find(folder)
	if node == nil {
		return
	}
	children, _ := u.Children(node)
	for _, child := range children {
		place, _ := gitdir.Locate(child.Path())
		if _, known := changed[child.Path()]; !known && place.Role() == gitdir.Operation {
			u.Detach(child)
		}
	}
}

// holdsIndex reports whether path is an index that stages the same as a saved one.
func (u *undoing) holdsIndex(path string, saved *change.State) bool {
	if saved == nil || filepath.Base(path) != "index" {
		return false
	}
	data, err := u.read(saved)
	return err == nil && gitdir.SameIndex(data, []byte(u.readText(path)))
}
