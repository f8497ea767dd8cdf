package sqlite

import (
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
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
			t.primary = append(t.primary, len(t.columns))
			place[len(t.columns)] = number(row[3])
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

func (t *table) keyColumns() []string { return pick(t.names(), t.key()) }

func pick[T any](all []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = all[index]
	}
	return picked
}

// locate parts "users:42" into a table and a key. The longest name that exists wins.
func (k *conn) locate(selector string) (t *table, key string, keyed bool, err error) {
	for end := len(selector); end > 0; end = strings.LastIndexByte(selector[:end], ':') {
		t, err = k.table(selector[:end])
		if err != nil || t != nil {
			key, keyed = strings.CutPrefix(selector[end:], ":")
			return t, key, keyed, err
		}
	}
	name, _, _ := strings.Cut(selector, ":")
	return nil, "", false, fault.New(fault.NotFound, "%s has no table %q. Read %[1]s for its schema.", k.name, text.Clip(name, 80))
}
