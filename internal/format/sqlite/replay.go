package sqlite

import (
	"fmt"
	"slices"
	"strings"

	c "modernc.org/sqlite/lib"

	"tend/internal/base/fault"
	"tend/internal/files/change"
)

// Replay makes recorded changes and nothing else: triggers and foreign keys are
// off, as what they did is among the rows. It overrides later work that
// overlaps, lists that as conflicts, and returns what it really changed.
func (t *Transaction) Replay(recorded change.Transaction) (made change.Transaction, conflicts []string, err error) {
	t.configure(c.SQLITE_DBCONFIG_ENABLE_TRIGGER, false)
	t.configure(c.SQLITE_DBCONFIG_DQS_DML, false) // a column that is gone must not pass for a string
	if err := t.run("PRAGMA foreign_keys=OFF", "BEGIN IMMEDIATE"); err != nil {
		return made, nil, err
	}
	log := t.record()
	log.unbounded = true
	for _, row := range recorded.Rows {
		conflict, err := t.replay(row)
		if fault.Is(err, fault.Invalid) {
			conflict = "no longer fits its table, and stays as it is"
		} else if err != nil {
			return made, nil, err
		}
		if conflict != "" {
			conflicts = append(conflicts, t.name+":"+row.Name()+" "+conflict)
		}
	}
	made = change.Transaction{Database: t.path, Dangling: slices.Clone(recorded.Dangling)}
	made.Rows, _, err = log.finish()
	if err != nil {
		return made, nil, err
	}
	dangling, err := t.dangling(made.Rows)
	for _, reference := range dangling {
		if !slices.Contains(made.Dangling, reference) {
			made.Dangling = append(made.Dangling, reference)
			conflicts = append(conflicts, t.name+": "+reference)
		}
	}
	return made, conflicts, err
}

const changedSince = "was changed since"

// replay makes one change, and says how later work overlapped with it.
func (k *conn) replay(row change.RowChange) (conflict string, err error) {
	keyColumns := pick(row.Columns, row.Key)
	side := row.Before
	if side == nil {
		side = row.After
	}
	now, err := k.find(row.Table, row.Columns, keyColumns, row.KeyOf(side))
	// A rowid that is not the key may be renumbered, so it does not count.
	counted := len(row.Columns)
	if row.Rowid {
		counted--
	}
	switch {
	case err != nil || now == nil && row.After == nil:
		return "", err
	case now == nil:
		conflict, err = k.restore(row)
		if row.Before != nil {
			conflict = "was deleted since"
		}
		return conflict, err
	case row.After == nil:
		if !slices.Equal(now[:counted], row.Before[:counted]) {
			conflict = changedSince
		}
		return conflict, k.delete(row.Table, keyColumns, row.KeyOf(side))
	}
	var differing []int
	for i := range counted {
		if now[i] != row.After[i] && (row.Before == nil || row.Before[i] != row.After[i]) {
			differing = append(differing, i)
			if row.Before == nil {
				conflict = "has been taken by another row since"
			} else if now[i] != row.Before[i] {
				conflict = changedSince
			}
		}
	}
	return insisting(conflict, func(clause string) error {
		return k.update(clause, row.Table, pick(row.Columns, differing), pick(row.After, differing), keyColumns, row.KeyOf(side))
	})
}

// restore inserts a row, under its old rowid if that is free.
func (k *conn) restore(row change.RowChange) (conflict string, err error) {
	names := row.Columns
	values := row.After
	if last := len(names) - 1; row.Rowid && row.Key[0] != last {
		taken, err := k.find(row.Table, names[last:], names[last:], values[last:])
		if err != nil {
			return "", err
		}
		if taken != nil {
			names = names[:last]
			values = values[:last]
		}
	}
	return insisting("", func(clause string) error { return k.insert(clause, row.Table, names, values) })
}

// insisting runs a statement, and again in place of the rows that hold its unique values.
func insisting(conflict string, run func(clause string) error) (string, error) {
	err := run("OR ABORT")
	if !fault.Is(err, fault.Invalid) {
		return conflict, err
	}
	return "has a value that must be unique, which another row has taken since", run("OR REPLACE")
}

// foreignKey is columns of a child table that refer to those of a parent.
type foreignKey struct {
	child, parent string
	from, to      []string
}

func (k *conn) foreignKeys() ([]foreignKey, error) {
	rows, err := k.all(`SELECT t.name, f."table", f.seq, f."from",
			coalesce(f."to", (SELECT name FROM pragma_table_info(f."table") WHERE pk = f.seq + 1), '')
		FROM sqlite_schema t, pragma_foreign_key_list(t.name) f WHERE t.type = 'table' AND t.rootpage > 0 ORDER BY t.name, f.id, f.seq`)
	var keys []foreignKey
	for _, row := range rows {
		if number(row[2]) == 0 {
			keys = append(keys, foreignKey{child: row[0].Content(), parent: row[1].Content()})
		}
		last := &keys[len(keys)-1]
		last.from = append(last.from, row[3].Content())
		last.to = append(last.to, row[4].Content())
	}
	return keys, err
}

// dangling describes the references that lead nowhere, among those that the rows made or took away.
func (k *conn) dangling(rows []change.RowChange) (references []string, err error) {
	keys, err := k.foreignKeys()
	if err != nil {
		return nil, err
	}
	checked := map[string]bool{}
	for _, key := range keys {
		for _, row := range rows {
			for _, values := range [][]change.Value{only(row, key.child, key.from, row.After, row.Before), only(row, key.parent, key.to, row.Before, row.After)} {
				reference := fmt.Sprintf("rows of %s would refer to %s %v, which would not exist", key.child, key.parent, values)
				if values == nil || checked[reference] {
					continue
				}
				checked[reference] = true
				broken, err := k.leadsNowhere(key, values)
				if err != nil && !fault.Is(err, fault.Invalid) {
					return nil, err
				}
				if broken {
					references = append(references, reference)
				}
			}
		}
	}
	return references, nil
}

// only returns the values of a table's columns on one side of a row, unless the other side has the same or one is NULL.
func only(row change.RowChange, table string, columns []string, side, other []change.Value) []change.Value {
	if side == nil || !strings.EqualFold(row.Table, table) {
		return nil
	}
	indexes := make([]int, len(columns))
	for i, name := range columns {
		indexes[i] = slices.IndexFunc(row.Columns, func(c string) bool { return strings.EqualFold(c, name) })
		if indexes[i] < 0 {
			return nil
		}
	}
	values := pick(side, indexes)
	if slices.Contains(values, change.Null) || other != nil && slices.Equal(values, pick(other, indexes)) {
		return nil
	}
	return values
}

func (k *conn) leadsNowhere(key foreignKey, values []change.Value) (bool, error) {
	parent, err := k.find(key.parent, key.to, key.to, values)
	if err != nil || parent != nil {
		return false, err
	}
	child, err := k.find(key.child, key.from, key.from, values)
	return child != nil, err
}
