package journal

import (
	"slices"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/format/gitdir"
)

// limit returns what the entries did to the named paths, and the paths that this
// comes to. Those are nil if it is all that the entries did.
func (j *Journal) limit(turn *Turn, entries []*Entry, named []string) ([]*Entry, pathSet, error) {
	if len(named) == 0 {
		return entries, nil, nil
	}
	selected, err := j.selectPaths(turn, entries, named)
	if err != nil || !changesAny(outside(entries, selected)) {
		return entries, nil, err
	}
	return within(entries, selected), selected, nil
}

// selectPaths returns the named paths, and those that cannot be taken back apart
// from them: the other end of a move, and the other files of a database.
func (j *Journal) selectPaths(turn *Turn, entries []*Entry, named []string) (pathSet, error) {
	together, movedFolders := inseparable(entries)
	selected := newPathSet(named)
	covered := func(path string) bool { return selected.covering(path) != "" }
	for size := 0; size != len(selected); {
		size = len(selected)
		for _, paths := range together {
			if slices.ContainsFunc(paths, covered) {
				for _, path := range paths {
					selected[path] = true
				}
			}
		}
	}
	for _, path := range selected.sorted() {
		for _, move := range movedFolders {
			if !covered(move.To) && (workspace.Within(move.From, path) || workspace.Within(move.To, path)) {
				return nil, fault.New(fault.Invalid, "%s was moved with its folder, so nothing was changed. Name the folder, %s.", j.Name(path), j.Name(move.To))
			}
		}
	}
	for _, path := range named {
		if _, inGit := gitdir.Locate(path); inGit && selected.covering(change.Parent(path)) == "" {
			return nil, fault.New(fault.Invalid, "%s is git's own, which goes back only with its whole turn, so nothing was changed. Leave it out.", j.Name(path))
		}
		if !changesAny(narrow(entries, func(changed string) bool { return workspace.Within(path, changed) })) {
			return nil, fault.New(fault.NotFound, "turn %s has no change to %s to take back, so nothing was changed. `tend history` lists each turn's id and paths.", turn.ID, j.Name(path))
		}
	}
	return selected, nil
}

// inseparable returns the groups of paths that go back only together, and the folders that were moved.
func inseparable(entries []*Entry) (together [][]string, movedFolders []change.Item) {
	for _, entry := range entries {
		for database := range databasesOf(entry.allItems()) {
			together = append(together, databaseFiles(database))
		}
		for _, s := range entry.Steps {
			if s.Moved {
				together = append(together, []string{s.From, s.To})
			}
			if s.Moved && s.Before.Kind == change.Folder {
				movedFolders = append(movedFolders, s.Item)
			}
		}
	}
	return together, movedFolders
}

// narrow returns the entries with only their changes to wanted paths.
func narrow(entries []*Entry, wanted func(path string) bool) []*Entry {
	return filterEntries(entries, func(item change.Item) bool {
		return !item.Created() && wanted(item.From) || !item.Removed() && wanted(item.To)
	})
}

// filterEntries takes a change by row for one to its database. Losses always stay, as undo's guards go by them.
func filterEntries(entries []*Entry, wanted func(change.Item) bool) []*Entry {
	filtered := make([]*Entry, len(entries))
	for i, entry := range entries {
		part := *entry
		part.Steps = slices.DeleteFunc(slices.Clone(entry.Steps), func(s step) bool { return !s.Lost && !wanted(s.Item) })
		part.Rows = slices.DeleteFunc(slices.Clone(entry.Rows), func(t change.Transaction) bool {
			return !wanted(change.Item{From: t.Database, To: t.Database})
		})
		filtered[i] = &part
	}
	return filtered
}

// within returns the changes to the selected paths, and the removal of the folders that held them.
func within(entries []*Entry, selected pathSet) []*Entry {
	above := foldersAbove(selected.sorted())
	return filterEntries(entries, func(item change.Item) bool {
		return selected.covering(pathOf(item)) != "" || item.Removed() && item.Before.Kind == change.Folder && above[item.From]
	})
}

func outside(entries []*Entry, selected pathSet) []*Entry {
	return narrow(entries, func(path string) bool { return selected.covering(path) == "" })
}

func foldersAbove(paths []string) pathSet {
	above := pathSet{}
	for _, path := range paths {
		for path = change.Parent(path); !above[path]; path = change.Parent(path) {
			above[path] = true
		}
	}
	return above
}

func changesAny(entries []*Entry) bool {
	return slices.ContainsFunc(entries, func(entry *Entry) bool {
		return len(entry.Rows) > 0 || slices.ContainsFunc(entry.Steps, func(s step) bool { return !s.Lost })
	})
}

// withoutParts leaves out the partial undos among entries, and what each took back of those before it.
func withoutParts(entries []*Entry) []*Entry {
	var rest []*Entry
	for _, entry := range entries {
		if entry.Action == UndoPart {
			rest = outside(rest, newPathSet(entry.Only))
		} else {
			rest = append(rest, entry)
		}
	}
	return rest
}

// withoutRedone leaves out each undo that was redone, and its redo. Redos take the undos latest first.
func withoutRedone(names []entryName) []entryName {
	var rest []entryName
	for _, name := range names {
		if at := lastUndo(rest); name.action == Redo && at >= 0 {
			rest = slices.Delete(rest, at, at+1)
		} else {
			rest = append(rest, name)
		}
	}
	return rest
}

func lastUndo(names []entryName) int {
	for i, name := range slices.Backward(names) {
		if name.action == Undo || name.action == UndoPart {
			return i
		}
	}
	return -1
}
