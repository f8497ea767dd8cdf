package change

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"tend/internal/base/text"
)

// Value is what a column holds: one letter for its type, then its digits or bytes.
type Value string

// The types of value. Null is a whole value.
const (
	Null    Value = "n"
	Integer Value = "i"
	Real    Value = "r"
	Text    Value = "t"
	Blob    Value = "b"
)

// Type returns Null, Integer, Real, Text or Blob.
func (v Value) Type() Value { return v[:1] }

// Content returns the digits or bytes.
func (v Value) Content() string { return string(v[1:]) }

// MarshalText keeps bytes that JSON would alter.
func (v Value) MarshalText() ([]byte, error) {
	if v.Type() == Blob || !utf8.ValidString(string(v)) {
		return base64.StdEncoding.AppendEncode([]byte("="), []byte(v)), nil
	}
	return []byte(v), nil
}

// UnmarshalText reads what MarshalText wrote.
func (v *Value) UnmarshalText(data []byte) (err error) {
	if encoded, ok := strings.CutPrefix(string(data), "="); ok {
		data, err = base64.StdEncoding.DecodeString(encoded)
	}
	*v = Value(data)
	return err
}

// String shows the value on one line, so that any two values look different.
func (v Value) String() string {
	const shownBytes = 64
	switch content := v.Content(); {
	case v == Null:
		return "NULL"
	case v.Type() == Text:
		return strconv.Quote(content)
	case v.Type() == Blob && len(content) > shownBytes:
		return fmt.Sprintf("blob of %s, #%s", text.Size(int64(len(content))), Tag(Digest([]byte(content))))
	case v.Type() == Blob:
		return fmt.Sprintf("x'%x'", content)
	default:
		return content
	}
}

// RowChange is what happens to one row. Before is nil for a new one, and After for a deleted one.
type RowChange struct {
	Table   string   `json:"table"`
	Columns []string `json:"columns"`
	// Key holds the indexes of the columns that identify the row.
	Key []int `json:"key"`
	// Rowid is set where the last column is the row's number, which the table does not declare.
	Rowid  bool    `json:"rowid,omitempty"`
	Before []Value `json:"before,omitempty"`
	After  []Value `json:"after,omitempty"`
	// Caused is set for what a trigger or a foreign key did.
	Caused bool `json:"caused,omitempty"`
}

// KeyOf returns the values that identify the row on one of its sides.
func (r RowChange) KeyOf(side []Value) []Value {
	key := make([]Value, len(r.Key))
	for i, column := range r.Key {
		key[i] = side[column]
	}
	return key
}

// Selector returns what reads the row on one of its sides, such as "users:42".
func (r RowChange) Selector(side []Value) string {
	var parts []string
	for _, v := range r.KeyOf(side) {
		switch content := v.Content(); {
		case v.Type() == Blob:
			parts = append(parts, fmt.Sprintf("x'%x'", content))
		case v.Type() == Text && len(r.Key) > 1 && strings.ContainsAny(content, `,"`):
			parts = append(parts, `"`+strings.ReplaceAll(content, `"`, `""`)+`"`)
		default:
			parts = append(parts, content)
		}
	}
	return r.Table + ":" + strings.Join(parts, ",")
}

// Name is the selector of the row as it was or, if it is new, as it will be.
func (r RowChange) Name() string {
	if r.Before == nil {
		return r.Selector(r.After)
	}
	return r.Selector(r.Before)
}

// Action returns Create, Rewrite or Delete.
func (r RowChange) Action() Action {
	switch {
	case r.Before == nil:
		return Create
	case r.After == nil:
		return Delete
	}
	return Rewrite
}

// Transaction is the rows that change in one database, in order.
type Transaction struct {
	Database string      `json:"database"`
	Rows     []RowChange `json:"rows"`
	// Dangling are references that led nowhere before, so undo may leave them so again.
	Dangling []string `json:"dangling,omitempty"`
}

// Inverse returns the transaction that takes this one back.
func (t Transaction) Inverse() Transaction {
	t.Rows = slices.Clone(t.Rows)
	slices.Reverse(t.Rows)
	for i, row := range t.Rows {
		t.Rows[i].Before, t.Rows[i].After = row.After, row.Before
	}
	return t
}

// Size is roughly how many bytes its values have.
func (t Transaction) Size() (size int64) {
	for _, row := range t.Rows {
		for _, v := range slices.Concat(row.Before, row.After) {
			size += int64(len(v))
		}
	}
	return size
}

// Malformed reports whether a stored transaction is damaged.
func (t Transaction) Malformed() bool {
	return slices.ContainsFunc(t.Rows, func(r RowChange) bool {
		bad := func(side []Value) bool {
			return side != nil && len(side) != len(r.Columns) || slices.Contains(side, "")
		}
		return len(r.Before)+len(r.After) == 0 || bad(r.Before) || bad(r.After) || len(r.Key) == 0 || slices.Min(r.Key) < 0 || slices.Max(r.Key) >= len(r.Columns)
	})
}

// RowEdit is what a tool asks of one row.
type RowEdit struct {
	// Selector is "table:key", or "table" for a new row that gets its key from the database.
	Selector string
	// Content is a JSON object of columns.
	Content string
	Delete  bool
	// Revision must still be the row's when the edit is made. It is "" for a new row.
	Revision string
}

// RowPlan is edits to a database, with all that they did in a rehearsal.
type RowPlan struct {
	Transaction
	Edits []RowEdit
	// Unlisted counts the changed rows that are too many to be in Rows.
	Unlisted int
	// Irreversible says why undo could not take it back, or is "".
	Irreversible string
	// Parts are the edited rows afterwards.
	Parts []Part
}

// OfDatabase is the detail of a table's line that stands for a database's row.
const OfDatabase = "row"

// RowTable lists the rows that transactions change.
func RowTable(transactions []Transaction, name func(abs string) string) Table {
	var table Table
	for _, t := range transactions {
		for _, row := range t.Rows {
			table.Rows = append(table.Rows, Row{Action: row.Action(), To: name(t.Database) + ":" + row.Name(), Detail: OfDatabase})
		}
	}
	return table
}

// Diffs shows each row as a file with one column a line.
func (t Transaction) Diffs(name func(abs string) string) []FileDiff {
	diffs := make([]FileDiff, len(t.Rows))
	for i, row := range t.Rows {
		diff := Compare(row.show(row.Before), row.show(row.After), "")
		if row.Before != nil {
			diff.From = name(t.Database) + ":" + row.Selector(row.Before)
		}
		if row.After != nil {
			diff.To = name(t.Database) + ":" + row.Selector(row.After)
		}
		if row.Caused {
			diff.Notes = append(diff.Notes, "by a trigger or a foreign key")
		}
		diffs[i] = diff
	}
	return diffs
}

func (r RowChange) show(side []Value) (shown []byte) {
	for i, v := range side {
		if !r.Rowid || i < len(side)-1 {
			shown = fmt.Appendf(shown, "%s: %s\n", text.VisibleLine(r.Columns[i]), v)
		}
	}
	return shown
}
