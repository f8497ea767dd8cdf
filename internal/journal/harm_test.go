//go:build linux

package journal_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"tend/internal/base/fault"
	"tend/internal/journal"
	"tend/internal/testutil/needs"
)

func wantText(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Fatalf("%q lacks %q", got, part)
	}
}

// withData is a project with an ignored folder and a file that is too large to save.
func withData(t *testing.T) *site {
	s := newSite(t)
	s.put(".gitignore", "data/\nbuild/\n", "data/raw/results.csv", "only", "build/a.o", "1", "a", "1", "b", "2")
	s.shell("truncate -s 33M big")
	return s
}

func TestUndoLeavesWhatMayHoldALoss(t *testing.T) {
	for script, copied := range map[string]string{
		"cp -r data backup; rm -rf data":                      "backup/raw/results.csv",
		"tar czf all.tgz data; find data -type f -delete":     "all.tgz",
		"cp data/raw/results.csv c; : > data/raw/results.csv": "c",
		"split -n 2 big part; rm big":                         "partab",
		"cat data/raw/results.csv >> a; rm data/raw/*":        "a",
		"cp data/raw/results.csv build/c; rm -r data":         "build/c",
	} {
		t.Run(script, func(t *testing.T) {
			s := withData(t)
			s.command("t", script+"; rm b")
			kept := s.tree()[copied]
			wantText(t, s.undoNotes(), "may be all that is left of")
			if now := s.tree()[copied]; now != kept || kept == "" {
				t.Errorf("%s was %q, and is %q", copied, kept, now)
			}
			s.want("b", "2")
		})
	}
}

func TestALossKeepsWhatEarlierCallsAndTurnsCopied(t *testing.T) {
	s := withData(t)
	check(t, s.commitTo("t", s.plan("copy big copy", "write typed only")))
	s.command("t", "rm big")
	wantCode(t, s.undo(), fault.Conflict)
	check(t, s.reverse(journal.Reverse{Action: journal.Undo, Force: true}))
	s.want("copy", "absent", "typed", "absent")

	s.command("first", "cp -r data backup")
	s.command("second", "rm -r data")
	wantCode(t, s.undo(), fault.Conflict)
	s.want("backup/raw/results.csv", "only")
}

func TestABuildDoesNotKeepEditsFromBeingUndone(t *testing.T) {
	s := withData(t)
	check(t, s.commitTo("t", s.plan("write a new")))
	seen := s.command("t", "echo 2 > build/a.o; echo > b; for n in 1 2 3; do echo 1 > build/$n.o; done")
	if want := []string{"ignored: build/ (3 created)"}; !slices.Equal(seen.Summary, want) || len(seen.Items) != 1 {
		t.Errorf("summary %q, and %d items", seen.Summary, len(seen.Items))
	}
	s.put("build/2.o", "later")
	wantText(t, s.undoNotes(), "left the later work in ignored paths: build/2.o")
	s.want("a", "1", "b", "2", "build/1.o", "absent", "build/2.o", "later")
}

func TestUndoLeavesWhatWasMovedInFromOutside(t *testing.T) {
	s := newSite(t)
	s.put("../album/song", "2")
	s.age()
	s.command("t", "mv ../album .; echo > made")
	wantText(t, s.undoNotes(), "album was moved in from a place that undo does not see")
	s.want("album/song", "2", "made", "absent")
}

func TestUndoNamesEveryLaterCommandThatItPassesOver(t *testing.T) {
	s := withData(t)
	check(t, s.commitTo("first", s.plan("write a x")))
	s.command("second", "true")
	s.command("second", "echo")
	s.command("third", "echo 2 > build/a.o")
	notes := s.undoNotes()
	wantText(t, notes, "turn second, as undo saw no change by `true; echo`")
	wantText(t, notes, "turn third, as undo covers nothing of `echo 2 > build/a.o`")
}

func TestAnotherTendsChangesAreNotTheCommands(t *testing.T) {
	s := newSite(t)
	s.put("a", "1", "shared", "1\n2\n3\n4\n", "d/f", "3")
	check(t, s.session(func(j *journal.Journal) error {
		watch := must(j.Watch(t.Context(), journal.WatchRequest{Author: journal.Author{Turn: "mine"}}))
		check(t, s.commitTo("theirs", s.plan("write a theirs", "write n/new x", "move d e", "write shared one\n2\n3\n4\n")))
		s.shell("echo > made; echo 5 >> shared")
		_, err := watch.Finish(t.Context())
		return err
	}))
	check(t, s.undo())
	s.want("made", "absent", "a", "theirs", "n/new", "x", "e/f", "3", "d/f", "absent", "shared", "one\n2\n3\n4\n")
}

// server is SQLite's shell with a database open.
type server struct {
	in      io.WriteCloser
	out     *bufio.Reader
	process *exec.Cmd
}

func (s *site) serve(database string) *server {
	process := exec.CommandContext(s.t.Context(), "sqlite3", s.at(database))
	running := &server{in: must(process.StdinPipe()), out: bufio.NewReader(must(process.StdoutPipe())), process: process}
	check(s.t, process.Start())
	return running
}

func (v *server) run(sql string) {
	fmt.Fprintf(v.in, "%s; select 'done';\n", sql)
	for line := ""; line != "done\n"; {
		line = must(v.out.ReadString('\n'))
	}
}

func (v *server) stop() {
	_ = v.in.Close()
	_ = v.process.Wait()
}

func (s *site) output(script string) string {
	command := exec.CommandContext(s.t.Context(), "sh", "-c", script)
	command.Dir = s.root
	output, _ := command.CombinedOutput()
	return string(output)
}

func TestAServersDatabaseIsNotTakenForTheCommands(t *testing.T) {
	needs.Program(t, "sqlite3")
	for _, mode := range []string{"wal", "delete"} {
		s := newSite(t)
		db := s.serve("app.db")
		db.run("pragma journal_mode = " + mode + "; create table t (n); insert into t values (1)")
		check(t, s.session(func(j *journal.Journal) error {
			watch := must(j.Watch(t.Context(), journal.WatchRequest{Author: journal.Author{Turn: "t"}}))
			db.run("insert into t values (2)")
			s.put("made", "x")
			_, err := watch.Finish(t.Context())
			return err
		}))
		wantText(t, s.undoNotes(), "the database app.db is open in sqlite3")
		db.run("insert into t values (3)")
		db.stop()
		s.want("made", "absent")
		wantText(t, s.output("sqlite3 app.db 'select sum(n) from t'"), "6")
	}
}

func TestADatabaseIsRestoredWholeAndNeverWhileOpen(t *testing.T) {
	needs.Program(t, "sqlite3")
	s := newSite(t)
	s.shell("sqlite3 app.db 'pragma journal_mode = wal; create table t (n); insert into t values (1)'")
	s.command("t", "sqlite3 app.db 'insert into t values (2)'")
	db := s.serve("app.db")
	db.run("insert into t values (4)")
	forced := journal.Reverse{Action: journal.Undo, Force: true}
	wantCode(t, s.reverse(forced), fault.Conflict)

	check(t, db.process.Process.Kill()) // which leaves its row in the log
	db.stop()
	wantCode(t, s.undo(), fault.Conflict)
	check(t, s.reverse(forced))
	s.want("app.db-wal", "absent")
	wantText(t, s.output("sqlite3 app.db 'select sum(n) from t; pragma integrity_check'"), "1\nok")
}

const gitState = "git fsck --no-dangling; git symbolic-ref HEAD; git for-each-ref; git stash list; git status; git ls-files -s; cat f"

// addRepository makes the branches main and side, which conflict, and a stash.
func (s *site) addRepository(t *testing.T) *site {
	needs.Program(t, "git")
	t.Setenv("HOME", s.drive)
	s.put("drive/.gitconfig", "[user]\nname = t\nemail = t@example.com\n")
	s.shell(`git init -qb main; echo 0 > f; echo 0 > g; git add .; git commit -qm base; git checkout -qb side; echo 1 > f; git commit -qam one
		git checkout -q main; echo 2 > f; git commit -qam two; echo draft > g; git stash -q`)
	return s
}

func TestGitComesBackAsItWas(t *testing.T) {
	for script, said := range map[string]string{
		"git merge side || true":                         "a merge is under way",
		"git rebase side || true":                        "a rebase is under way",
		"git cherry-pick side || true":                   "a cherry-pick is under way",
		"git stash pop":                                  "the stash went from 1 to 0 entries",
		"git stash drop":                                 "the stash went from 1 to 0 entries",
		"git reset --hard HEAD~":                         "main moved from",
		"git checkout -b t; echo > f; git commit -am x":  "HEAD moved from main to t; t was created at",
		"git branch -D side; git tag v1; git pack-refs":  "side was deleted",
		"git update-index --index-version 4; git rm f":   "the index changed",
		"git init -q sub; git -C sub config user.name u": "git, in sub/.git: the repository was created",
	} {
		bothWays(t, script, func(t *testing.T, s *site) {
			s.addRepository(t)
			states := [2]string{s.output(gitState)}
			wantText(t, strings.Join(s.command("t", script).Summary, "\n"), said)
			states[1] = s.output("touch -c f; " + gitState)
			for i, reverse := range []func() error{s.undo, s.redo, s.undo} {
				check(t, reverse())
				if now := s.output(gitState); now != states[i%2] {
					t.Fatalf("after reverse %d:\n%s\nwant:\n%s", i, now, states[i%2])
				}
			}
		})
	}
}

func TestGitThatOnlyLooksChangesNothing(t *testing.T) {
	s := newSite(t).addRepository(t)
	if seen := s.command("t", "touch -d 2001-01-01 f; git status; git fetch . side"); len(seen.Items)+len(seen.Summary)+len(seen.Uncovered) > 0 {
		t.Errorf("%+v", seen)
	}
}

func TestALaterCommitStays(t *testing.T) {
	s := newSite(t).addRepository(t)
	s.command("t", "echo 3 > f; git add f")
	head := s.output("git commit -qm mine; git rev-parse HEAD")
	check(t, s.undo())
	wantText(t, s.output("git rev-parse HEAD; git status --short"), head+" M f")
}

func TestLaterWorkInGitIsAConflict(t *testing.T) {
	for script, later := range map[string]string{
		"git commit --allow-empty -m a": "git commit --allow-empty -m b",
		"git merge side || true":        "git add f",
		"git checkout side":             "git merge -s ours --no-commit main",
	} {
		bothWays(t, script, func(t *testing.T, s *site) {
			s.addRepository(t)
			before := s.output(gitState)
			s.command("t", script)
			s.shell(later)
			wantCode(t, s.undo(), fault.Conflict)
			check(t, s.reverse(journal.Reverse{Action: journal.Undo, Force: true}))
			if now := s.output(gitState); now != before {
				t.Errorf("%s\nwant:\n%s", now, before)
			}
		})
	}
}

func TestAProjectThatMovesIsNotTakenForDeletedOrMadeAnew(t *testing.T) {
	s := newSite(t)
	s.put("a", "1")
	plan := s.plan("write b 2")
	if seen := s.command("t", `mv "$PWD" ../elsewhere`); len(seen.Items) > 0 {
		t.Errorf("%+v", seen)
	}
	wantCode(t, s.commit(plan), fault.NotFound)
}

func TestGitKeepsWhatMayHoldALoss(t *testing.T) {
	s := newSite(t).addRepository(t)
	s.put(".git/info/exclude", "data/", "data/x", "only")
	s.command("t", "git stash -a")
	wantCode(t, s.undo(), fault.Conflict)
	wantText(t, s.output("git stash pop -q; cat data/x"), "only")
}

func TestACopyOfWhatWentFromOutsideStays(t *testing.T) {
	for _, script := range []string{"cp ../o . && rm ../o", "mv ../o p && cp p o && rm p"} {
		bothWays(t, script, func(t *testing.T, s *site) {
			s.put("../o", "only")
			s.age()
			s.options.Scope = func() journal.Scope { return journal.Scope{Temporary: []string{s.at("..")}} }
			s.run(journal.WatchRequest{Author: journal.Author{Turn: "t"}, Script: script, TurnBegan: time.Now(), Cover: []string{s.at("../o")}})
			wantCode(t, s.undo(), fault.Conflict)
			s.want("o", "only")
		})
	}
}

func TestAFileThatAProgramIsWritingIsNotTheCommands(t *testing.T) {
	s := newSite(t)
	s.put("events", "")
	holder := exec.CommandContext(t.Context(), "sleep", "60")
	holder.Stdout = must(os.OpenFile(s.at("events"), os.O_WRONLY|os.O_APPEND, 0))
	check(t, holder.Start())
	defer func() { _ = holder.Process.Kill(); _ = holder.Wait() }()
	s.command("t", "echo line >> events; touch made")
	wantText(t, s.undoNotes(), "events is being written by a running program")
	s.want("events", "line\n", "made", "absent")
}

func TestOnlyAScanDoubtsWhoseChangeItWas(t *testing.T) {
	bothWays(t, "", func(t *testing.T, s *site) {
		s.command("t", "echo > a")
		check(t, s.session(func(j *journal.Journal) error {
			done, err := j.Reverse(t.Context(), journal.Reverse{Action: journal.Undo})
			if doubts := strings.Contains(strings.Join(done.Listing(j), "\n"), "by anyone who saved then"); doubts != (j.Watcher == nil) {
				t.Errorf("it lists %q", done.Listing(j))
			}
			return err
		}))
	})
}
