package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	c "modernc.org/sqlite/lib"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/format"
)

// The most that one change can record for undo.
const (
	maxRecordedRows = 10_000
	maxRecordedSize = change.MaxEditable
)

// Transaction is a change to a database, or the rehearsal of one. Use either Edit or Replay, once.
type Transaction struct {
	*conn
	path string
	// source is the database itself, if this is a rehearsal.
	source    reading
	cancel    context.CancelFunc
	committed bool
}

// Rehearse starts a transaction that touches no file and cannot be committed.
func Rehearse(ctx context.Context, path, name string) (t *Transaction, err error) {
	t = &Transaction{path: path}
	ctx, t.cancel = limited(ctx, name)
	t.source, err = openReading(ctx, path, name)
	if err == nil {
		err = t.openRehearsal()
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Transaction) openRehearsal() error {
	content, err := snapshot(t.source.conn)
	if err == nil {
		t.conn, err = openView(t.source.ctx, content, t.source.name)
	}
	return err
}

// Begin starts a transaction in the database itself.
func Begin(ctx context.Context, path, name string) (t *Transaction, err error) {
	t = &Transaction{path: path}
	ctx, t.cancel = limited(ctx, name)
	t.conn, err = connect(ctx, uri(path, ""), name, c.SQLITE_OPEN_READWRITE)
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Commit makes the change last.
func (t *Transaction) Commit() error {
	t.ctx = context.Background()
	err := t.run("COMMIT")
	t.committed = err == nil
	return err
}

// Committed reports whether Commit succeeded.
func (t *Transaction) Committed() bool { return t.committed }

// Close drops what was not committed. It may be called twice.
func (t *Transaction) Close() {
	for _, k := range []*conn{t.conn, t.source.conn} {
		if k != nil {
			k.close()
		}
	}
	t.cancel()
}

// Row returns the row that a selector names, which need not exist.
func (t *Transaction) Row(selector string) (format.Part, error) {
	r, err := t.target(selector)
	if err != nil {
		return format.Part{}, err
	}
	if r.key == nil {
		return format.Part{Name: r.name}, nil
	}
	return format.Part{Name: r.selector(), Content: r.object(), Revision: r.revision()}, nil
}

// target returns a row with no key for a selector that names only a table.
func (t *Transaction) target(selector string) (row, error) {
	if strings.HasPrefix(selector, "?") {
		return row{}, notReadOnly(t.name)
	}
	table, key, keyed, err := t.locate(selector)
	switch {
	case err != nil:
		return row{}, err
	case table.kind != "table" || strings.HasPrefix(table.name, "sqlite_") || table.key() == nil:
		return row{}, fault.New(fault.Unsupported, "%s:%s is a view, a virtual table or one of SQLite's own, so its rows cannot be changed here. Change the table behind it, or use a command.", t.name, table.name)
	case !keyed:
		return row{table: table}, nil
	}
	return t.row(table, key)
}

// Edit makes the edits, with triggers and foreign keys at work, and returns all that changed.
func (t *Transaction) Edit(edits []change.RowEdit) (*change.RowPlan, error) {
	if err := t.run("PRAGMA foreign_keys=ON", "BEGIN IMMEDIATE"); err != nil {
		return nil, err
	}
	targets := make([]row, len(edits))
	for i, edit := range edits {
		var err error
		targets[i], err = t.target(edit.Selector)
		if err != nil {
			return nil, err
		}
		if targets[i].revision() != edit.Revision {
			return nil, fault.New(fault.Stale, "%s:%s has changed meanwhile, so nothing was written. Read it again and redo the change.", t.name, edit.Selector)
		}
	}
	if len(edits) > 1 { // they happen at once, so a parent may be named before its child
		if err := t.run("PRAGMA defer_foreign_keys=ON"); err != nil {
			return nil, err
		}
	}
	log := t.record()
	for i, edit := range edits {
		if err := t.edit(targets[i], edit); err != nil {
			return nil, err
		}
	}
	if t.wasIgnored(targets[0], edits[0]) {
		return nil, fault.New(fault.Invalid, "%s ignores this, by an ON CONFLICT clause or a trigger, so nothing was changed. Read %[1]s for its schema.", t.name)
	}
	if t.breaksForeignKeys() {
		return nil, fault.New(fault.Invalid, "%s refuses this, so nothing was changed: FOREIGN KEY constraint failed. Read %[1]s for its schema.", t.name)
	}
	return t.conclude(log, edits, targets)
}

// wasIgnored reports whether the database passed over an edit without an error.
func (t *Transaction) wasIgnored(r row, edit change.RowEdit) bool {
	if c.Xsqlite3_total_changes(t.tls, t.db) > 0 {
		return false
	}
	names, _, _ := r.assignments(edit.Content)
	return edit.Delete || r.values == nil || len(names) > 0
}

func (t *Transaction) edit(r row, edit change.RowEdit) error {
	keyColumns := r.keyColumns()
	if edit.Delete {
		if r.key == nil {
			return fault.New(fault.Invalid, "%s:%s is a table. Name a row of it, as %[1]s:%[2]s:KEY.", t.name, r.name)
		} else if r.values == nil {
			return t.missing(r)
		}
		return t.delete(r.name, keyColumns, r.key)
	}
	names, values, err := r.assignments(edit.Content)
	if err != nil {
		return err
	}
	if r.values != nil {
		return t.update("", r.name, names, values, keyColumns, r.key)
	}
	for i, v := range r.key {
		if given := slices.Index(names, keyColumns[i]); given < 0 {
			names = append(names, keyColumns[i])
			values = append(values, v)
		} else if values[given].Content() != v.Content() {
			return fault.New(fault.Invalid, "the path and the content give %q different values. Give it once.", keyColumns[i])
		}
	}
	return t.insert("", r.name, names, values)
}

// conclude turns what the edits did into a plan.
func (t *Transaction) conclude(log *recording, edits []change.RowEdit, targets []row) (*change.RowPlan, error) {
	plan := &change.RowPlan{Transaction: change.Transaction{Database: t.path}, Edits: edits, Unlisted: log.unlisted}
	var err error
	plan.Rows, plan.Irreversible, err = log.finish()
	if err != nil {
		return nil, err
	}
	if log.unlisted > 0 {
		plan.Irreversible = fmt.Sprintf("undo keeps at most %d rows or %s of one change", maxRecordedRows, text.Size(maxRecordedSize))
	}
	for _, r := range targets {
		if r.key != nil {
			plan.Parts = append(plan.Parts, change.Part{File: t.path, Selector: r.selector()})
		}
	}
	for _, changed := range plan.Rows {
		if changed.Caused || changed.After == nil || len(changed.Key) != len(targets[0].table.key()) {
			continue
		}
		r, err := t.rowAt(targets[0].table, changed.KeyOf(changed.After))
		if err != nil {
			return nil, err
		}
		plan.Parts = append(plan.Parts, change.Part{File: t.path, Selector: r.selector(), After: r.object(), Revision: r.revision()})
	}
	if t.source.conn != nil && plan.Irreversible == "" {
		plan.Dangling, err = t.source.dangling(plan.Inverse().Rows)
	}
	return plan, err
}
