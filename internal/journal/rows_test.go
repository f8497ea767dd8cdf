//go:build linux || windows

package journal_test

import (
	"fmt"
	"os/exec"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/format/sqlite"
	"tend/internal/journal"
	"tend/internal/testutil/needs"
)

func (s *site) sql(sql string) string {
	return string(must(exec.Command(needs.Program(s.t, "sqlite3"), s.at("d.db"), sql).Output()))
}

// deletingARow prepares a deletion that cascades to a second row.
func deletingARow(s *site) func() error {
	s.sql("CREATE TABLE p(id INTEGER PRIMARY KEY, n); CREATE TABLE c(p REFERENCES p ON DELETE CASCADE); INSERT INTO p VALUES (1, 0); INSERT INTO c VALUES (1)")
	rehearsal := must(sqlite.Rehearse(s.t.Context(), s.at("d.db"), "d.db"))
	defer rehearsal.Close()
	plan := must(rehearsal.Edit([]change.RowEdit{{Selector: "p:1", Delete: true, Revision: must(rehearsal.Row("p:1")).Revision}}))
	return func() error {
		return s.session(func(j *journal.Journal) error {
			_, err := j.CommitRows(s.t.Context(), journal.Author{Turn: journal.NewID()}, plan)
			return err
		})
	}
}

func TestRowsAndHistoryAgreeAfterAFailureOrACrash(t *testing.T) {
	for name, lucky := range map[string]luck{"failure": nil, "crash": lucks["project kept"]} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for n, struck := 1, true; struck; n++ {
				s := newSite(t)
				var err error
				err, struck = strike(t, s, n, lucky, deletingARow(s))
				var turns []*journal.Turn
				check(t, s.session(func(j *journal.Journal) error {
					check(t, j.Recover(t.Context(), false))
					turns = must(j.Turns())
					return nil
				}))
				if rows := s.sql("SELECT count(*) FROM (SELECT 1 FROM p UNION ALL SELECT 1 FROM c)"); rows != fmt.Sprintln(2-2*len(turns)) || err == nil && len(turns) == 0 {
					t.Fatalf("operation %d: %q rows, %d turns, error %v", n, rows, len(turns), err)
				}
			}
		})
	}
}

func TestRowsThatChangeDuringTheQuestionAreStale(t *testing.T) {
	for _, meanwhile := range []string{"UPDATE p SET n = 1", "INSERT INTO c VALUES (1)"} {
		s := newSite(t)
		act := deletingARow(s)
		s.sql(meanwhile)
		if err := act(); !fault.Is(err, fault.Stale) || s.sql("SELECT count(*) FROM p") != "1\n" {
			t.Errorf("after %s: %v", meanwhile, err)
		}
	}
}
