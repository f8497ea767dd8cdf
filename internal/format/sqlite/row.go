package sqlite

import (
	"encoding/csv"
	"encoding/hex"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/change"
)

// row is a row by its key. values is nil if there is none.
type row struct {
	*table
	key, values []change.Value
}

func (k *conn) row(t *table, typed string) (row, error) {
	keyColumns := t.keyColumns()
	parts := []string{typed}
	if len(keyColumns) > 1 {
		parts, _ = csv.NewReader(strings.NewReader(typed)).Read()
	}
	if len(keyColumns) == 0 {
		return row{}, fault.New(fault.Invalid, "%s:%s has no key. Select its rows with %[1]s?q=SELECT...", k.name, t.name)
	} else if len(parts) != len(keyColumns) {
		return row{}, fault.New(fault.Invalid, "the key of %s:%s is %s. Give a value for each, with commas between them.", k.name, t.name, strings.Join(keyColumns, ", "))
	}
	asText, guessed := make([]change.Value, len(parts)), make([]change.Value, len(parts))
	for i, part := range parts {
		asText[i] = textValue(part)
		guessed[i] = guess(part)
	}
	// A column with a type converts what it is compared with. One without may hold either.
	for _, key := range [][]change.Value{guessed, asText} {
		r, err := k.rowAt(t, key)
		if err != nil || r.values != nil {
			return r, err
		}
	}
	return row{table: t, key: guessed}, nil
}

func (k *conn) rowAt(t *table, key []change.Value) (r row, err error) {
	r = row{table: t, key: key}
	r.values, err = k.find(t.name, t.names(), t.keyColumns(), key)
	if r.values != nil {
		r.key = pick(r.values, t.key())
	}
	return r, err
}

// guess returns the number or blob that a key spells exactly, or else the text.
func guess(typed string) change.Value {
	if n, err := strconv.ParseInt(typed, 10, 64); err == nil && integer(n).Content() == typed {
		return integer(n)
	}
	if f, err := strconv.ParseFloat(typed, 64); err == nil && float(f).Content() == typed && !strings.Contains(typed, "NaN") {
		return float(f)
	}
	if digits, ok := strings.CutPrefix(typed, "x'"); ok && strings.HasSuffix(digits, "'") {
		if content, err := hex.DecodeString(digits[:len(digits)-1]); err == nil {
			return change.Blob + change.Value(content)
		}
	}
	return textValue(typed)
}

func (r row) selector() string {
	order := make([]int, len(r.key))
	for i := range order {
		order[i] = i
	}
	return change.RowChange{Table: r.name, Key: order}.Selector(r.key)
}

// revision is the digest of the row's columns and values, or "" if there is no such row.
func (r row) revision() string {
	if r.values == nil {
		return ""
	}
	var all []byte
	for i, c := range r.columns {
		all = append(append(strconv.AppendInt(strconv.AppendQuote(all, c.name), int64(len(r.values[i])), 10), ' '), r.values[i]...)
	}
	return change.Digest(all)
}
