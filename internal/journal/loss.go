package journal

import (
	"slices"

	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/format/gitdir"
)

// Loss is how a command destroyed something that undo cannot bring back. What was
// written before that may be all that is left of it, as a copy, an archive or a
// merge, so undo leaves it. The worse the loss, the more it leaves.
type Loss int

// The kinds of loss. They are stored, so their numbers stay.
const (
	// Overwritten keeps what the turn's commands wrote, and its copies.
	// Deleted build output counts as no worse.
	Overwritten Loss = iota + 1
	// Unknown also keeps what earlier turns' commands created, and their copies.
	Unknown
	// Deleted also keeps the text that the turn's tools wrote.
	Deleted
)

// worstLoss returns the worst loss among the entries, and what was lost.
func (j *Journal) worstLoss(entries []*Entry) Command {
	var worst Command
	for _, entry := range entries {
		if entry.Command != nil {
			worst.lose(entry.Command.Loss, entry.Command.Lost)
		}
		if at := slices.IndexFunc(entry.Steps, func(s step) bool { return s.Lost }); at >= 0 {
			worst.lose(Deleted, j.Name(entry.Steps[at].From))
		}
	}
	return worst
}

// laterLoss returns the worst loss of the other turns since an entry.
func (j *Journal) laterLoss(turns []*Turn, since *Entry) Command {
	var later []*Entry
	for _, turn := range turns {
		for _, name := range turn.names {
			if name.sequence > since.sequence && name.turn != since.Turn && name.action != Undo {
				entries, _ := turn.load([]entryName{name}) // a damaged record tells of no loss
				later = append(later, entries...)
			}
		}
	}
	return j.worstLoss(later)
}

// keepPossibleCopies returns the items without those whose reversal could destroy
// the last trace of a loss. own is the worst loss of this turn, from the entry on.
func (u *undoing) keepPossibleCopies(entry *Entry, items []change.Item, own Command) []change.Item {
	if u.force || own.Loss == 0 && u.later.Loss < Unknown {
		return items
	}
	kept := pathSet{}
	for path, t := range transitions(items) {
		if t.after == nil || t.after.Kind != change.File || t.after.Size == 0 || !u.exists(path) || sameContent(t.before, t.after) {
			continue
		}
		switch {
		case t.after.Source != "":
			kept[path] = !u.holds(t.after.Source, t.after)
		case entry.Command != nil:
			kept[path] = own.Loss != 0 || t.before == nil
		default:
			kept[path] = own.Loss == Deleted
		}
	}
	var paths, shown []string
	for _, path := range kept.sorted() {
		if kept[path] {
			paths = append(paths, path)
		}
		if _, inGit := gitdir.Locate(path); kept[path] && !inGit {
			shown = append(shown, u.Name(path))
		}
	}
	if own.Loss != 0 && slices.ContainsFunc(items, func(item change.Item) bool { return isRef(item) && !item.Removed() }) {
		shown = append(shown, "git's commits and stashes")
	}
	if len(shown) == 0 {
		return items
	}
	if own.Loss == 0 {
		own = u.later
	}
	u.leave(text.SomeOf(shown, 3)+", which may be all that is left of "+own.Lost, paths...)
	// Git's state and a database go with the files that stay.
	for database := range databasesOf(items) {
		if files := databaseFiles(database); slices.ContainsFunc(files, func(file string) bool { return kept[file] }) {
			u.keep(files...)
		}
	}
	changed := transitions(items)
	return slices.DeleteFunc(items, func(item change.Item) bool {
		place, inGit := gitdir.Locate(pathOf(item))
		restoresRepository := inGit && item.Removed() && isWhole(place, changed)
		return !item.Moved && (inGit && !restoresRepository || u.left[pathOf(item)])
	})
}
