package journal

import (
	"context"
	"fmt"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/format/sqlite"
)

// A database is changed in a transaction of its own, which is committed after
// the intent is safe and just before the entry is. So rows, like files, are
// taken back if a crash leaves an intent without an entry.

// openRows are transactions that have made their changes and wait for the commit.
type openRows struct {
	open []*sqlite.Transaction
	made []change.Transaction
}

func (r openRows) commit() error {
	for _, t := range r.open {
		if err := t.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (r openRows) close() {
	for _, t := range r.open {
		t.Close()
	}
}

func (j *Journal) begin(ctx context.Context, database string) (*sqlite.Transaction, error) {
	if workspace.Physical(database) != database {
		return nil, fault.New(fault.Stale, "%s was replaced by a link, so nothing was changed. Look at what is there now.", j.Name(database))
	}
	return sqlite.Begin(ctx, database, j.Name(database))
}

// CommitRows makes a plan's edits, if they still do what its rehearsal showed, and returns what they did.
func (j *Journal) CommitRows(ctx context.Context, author Author, plan *change.RowPlan) (made *change.RowPlan, err error) {
	err = j.locked(ctx, func() error {
		before := imageOf(plan.Database)
		t, err := j.begin(ctx, plan.Database)
		if err != nil {
			return err
		}
		defer t.Close()
		made, err = t.Edit(plan.Edits)
		if err != nil {
			return err
		}
		if made.Unlisted != plan.Unlisted || made.Irreversible != plan.Irreversible || !slices.EqualFunc(made.Rows, plan.Rows, alike) {
			return fault.New(fault.Stale, "%s has changed, and this would now change other rows than were shown, so nothing was written. Read it again and redo the change.", j.Name(plan.Database))
		}
		made.Dangling = plan.Dangling
		if made.Irreversible == "" {
			err := j.apply(ctx, Do, Request{Author: author, rows: openRows{[]*sqlite.Transaction{t}, []change.Transaction{made.Transaction}}})
			t.Close()
			if err == nil {
				_ = j.recordFileImage(author, plan.Database, before) // without it, undo still has the rows
			}
			return err
		}
		if err := t.Commit(); err != nil {
			return err
		}
		script := "change " + j.Name(plan.Database) + ":" + plan.Edits[0].Selector
		return j.note(author, &Command{Script: script, Uncovered: []string{"its rows, as " + made.Irreversible}})
	})
	return made, err
}

// alike allows for values that differ from run to run, such as a time or a new key.
func alike(a, b change.RowChange) bool {
	if a.Table != b.Table || a.Action() != b.Action() {
		return false
	}
	if a.Action() == change.Delete {
		return slices.Equal(a.Before, b.Before)
	}
	return a.Action() == change.Create || a.Name() == b.Name()
}

// revertRows rehearses taking back the entries' rows, and returns what that would do.
func (j *Journal) revertRows(ctx context.Context, reversal *change.Reversal, entries []*Entry) ([]change.Transaction, error) {
	var inverses []change.Transaction
	for i, entry := range slices.Backward(entries) {
		for _, t := range entry.Rows {
			if touches(entries[:i], t.Database) {
				continue // the file goes back to before these rows
			}
			if touches(entries[i:], t.Database) {
				reversal.Conflicts = append(reversal.Conflicts, j.Name(t.Database)+" was changed by row and then as a file, and only the second can be taken back")
				continue
			}
			at := slices.IndexFunc(inverses, func(other change.Transaction) bool { return other.Database == t.Database })
			if at < 0 {
				at, inverses = len(inverses), append(inverses, change.Transaction{Database: t.Database})
			}
			inverses[at].Rows = append(inverses[at].Rows, t.Inverse().Rows...)
			inverses[at].Dangling = append(inverses[at].Dangling, t.Dangling...)
		}
	}
	var planned []change.Transaction
	for _, inverse := range inverses {
		made, conflicts, err := j.rehearse(ctx, inverse)
		if err != nil {
			return nil, err
		}
		reversal.Conflicts = append(reversal.Conflicts, conflicts...)
		if len(made.Rows) > 0 {
			planned = append(planned, made)
		}
	}
	return planned, nil
}

// touches reports whether entries change, move or make a file.
func touches(entries []*Entry, path string) bool {
	return slices.ContainsFunc(entries, func(entry *Entry) bool {
		return slices.ContainsFunc(entry.Steps, func(s step) bool {
			return s.From == path || s.To == path || s.Moved && (workspace.Within(s.From, path) || workspace.Within(s.To, path))
		})
	})
}

func (j *Journal) rehearse(ctx context.Context, t change.Transaction) (made change.Transaction, conflicts []string, err error) {
	if !exists(t.Database) {
		return made, []string{j.Name(t.Database) + " was deleted or moved since"}, nil
	}
	rehearsal, err := sqlite.Rehearse(ctx, t.Database, j.Name(t.Database))
	if err != nil {
		return made, nil, err
	}
	defer rehearsal.Close()
	return rehearsal.Replay(t)
}

// replay makes rehearsed changes in the databases themselves, short of the commit.
func (j *Journal) replay(ctx context.Context, planned []change.Transaction) (rows openRows, err error) {
	defer func() {
		if err != nil {
			rows.close()
		}
	}()
	for _, plan := range planned {
		t, err := j.begin(ctx, plan.Database)
		if err != nil {
			return rows, err
		}
		rows.open = append(rows.open, t)
		made, conflicts, err := t.Replay(plan)
		if err != nil {
			return rows, err
		}
		if len(conflicts) > 0 {
			return rows, fault.New(fault.Conflict, "nothing was changed, as %s. Try again.", conflicts[0])
		}
		rows.made = append(rows.made, made)
	}
	return rows, nil
}

// takeRowsBack reverses the rows that were committed, unless others have changed them since.
func (t *transaction) takeRowsBack() error {
	t.databases.close()
	ctx := context.Background()
	for i, rows := range t.Rows {
		if !t.recovering && !t.databases.open[i].Committed() {
			break
		}
		if err := t.settleDatabase(ctx, rows); err != nil {
			return fmt.Errorf("%s: %w", t.Name(rows.Database), err)
		}
	}
	return nil
}

func (t *transaction) settleDatabase(ctx context.Context, rows change.Transaction) error {
	if !exists(rows.Database) {
		return nil
	}
	// Opening it for writing also lets SQLite roll back a transaction that the crash cut short.
	database, err := t.begin(ctx, rows.Database)
	if err != nil {
		return err
	}
	defer database.Close()
	_, conflicts, err := database.Replay(rows.Inverse())
	if err != nil {
		return err
	}
	if len(conflicts) == 0 {
		return database.Commit()
	}
	database.Close()
	_, conflicts, err = t.rehearse(ctx, rows)
	if len(conflicts) > 0 { // without any, it was never committed
		t.left = append(t.left, conflicts...)
	}
	return err
}

func (j *Journal) rowDiffs(transactions []change.Transaction, showable func(abs string) bool) (diffs []change.FileDiff) {
	for _, t := range transactions {
		if showable(t.Database) {
			diffs = append(diffs, t.Diffs(j.Name)...)
		}
	}
	return diffs
}
