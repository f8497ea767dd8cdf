package sqlite

import (
	"maps"
	"slices"
	"strings"

	c "modernc.org/sqlite/lib"

	"tend/internal/files/change"
)

// recording is the rows that statements change, as SQLite reports them.
type recording struct {
	k *conn
	// rows have every column, and last the rowid.
	rows           []change.RowChange
	size, unlisted int
	unbounded      bool
	// written are the tables that the statements and their triggers name.
	written map[string]bool
}

func (k *conn) record() *recording {
	r := &recording{k: k, written: map[string]bool{}}
	k.changed = r.add
	k.authorise = func(action int32, table string) bool {
		if action == c.SQLITE_INSERT || action == c.SQLITE_UPDATE || action == c.SQLITE_DELETE {
			r.written[table] = true
		}
		return true
	}
	return r
}

func (r *recording) add(event rowEvent) {
	if !r.unbounded && (len(r.rows) >= maxRecordedRows || r.size > maxRecordedSize) {
		r.unlisted++
		return
	}
	side := func(values []change.Value, rowid int64) []change.Value {
		if values == nil {
			return nil
		}
		for _, v := range values {
			r.size += len(v)
		}
		return append(values, integer(rowid))
	}
	r.rows = append(r.rows, change.RowChange{Table: event.table, Caused: event.caused, Before: side(event.before()), After: side(event.after())})
}

// finish stops recording, and returns the rows and why they are not all that changed, if they are not.
func (r *recording) finish() (rows []change.RowChange, incomplete string, err error) {
	r.k.changed, r.k.authorise = nil, nil
	tables := map[string]*table{}
	for _, row := range r.rows {
		r.written[row.Table] = true
	}
	for _, name := range slices.Sorted(maps.Keys(r.written)) {
		tables[name], err = r.k.table(name)
		if err != nil {
			return nil, "", err
		}
		if t := tables[name]; t != nil && t.kind == "virtual" {
			incomplete = "a trigger changes the virtual table " + name
		} else if t != nil && t.kind == "table" && t.key() == nil {
			incomplete = "the rows of " + name + " have no key"
		}
	}
	for _, row := range r.rows {
		if t := tables[row.Table]; t != nil && t.kind == "table" && t.key() != nil {
			row = t.stored(row)
			if !slices.Equal(row.Before, row.After) {
				rows = append(rows, row)
			}
		}
	}
	return rows, incomplete, nil
}

// stored names a reported row's columns, and leaves out those that are computed.
func (t *table) stored(row change.RowChange) change.RowChange {
	var kept []int
	for i := range t.names() {
		if i == len(t.columns) || !t.columns[i].generated {
			kept = append(kept, i)
		}
	}
	key := t.key()
	for _, side := range []*[]change.Value{&row.Before, &row.After} {
		if *side == nil {
			continue
		}
		for i, c := range t.columns {
			if v := (*side)[i]; v.Type() == change.Integer && c.holdsReals() {
				(*side)[i] = float(float64(number(v))) // as reading gives it
			}
		}
		if t.rowid != "" && slices.Contains(pick(*side, t.key()), change.Null) {
			key = []int{len(t.columns)} // several rows may have NULL for a key
		}
		*side = pick(*side, kept)
	}
	row.Columns = pick(t.names(), kept)
	row.Rowid = t.rowid != ""
	for _, i := range key {
		row.Key = append(row.Key, slices.Index(kept, i))
	}
	return row
}

// holdsReals follows SQLite's rules for a column's affinity.
func (c column) holdsReals() bool {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(c.declared, part) })
	}
	return !has("INT", "CHAR", "CLOB", "TEXT", "BLOB") && has("REAL", "FLOA", "DOUB")
}
