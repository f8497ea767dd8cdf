package sqlite

import (
	"strconv"

	"modernc.org/libc"
	c "modernc.org/sqlite/lib"

	"tend/internal/files/change"
)

// statement is prepared SQL.
type statement struct {
	*conn
	handle uintptr
	// rest is the SQL after the first statement.
	rest string
}

// prepare compiles the first statement. Its handle is 0 if there is only space and comments.
func (k *conn) prepare(sql string) (statement, error) {
	cSQL := cString(sql)
	defer libc.Xfree(k.tls, cSQL)
	code := c.Xsqlite3_prepare_v2(k.tls, k.db, cSQL, -1, k.out, k.out+8)
	if code != c.SQLITE_OK {
		return statement{}, k.failure(code)
	}
	return statement{k, *at[uintptr](k.out), sql[*at[uintptr](k.out + 8)-cSQL:]}, nil
}

// finish frees the statement, if there is one.
func (s statement) finish() {
	if s.handle != 0 {
		c.Xsqlite3_finalize(s.tls, s.handle)
	}
}

func (s statement) onlyReads() bool { return c.Xsqlite3_stmt_readonly(s.tls, s.handle) != 0 }

func (s statement) columns() []string {
	names := make([]string, c.Xsqlite3_column_count(s.tls, s.handle))
	for i := range names {
		names[i] = libc.GoString(c.Xsqlite3_column_name(s.tls, s.handle, int32(i)))
	}
	return names
}

func (s statement) bind(i int32, v change.Value) int32 {
	switch v.Type() {
	case change.Null:
		return c.Xsqlite3_bind_null(s.tls, s.handle, i)
	case change.Integer:
		return c.Xsqlite3_bind_int64(s.tls, s.handle, i, number(v))
	case change.Real:
		f, _ := strconv.ParseFloat(v.Content(), 64) // out of range is infinity, as meant
		return c.Xsqlite3_bind_double(s.tls, s.handle, i, f)
	}
	content := cString(v.Content())
	defer libc.Xfree(s.tls, content)
	if v.Type() == change.Text {
		return c.Xsqlite3_bind_text(s.tls, s.handle, i, content, int32(len(v)-1), transient)
	}
	return c.Xsqlite3_bind_blob(s.tls, s.handle, i, content, int32(len(v)-1), transient)
}

// each runs the statement, and visits its rows until visit returns false.
func (s statement) each(arguments []change.Value, visit func([]change.Value) bool) error {
	for i, v := range arguments {
		code := s.bind(int32(i+1), v)
		if code != c.SQLITE_OK {
			return s.failure(code)
		}
	}
	for {
		code := c.Xsqlite3_step(s.tls, s.handle)
		if code == c.SQLITE_DONE {
			return nil
		}
		if code != c.SQLITE_ROW {
			return s.failure(code)
		}
		row := make([]change.Value, c.Xsqlite3_column_count(s.tls, s.handle))
		for i := range row {
			row[i] = s.value(c.Xsqlite3_column_value(s.tls, s.handle, int32(i)))
		}
		if !visit(row) {
			return nil
		}
	}
}

// all runs one statement with bound arguments, and returns its rows.
func (k *conn) all(sql string, arguments ...change.Value) (rows [][]change.Value, err error) {
	s, err := k.prepare(sql)
	if err != nil {
		return nil, err
	}
	defer s.finish()
	err = s.each(arguments, func(row []change.Value) bool {
		rows = append(rows, row)
		return true
	})
	return rows, err
}

func (k *conn) run(statements ...string) error {
	for _, sql := range statements {
		if _, err := k.all(sql); err != nil {
			return err
		}
	}
	return nil
}
