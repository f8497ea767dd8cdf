package sqlite

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	c "modernc.org/sqlite/lib"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/format"
)

const (
	rowsPerPage = 100
	// maxCell is how much of a value a table's page shows, in bytes.
	maxCell = 200
	// maxCounted is how far the schema counts a table's rows.
	maxCounted = 10_000
)

// Format is SQLite databases.
type Format struct{}

// Recognises implements [format.Format].
func (Format) Recognises(file format.File) bool {
	named := file.Extension() == ".sqlite" || file.Extension() == ".sqlite3"
	return bytes.HasPrefix(file.Head, []byte(magic)) || named && bytes.IndexByte(file.Head, 0) >= 0
}

// Split implements [format.Splitter]. A key may be a number, a date or a time,
// so after a name only an open range, as paging writes it, means lines.
func (Format) Split(selected string) (own, rest string) {
	own, rest = format.CutLines(selected)
	namesTable := rest == "conflicts" || strings.HasPrefix(rest, "outline")
	if own == "" && (strings.Contains(rest, "-") && !strings.Contains(rest, ":") || !strings.ContainsAny(rest[:min(1, len(rest))], "0123456789") && !namesTable) {
		return own, rest
	}
	parts := strings.Split(selected, ":")
	keep := len(parts)
	for keep > 1 {
		part := parts[keep-1]
		if _, lines := format.CutLines(part); lines == "" || part != "raw" && !strings.HasSuffix(part, "-") {
			break
		}
		keep--
	}
	return strings.Join(parts[:keep], ":"), strings.Join(parts[keep:], ":")
}

// Read implements [format.Format].
func (Format) Read(ctx context.Context, file format.File, selector string, yield func(format.Section) bool) (err error) {
	if !bytes.HasPrefix(file.Head, []byte(magic)) {
		return notDatabase(file.Name)
	}
	ctx, cancel := limited(ctx, file.Name)
	defer cancel()
	var r reading
	if file.Path != "" {
		r, err = openReading(ctx, file.Path, file.Name)
	} else {
		r.conn, err = openView(ctx, file.Reader(), file.Name)
	}
	if err != nil {
		return err
	}
	defer r.close()
	switch {
	case selector == "":
		err = r.showSchema(yield)
	case selector[0] == '?':
		err = r.showQuery(selector[1:], yield)
	default:
		err = r.showTable(selector, yield)
	}
	if r.disturbed() {
		return fault.New(fault.Stale, "%s changed while it was being read. Read it again.", file.Name)
	}
	return err
}

func (k *conn) showSchema(yield func(format.Section) bool) error {
	objects, err := k.all(`SELECT type, name, sql, rootpage FROM sqlite_schema
		WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite\_%' ESCAPE '\' AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
		ORDER BY tbl_name, type NOT IN ('table', 'view'), type, name`)
	if err != nil {
		return err
	}
	hint := fmt.Sprintf("read rows as %s:TABLE, one as %[1]s:TABLE:KEY, a query as %[1]s?q=SELECT...; write and file_delete take a row", k.name)
	if len(objects) == 0 {
		yield(format.Section{Notes: []string{"the database has no tables"}})
	}
	for _, object := range objects {
		var heading string
		if kind, name := object[0].Content(), object[1].Content(); kind == "table" && number(object[3]) > 0 {
			rows, err := k.all("SELECT count(*) FROM (SELECT 1 FROM "+quoted(name)+" LIMIT ?)", integer(maxCounted+1))
			heading = "-- " + text.VisibleLine(name)
			if fault.Is(err, fault.Invalid) {
				heading += "\n" // it needs a collation or function of its own program
			} else if err != nil {
				return err
			} else if count := int(number(rows[0][0])); count > maxCounted {
				heading += ": over " + text.Count(maxCounted, "row") + "\n"
			} else {
				heading += ": " + text.Count(count, "row") + "\n"
			}
		}
		if !yield(format.Section{Text: heading + object[2].Content() + ";\n", Notes: []string{hint}}) {
			break
		}
	}
	return nil
}

// cutOffset takes "offset=N" from the start of a selector.
func cutOffset(selector string) (offset int, rest string, ok bool) {
	digits, rest, _ := strings.Cut(strings.TrimPrefix(selector, "offset="), "&")
	offset, err := strconv.Atoi(digits)
	if !strings.HasPrefix(selector, "offset=") || err != nil || offset < 0 {
		return 0, selector, false
	}
	return offset, rest, true
}

func (k *conn) showTable(selector string, yield func(format.Section) bool) error {
	t, key, keyed, err := k.locate(selector)
	if err != nil {
		return err
	}
	offset, _, paged := cutOffset(key)
	if keyed && !paged {
		return k.showRow(t, key, yield)
	}
	columns := t.names()[:len(t.columns)]
	if t.primary == nil && t.rowid != "" {
		columns = slices.Insert(columns, 0, t.rowid)
	}
	sql := "SELECT " + list(columns, "", ", ") + " FROM " + quoted(t.name)
	if t.kind == "table" {
		sql += " NOT INDEXED" // so that every page has the rows in the same order
	}
	s, err := k.prepare(sql + " LIMIT -1 OFFSET " + strconv.Itoa(offset))
	if err != nil {
		return err
	}
	defer s.finish()
	page := grid{columns: columns, first: offset, width: maxCell, onward: func(row int) string { return t.name + ":offset=" + strconv.Itoa(row) }}
	return page.show(s, 0, yield)
}

func (k *conn) showRow(t *table, key string, yield func(format.Section) bool) error {
	r, err := k.row(t, key)
	if err != nil {
		return err
	}
	if r.values == nil {
		return k.missing(r)
	}
	section := format.Section{Name: r.selector(), Text: string(r.object()), Revision: r.revision(), Alone: true}
	if slices.ContainsFunc(r.values, func(v change.Value) bool { return v.Type() == change.Blob && len(v.Content()) > maxShownBlob }) {
		section.Notes = []string{"blobs over 1 KiB are left out; a query can select hex(substr(...)) of one"}
	}
	yield(section)
	return nil
}

func (k *conn) missing(r row) error {
	return fault.New(fault.NotFound, "%s:%s does not exist; the key is %s. Read %[1]s:%[4]s for the rows.", k.name, r.selector(), strings.Join(r.keyColumns(), ", "), r.name)
}

func (k *conn) showQuery(selector string, yield func(format.Section) bool) error {
	offset, selector, _ := cutOffset(selector)
	sql, ok := strings.CutPrefix(selector, "q=")
	k.authorise = onlyReading
	s, err := k.prepare(sql)
	defer s.finish()
	if !ok || err == nil && s.handle == 0 {
		return fault.New(fault.Invalid, "give a query as %s?q=SELECT..., as typed and not URL-encoded.", k.name)
	} else if err != nil {
		return err
	}
	second, err := k.prepare(strings.TrimLeft(s.rest, "; \t\r\n"))
	second.finish()
	if err != nil || second.handle != 0 || !s.onlyReads() {
		return notReadOnly(k.name)
	}
	page := grid{columns: s.columns(), first: offset, width: maxValue, onward: func(row int) string { return "?offset=" + strconv.Itoa(row) + "&q=" + sql }}
	return page.show(s, offset, yield)
}

// onlyReading refuses what SQLite counts as read-only although it acts.
func onlyReading(action int32, subject string) bool {
	switch action {
	case c.SQLITE_ATTACH, c.SQLITE_DETACH, c.SQLITE_TRANSACTION, c.SQLITE_SAVEPOINT:
		return false
	case c.SQLITE_PRAGMA:
		subject = strings.ToLower(subject)
		return slices.ContainsFunc([]string{"_list", "_info", "_xinfo", "_check", "_count", "_version", "page_size", "encoding", "application_id"},
			func(suffix string) bool { return strings.HasSuffix(subject, suffix) })
	}
	return true
}

// grid shows rows as a Markdown table.
type grid struct {
	columns []string
	// first counts the rows before the first one shown, and width is the most bytes of a value.
	first, width int
	onward       func(row int) string
}

func (g grid) show(s statement, skip int, yield func(format.Section) bool) error {
	heading := gridLine(g.columns) + strings.Repeat("|---", len(g.columns)) + "|\n"
	shown := 0
	err := s.each(nil, func(row []change.Value) bool {
		skip--
		if skip >= 0 {
			return true
		}
		section := format.Section{Heading: heading, Onward: g.onward(g.first + shown), Break: shown > 0 && shown%rowsPerPage == 0}
		cells := make([]string, len(row))
		for i, v := range row {
			cells[i] = v.String()
			if v.Type() == change.Text && v.Content() != "NULL" {
				cells[i] = text.Clip(v.Content(), g.width)
			}
			if v.Type() == change.Text && len(v.Content()) > g.width {
				section.Notes = []string{"long values are cut; read a row by its key for all of it"}
			}
		}
		section.Text = gridLine(cells)
		shown++
		return yield(section)
	})
	if err == nil && shown == 0 {
		yield(format.Section{Heading: heading, Notes: []string{"no rows"}})
	}
	return err
}

func gridLine(cells []string) string {
	var out strings.Builder
	for _, cell := range cells {
		out.WriteString("| " + strings.ReplaceAll(text.VisibleLine(cell), "|", `\|`) + " ")
	}
	return out.String() + "|\n"
}
