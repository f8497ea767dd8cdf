package sqlite

import (
	"encoding/csv"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"tend/internal/change"
	"tend/internal/fault"
	"tend/internal/text"
)

// table is a table or a view.
type table struct {
	name string
	// kind is "table", "view", "virtual" or "shadow".
	kind    string
	columns []column
	// primary holds the indexes of the declared key, in order.
	primary []int
	// rowid is a name for the row's number, or "" if it has none apart from its columns.
	rowid string
}

type column struct {
	name, declared string
	generated      bool
}

func number(v change.Value) int64 {
	n, _ := strconv.ParseInt(v.Content(), 10, 64)
	return n
}

// table returns nil if there is none of that name.
func (k *conn) table(name string) (*table, error) {
	const hiddenInVirtual = 1
	listed, err := k.all("SELECT name, type, wr FROM pragma_table_list(?) WHERE schema = 'main'", textValue(name))
	if err != nil || len(listed) == 0 {
		return nil, err
	}
	t := &table{name: listed[0][0].Content(), kind: listed[0][1].Content()}
	columns, err := k.all("SELECT name, upper(type), hidden, pk FROM pragma_table_xinfo(?)", textValue(t.name))
	if err != nil {
		return nil, err
	}
	place := map[int]int64{}
	for _, row := range columns {
		if number(row[3]) > 0 {
			t.primary, place[len(t.columns)] = append(t.primary, len(t.columns)), number(row[3])
		}
		if number(row[2]) != hiddenInVirtual {
			t.columns = append(t.columns, column{row[0].Content(), row[1].Content(), number(row[2]) > hiddenInVirtual})
		}
	}
	slices.SortFunc(t.primary, func(a, b int) int { return int(place[a] - place[b]) })
	// A key that needs no index is the rowid itself.
	indexes, err := k.all("SELECT 1 FROM pragma_index_list(?) WHERE origin = 'pk'", textValue(t.name))
	if t.kind != "view" && number(listed[0][2]) == 0 && (t.primary == nil || len(indexes) > 0) {
		for _, alias := range []string{"oid", "_rowid_", "rowid"} {
			if t.column(alias) < 0 {
				t.rowid = alias
			}
		}
	}
	return t, err
}

// column returns the index of a column, or -1.
func (t *table) column(name string) int {
	return slices.IndexFunc(t.columns, func(c column) bool { return strings.EqualFold(c.name, name) })
}

// names returns the columns' names, and last that of the rowid.
func (t *table) names() []string {
	var names []string
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	if t.rowid != "" {
		names = append(names, t.rowid)
	}
	return names
}

// key returns the indexes, among names, of what a row is asked for by. A view has none.
func (t *table) key() []int {
	if t.primary == nil && t.rowid != "" {
		return []int{len(t.columns)}
	}
	return t.primary
}

func pick[T any](all []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = all[index]
	}
	return picked
}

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

// locate parts "users:42" into a table and a key. The longest name that exists wins.
func (k *conn) locate(selector string) (t *table, key string, keyed bool, err error) {
	for end := len(selector); end > 0; end = strings.LastIndexByte(selector[:end], ':') {
		if t, err = k.table(selector[:end]); err != nil || t != nil {
			key, keyed = strings.CutPrefix(selector[end:], ":")
			return t, key, keyed, err
		}
	}
	name, _, _ := strings.Cut(selector, ":")
	return nil, "", false, fault.New(fault.NotFound, "%s has no table %q. Read %[1]s for its schema.", k.name, text.Clip(name, 80))
}

// row is a row by its key. values is nil if there is none.
type row struct {
	*table
	key, values []change.Value
}

func (k *conn) row(t *table, typed string) (row, error) {
	keyColumns := pick(t.names(), t.key())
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
		asText[i], guessed[i] = textValue(part), guess(part)
	}
	// A column with a type converts what it is compared with. One without may hold either.
	for _, key := range [][]change.Value{guessed, asText} {
		if r, err := k.rowAt(t, key); err != nil || r.values != nil {
			return r, err
		}
	}
	return row{table: t, key: guessed}, nil
}

func (k *conn) rowAt(t *table, key []change.Value) (r row, err error) {
	r = row{table: t, key: key}
	if r.values, err = k.find(t.name, t.names(), pick(t.names(), t.key()), key); r.values != nil {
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
