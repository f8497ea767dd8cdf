package sqlite

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/format"
	"tend/internal/testutil/needs"
	"tend/internal/testutil/treetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// database is a file that the sqlite3 program makes and checks.
type database struct {
	*testing.T
	path string
}

func newDatabase(t *testing.T, sql string) database {
	t.Parallel()
	d := database{t, filepath.Join(t.TempDir(), "a b#%é.db")}
	d.sql(sql)
	return d
}

func (d database) sql(sql string) string {
	out, err := exec.Command(needs.Program(d, "sqlite3"), d.path, sql).CombinedOutput()
	if err != nil {
		d.Fatalf("%s: %s", sql, out)
	}
	return string(out)
}

// hold runs SQL in a program that keeps the database open, and returns how to kill it.
func (d database) hold(sql string) (kill func()) {
	program := exec.Command(needs.Program(d, "sqlite3"), d.path)
	in, out := must(program.StdinPipe()), must(program.StdoutPipe())
	if err := program.Start(); err != nil {
		d.Fatal(err)
	}
	kill = func() { _, _ = program.Process.Kill(), program.Wait() }
	d.Cleanup(kill)
	must(io.WriteString(in, sql+"; SELECT 'ready';\n"))
	must(bufio.NewReader(out).ReadString('\n'))
	return kill
}

func (d database) read(ctx context.Context, selector string) (out string, err error) {
	file := format.File{Name: "d", Path: d.path, Head: []byte(magic)}
	err = Format{}.Read(ctx, file, selector, func(s format.Section) bool { out += s.Text; return true })
	return out, err
}

// edit rehearses a change, makes it, and returns it as the journal would read it back.
func (d database) edit(selector, content string) (made change.Transaction) {
	rehearsal := must(Rehearse(d.Context(), d.path, "d"))
	row := must(rehearsal.Row(selector))
	plan := must(rehearsal.Edit([]change.RowEdit{{Selector: row.Name, Revision: row.Revision, Content: content, Delete: content == ""}}))
	rehearsal.Close()
	t := must(Begin(d.Context(), d.path, "d"))
	defer t.Close()
	plan.Rows = must(t.Edit(plan.Edits)).Rows
	if err := t.Commit(); err != nil || json.Unmarshal(must(json.Marshal(plan.Transaction)), &made) != nil || made.Malformed() {
		d.Fatal(err, made)
	}
	return made
}

func (d database) replay(rows change.Transaction) (conflicts []string) {
	t := must(Begin(d.Context(), d.path, "d"))
	defer t.Close()
	_, conflicts, err := t.Replay(rows)
	if err != nil || t.Commit() != nil {
		d.Fatal(err)
	}
	return conflicts
}

func TestRowsInTheWALAreSeenAndNoFileChanges(t *testing.T) {
	d := newDatabase(t, "PRAGMA journal_mode=wal; CREATE TABLE t(a)")
	look := func(state string) {
		before := must(treetest.Read(filepath.Dir(d.path)))
		if got, err := d.read(t.Context(), "t:1"); !strings.Contains(got, "fresh") {
			t.Errorf("%s: %q, %v", state, got, err)
		}
		rehearsal := must(Rehearse(t.Context(), d.path, "d"))
		plan := must(rehearsal.Edit([]change.RowEdit{{Selector: "t", Content: "{}"}}))
		rehearsal.Close()
		if plan.Rows[0].Name() != "t:2" {
			t.Errorf("%s: the rehearsal makes %s", state, plan.Rows[0].Name())
		}
		if difference := before.Diff(must(treetest.Read(filepath.Dir(d.path)))); difference != "" {
			t.Errorf("%s: %s", state, difference)
		}
	}
	kill := d.hold("INSERT INTO t VALUES ('fresh'); BEGIN; INSERT INTO t VALUES ('unsure')")
	look("while a program writes")
	kill()
	look("after its crash")
	_ = os.Remove(d.path + "-shm")
	look("in a copy without the index")
}

func TestRowsChangeWhileAnotherProgramHasTheDatabaseOpen(t *testing.T) {
	d := newDatabase(t, "PRAGMA journal_mode=wal; CREATE TABLE t(a)")
	d.hold("INSERT INTO t VALUES ('theirs')")
	made := d.edit("t", `{"a": "mine"}`)
	d.sql("INSERT INTO t VALUES ('later')")
	if conflicts := d.replay(made.Inverse()); conflicts != nil || d.sql("SELECT a FROM t") != "theirs\nlater\n" {
		t.Error(conflicts, d.sql("SELECT a FROM t"))
	}
}

func TestUndoIsExactForEveryKindOfTable(t *testing.T) {
	const odd = `'2024-01-05 10:00:00', 3, CAST(x'ff0041' AS TEXT)`
	for name, c := range map[string]struct{ schema, selector, content string }{
		"no key":     {"CREATE TABLE t(a DATETIME, b REAL, c); INSERT INTO t VALUES (" + odd + "), (x'', 9e999, -0.1), ('', 1e300, 9223372036854775807)", "t:1", `{"b": 4}`},
		"blobs":      {"CREATE TABLE t(a BLOB PRIMARY KEY, b); INSERT INTO t VALUES (x'00ff', x''), (NULL, 1)", "t:x'00ff'", `{"b": {"hex": "01"}}`},
		"new key":    {"CREATE TABLE t(a TEXT PRIMARY KEY, b); CREATE TABLE u(a REFERENCES t ON UPDATE CASCADE ON DELETE SET NULL); INSERT INTO t VALUES ('1', 1), ('z', 2); INSERT INTO u VALUES ('1')", "t:1", `{"a": "2"}`},
		"no rowid":   {"CREATE TABLE t(v, b REAL, a, PRIMARY KEY (a, b)) WITHOUT ROWID; INSERT INTO t VALUES (" + odd + "), ('x', 2.5, 1)", "t:1,2.5", `{"v": [1, {"x": null}]}`},
		"computed":   {"CREATE TABLE t(v AS (b + 1), id INTEGER PRIMARY KEY, s AS (b * 2) STORED, b, c); INSERT INTO t(b, c) VALUES (5, 'c')", "t:1", `{"b": 6, "v": 6, "s": 10}`},
		"added":      {"CREATE TABLE t(a); INSERT INTO t VALUES (1); ALTER TABLE t ADD b DEFAULT 'd'", "t:1", `{"a": false}`},
		"odd names":  {`CREATE TABLE "t:""x"("rowid", "a b" UNIQUE ON CONFLICT REPLACE); INSERT INTO "t:""x" VALUES ('r', 1), ('s', 2)`, `t:"x:1`, `{"A B": 2}`},
		"an orphan":  {"CREATE TABLE p(id INTEGER PRIMARY KEY); CREATE TABLE t(p REFERENCES p); INSERT INTO t VALUES (9)", "t:1", `{"p": null}`},
		"UTF-16":     {"PRAGMA encoding='UTF-16le'; CREATE TABLE t(a TEXT PRIMARY KEY, b ANY) STRICT; INSERT INTO t VALUES ('é', '1')", "t:é", `{"b": 1}`},
		"own update": {"CREATE TABLE t(a, n); INSERT INTO t VALUES (1, 0); CREATE TRIGGER g AFTER UPDATE OF a ON t BEGIN UPDATE t SET n = n + 1; END", "t:1", `{"a": 2}`},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t, c.schema)
			const dump = ".dump --preserve-rowids"
			before := d.sql(dump)
			for _, content := range []string{c.content, ""} {
				made := d.edit(c.selector, content)
				after := d.sql(dump)
				for i, want := range []string{before, after, before} {
					made = made.Inverse()
					if conflicts := d.replay(made); conflicts != nil || after == before || d.sql(dump) != want {
						t.Fatalf("step %d after %q: %v\n%s\nwant\n%s", i, content, conflicts, d.sql(dump), want)
					}
				}
			}
		})
	}
}

func TestWritingBackWhatWasReadChangesNothing(t *testing.T) {
	d := newDatabase(t, "CREATE TABLE t(a, b, c, d AS (1), e); INSERT INTO t VALUES (randomblob(5000), CAST(x'41ff' AS TEXT), 1.0, 9007199254740993)")
	if made := d.edit("t:1", must(d.read(t.Context(), "t:1"))); len(made.Rows) > 0 {
		t.Error(made.Rows)
	}
}

func TestAChangeThatTheDatabaseIgnoresIsAnError(t *testing.T) {
	d := newDatabase(t, "CREATE TABLE t(a UNIQUE ON CONFLICT IGNORE, b); INSERT INTO t VALUES (1, 1), (2, 2); CREATE TRIGGER g BEFORE DELETE ON t BEGIN SELECT RAISE(IGNORE); END")
	for _, edit := range []change.RowEdit{{Selector: "t", Content: `{"a": 1, "b": 3}`}, {Selector: "t:2", Content: `{"a": 1}`}, {Selector: "t:2", Delete: true}} {
		rehearsal := must(Rehearse(t.Context(), d.path, "d"))
		edit.Revision = must(rehearsal.Row(edit.Selector)).Revision
		_, err := rehearsal.Edit([]change.RowEdit{edit})
		rehearsal.Close()
		if !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), "ignores") {
			t.Errorf("%+v gave %v", edit, err)
		}
	}
}

func TestLaterWorkThatOverlapsIsAConflict(t *testing.T) {
	for later, want := range map[string]string{
		"INSERT INTO t VALUES (1, 'other')": "taken by another row", "INSERT INTO t VALUES (2, 'ash')": "must be unique",
		"ALTER TABLE t RENAME name TO title": "no longer fits", "DROP TABLE t": "no longer fits",
	} {
		t.Run(later, func(t *testing.T) {
			d := newDatabase(t, "CREATE TABLE t(id INTEGER PRIMARY KEY, name UNIQUE); INSERT INTO t VALUES (1, 'ash')")
			made := d.edit("t:1", "")
			d.sql(later)
			if conflicts := fmt.Sprint(d.replay(made.Inverse())); !strings.Contains(conflicts, want) {
				t.Error(conflicts)
			}
		})
	}
}

func TestAVastCascadeCannotBeUndone(t *testing.T) {
	d := newDatabase(t, "CREATE TABLE p(id INTEGER PRIMARY KEY); INSERT INTO p VALUES (1); CREATE TABLE c(p REFERENCES p ON DELETE CASCADE); INSERT INTO c SELECT 1 FROM generate_series(1, 10004)")
	rehearsal := must(Rehearse(t.Context(), d.path, "d"))
	defer rehearsal.Close()
	plan := must(rehearsal.Edit([]change.RowEdit{{Selector: "p:1", Delete: true, Revision: must(rehearsal.Row("p:1")).Revision}}))
	if plan.Unlisted != 5 || plan.Irreversible == "" {
		t.Error(plan.Unlisted, plan.Irreversible)
	}
}

func TestAnEndlessQueryAndACutOffFileEndInErrors(t *testing.T) {
	d := newDatabase(t, "CREATE TABLE t AS SELECT randomblob(20000)")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := d.read(ctx, "?q=WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"); fault.From(err).Code != fault.Timeout {
		t.Error(err)
	}
	_ = os.Truncate(d.path, 5000)
	if _, err := d.read(t.Context(), "t"); err == nil || !strings.Contains(err.Error(), "cut off") {
		t.Error(err)
	}
}
