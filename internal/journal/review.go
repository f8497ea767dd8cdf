package journal

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
)

// Review is what a conversation changed, in pieces that can be taken back one by one.
//
// It is the difference between the disk and a draft on which all of the
// conversation's turns are undone. So it has none of the person's own edits,
// and nothing that undo's guards would leave.
type Review struct {
	Files []*ReviewFile
	// Notes say what is left out.
	Notes []string

	// folders were made or removed around the files, and follow what becomes of those.
	folders  []change.Item
	metadata map[string]*lostMetadata
}

// Review prepares a review. owns and showable are as for [Journal.NetChange].
func (j *Journal) Review(owns func(session string, at time.Time) bool, showable func(abs string) bool) (*Review, error) {
	j.RecordJobs()
	turns, err := j.Turns()
	if err != nil {
		return nil, err
	}
	// Each entry comes with those of its turn after it.
	var tails [][]*Entry
	var all []*Entry
	later := map[string]Command{}
	databases := pathSet{}
	for _, turn := range turns {
		entries, err := turn.reviewable(owns, databases)
		if err != nil {
			return nil, err
		}
		for i := range entries {
			tails = append(tails, entries[i:])
		}
		if len(entries) > 0 {
			later[turn.ID] = j.laterLoss(turns, entries[0])
		}
		all = append(all, entries...)
	}
	slices.SortFunc(tails, func(a, b []*Entry) int { return b[0].sequence - a[0].sequence })
	u := j.newUndoing(nil, false)
	for _, tail := range tails {
		if drive := tail[0].missingDrive(); drive != "" {
			return nil, fault.New(fault.Conflict, "this conversation changed files on the drive at %s. Connect it, and try again.", drive)
		}
		u.later = later[tail[0].Turn]
		u.dropEditedLines(tail[0])
		if err := u.revert(tail); err != nil {
			return nil, err
		}
	}
	inverse, err := u.Items()
	if err != nil {
		return nil, err
	}
	review := &Review{metadata: lostMetadataByPath(all)}
	for _, reason := range u.reasons {
		review.Notes = append(review.Notes, "left out: "+reason)
	}
	if len(databases) > 0 {
		review.Notes = append(review.Notes, "databases are left out, and /undo --only takes them back: "+text.SomeOf(j.names(databases.sorted()), 3))
	}
	var groups [][]change.Item
	groups, review.folders = groupItems(inverted(inverse))
	for _, items := range groups {
		if file := j.newReviewFile(items, showable, u.Contested); len(file.Pieces) > 0 {
			review.Files = append(review.Files, file)
		}
	}
	return review, nil
}

// reviewable returns what stands of a conversation's turn, without git's own
// files, ignored ones and databases. It adds the last to databases.
func (t *Turn) reviewable(owns func(session string, at time.Time) bool, databases pathSet) ([]*Entry, error) {
	if t.Undone() || t.changedNothing() {
		return nil, nil
	}
	first, err := t.load(slices.DeleteFunc(slices.Clone(t.names), func(name entryName) bool { return name.action == Ran })[:1])
	if err != nil || !owns(first[0].Session, first[0].Time) {
		return nil, nil //nolint:nilerr // a damaged record does not say whose it is; history reports it
	}
	entries, err := t.inEffect()
	for i, entry := range entries {
		items := entry.Items()
		shown := pathSet{}
		for _, item := range items {
			shown[pathOf(item)] = true
		}
		for _, rows := range entry.Rows {
			databases[rows.Database] = true
		}
		for database := range databasesOf(items) {
			databases[database] = true
			for _, file := range databaseFiles(database) {
				delete(shown, file)
			}
		}
		entries[i] = filterEntries(entries[i:i+1], func(item change.Item) bool { return shown[pathOf(item)] })[0]
	}
	return entries, err
}

// inverted returns the items that lead from the outcome of these back to their start.
func inverted(items []change.Item) []change.Item {
	inverse := make([]change.Item, len(items))
	for i, item := range items {
		inverse[i] = change.Item{From: item.To, To: item.From, Moved: item.Moved, Before: item.Result(), After: item.Before}
	}
	change.Sort(inverse)
	return inverse
}

// groupItems joins the items that stand or fall together: those of which one
// takes the name that another frees, and all of a large folder that came or went.
// The other folders that came or went around something are returned apart.
func groupItems(items []change.Item) (groups [][]change.Item, folders []change.Item) {
	const largeFolder = 20
	held := map[string]int{}
	ends := map[string]int{}
	for _, item := range items {
		for folder := range foldersAbove(endsOf(item)) {
			held[folder]++
		}
		for _, path := range endsOf(item) {
			ends[path]++
		}
	}
	large := pathSet{}
	groupAt := map[string]int{}
	for _, item := range items {
		names := endsOf(item)
		path := pathOf(item)
		if (item.Created() || item.Removed()) && held[path] > 0 && large.covering(path) == "" {
			if held[path] <= largeFolder && ends[path] == 1 {
				folders = append(folders, item)
				continue
			}
			large[path] = true
		}
		at := len(groups)
		groups = append(groups, []change.Item{item})
		for _, name := range names {
			name = cmp.Or(large.covering(name), name)
			other, known := groupAt[name]
			if known && other != at {
				at = mergeGroups(groups, groupAt, other, at)
			}
			groupAt[name] = at
		}
	}
	return slices.DeleteFunc(groups, func(group []change.Item) bool { return group == nil }), folders
}

// mergeGroups moves the later of two groups into the earlier, and returns that.
func mergeGroups(groups [][]change.Item, groupAt map[string]int, a, b int) int {
	into, from := min(a, b), max(a, b)
	for _, item := range groups[from] {
		for _, path := range endsOf(item) {
			groupAt[path] = into
		}
	}
	groups[into] = append(groups[into], groups[from]...)
	groups[from] = nil
	return into
}

// endsOf returns the one or two paths of an item.
func endsOf(item change.Item) []string {
	if item.Moved {
		return []string{item.From, item.To}
	}
	return []string{pathOf(item)}
}

// rejected returns the items whose reversal takes back the rejected pieces, and no others.
func (r *Review) rejected() ([]change.Item, error) {
	var items, keptMoves []change.Item
	var emptied, occupied, refilled []string
	for _, file := range r.Files {
		rejected, err := file.rejected()
		if err != nil {
			return nil, err
		}
		items = append(items, rejected...)
		if slices.ContainsFunc(rejected, func(item change.Item) bool { return item.Arrives() || item.Removed() }) {
			continue
		}
		for _, item := range file.items {
			occupied = append(occupied, pathOf(item))
			if item.Moved {
				keptMoves = append(keptMoves, item)
			}
		}
	}
	for _, item := range items {
		if item.Arrives() {
			emptied = append(emptied, item.To)
		}
		if item.Leaves() {
			refilled = append(refilled, item.From)
		}
	}
	unneeded, inUse, needed := foldersAbove(emptied), foldersAbove(occupied), foldersAbove(refilled)
	for _, folder := range r.folders {
		if unneeded[folder.To] && !inUse[folder.To] || needed[folder.From] {
			items = append(items, folder)
		}
	}
	// What returns to a folder whose move is kept goes to where that is.
	layout := change.NewLayout(keptMoves)
	for i, item := range items {
		if item.Leaves() {
			folder := change.Parent(item.From)
			items[i].From = layout.Follow(folder) + item.From[len(folder):]
		}
	}
	change.Sort(items)
	return items, nil
}

// TakeBack reverts a review's rejected pieces, wholly or not at all, as a turn
// of its own. What was edited while the review was open is kept, as by undo.
func (j *Journal) TakeBack(ctx context.Context, review *Review, author Author, dryRun bool) (Reversed, error) {
	j.RecordJobs()
	rejected, err := review.rejected()
	if err != nil {
		return Reversed{}, err
	}
	done := Reversed{Action: Undo, DryRun: dryRun, Of: &Entry{Author: author}}
	err = j.locked(ctx, func() error {
		u := j.newUndoing(nil, false)
		if err := u.Revert(rejected); err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
		if len(u.Conflicts) > 0 {
			return fault.New(fault.Conflict, "nothing was taken back, as %s. Run /review again.", strings.Join(text.Shortened(u.Conflicts, 5), "; "))
		}
		done.Notes = u.Notes
		done.Items, err = u.Items()
		if err != nil {
			return err
		}
		if err := j.checkReversal(done.Items); err != nil || dryRun || len(done.Items) == 0 {
			return err
		}
		return j.apply(ctx, Do, Request{Author: author, Items: done.Items, metadata: review.metadata, unlock: true})
	})
	return done, err
}
