package sqlite

import (
	"slices"
	"strings"

	"tend/internal/files/change"
)

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// list joins quoted names, each followed by after.
func list(names []string, after, separator string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = quoted(name) + after
	}
	return strings.Join(parts, separator)
}

func where(names []string) string { return " WHERE " + list(names, " IS ?", " AND ") }

// find returns the columns of the row whose key columns have the values, or nil.
func (k *conn) find(table string, columns, keyColumns []string, key []change.Value) ([]change.Value, error) {
	rows, err := k.all("SELECT "+list(columns, "", ", ")+" FROM "+quoted(table)+where(keyColumns)+" LIMIT 1", key...)
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0], err
}

// insert and update take a conflict clause, or "" for the table's own.
func (k *conn) insert(clause, table string, names []string, values []change.Value) error {
	sql := "INSERT " + clause + " INTO " + quoted(table)
	if len(names) == 0 {
		return k.run(sql + " DEFAULT VALUES")
	}
	_, err := k.all(sql+" ("+list(names, "", ", ")+") VALUES (?"+strings.Repeat(", ?", len(names)-1)+")", values...)
	return err
}

func (k *conn) update(clause, table string, names []string, values []change.Value, keyColumns []string, key []change.Value) error {
	if len(names) == 0 {
		return nil
	}
	_, err := k.all("UPDATE "+clause+" "+quoted(table)+" SET "+list(names, " = ?", ", ")+where(keyColumns), slices.Concat(values, key)...)
	return err
}

func (k *conn) delete(table string, keyColumns []string, key []change.Value) error {
	_, err := k.all("DELETE FROM "+quoted(table)+where(keyColumns), key...)
	return err
}
