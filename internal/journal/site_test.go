//go:build linux || windows

package journal_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/journal"
	"tend/internal/testutil/treetest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

type failer interface {
	Helper()
	Fatal(args ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is a project, its store, and a folder on another drive, whose paths start with "drive/".
type site struct {
	t                  testing.TB
	root, store, drive string
	options            journal.Options
	notices            []string
}

func newSite(t testing.TB) *site {
	top, err := os.MkdirTemp(secondDrive(t), "tend-test") //nolint:usetesting // it must be on another drive than TempDir
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(top) })
	s := &site{t: t, root: filepath.Join(top, "project"), store: filepath.Join(top, "store"), drive: filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "drive")}
	for _, folder := range s.tops() {
		check(t, os.Mkdir(folder, 0o755))
	}
	if volume.IDOf(s.root) == volume.IDOf(s.drive) {
		t.Fatalf("these tests need %s and %s on different drives", s.root, s.drive)
	}
	s.options = journal.Options{Store: s.store, MaxSize: 1 << 30, MaxAge: time.Hour, FS: &faultFS{}}
	s.options.Notify = func(message string) { s.notices = append(s.notices, message) }
	return s
}

func (s *site) tops() []string { return []string{s.root, s.store, s.drive} }

func (s *site) at(name string) string {
	if rest, ok := strings.CutPrefix(name, "drive/"); ok {
		return filepath.Join(s.drive, rest)
	}
	return filepath.Join(s.root, name)
}

// put takes pairs of a name and its content.
func (s *site) put(pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		check(s.t, os.MkdirAll(filepath.Dir(s.at(pairs[i])), 0o755))
		check(s.t, os.WriteFile(s.at(pairs[i]), []byte(pairs[i+1]), 0o644))
	}
}

// link makes a symbolic link, and reports whether it could: on Windows, few users can.
func (s *site) link(target, name string) bool {
	err := os.Symlink(target, s.at(name))
	if runtime.GOOS != "windows" {
		check(s.t, err)
	}
	_, err = os.Readlink(s.at(name))
	return err == nil
}

// mustLink skips a test that is about a link, if none can be made.
func (s *site) mustLink(target, name string) {
	if !s.link(target, name) {
		s.t.Skip("symbolic links cannot be made here")
	}
}

// want takes pairs of a name and its content, or "absent".
func (s *site) want(pairs ...string) {
	s.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		got, err := os.ReadFile(s.at(pairs[i]))
		if os.IsNotExist(err) {
			got = []byte("absent")
		}
		if string(got) != pairs[i+1] {
			s.t.Fatalf("%s holds %q (%v), want %q", pairs[i], got, err, pairs[i+1])
		}
	}
}

func (s *site) tree() treetest.Tree {
	tree := must(treetest.Read(s.root))
	for name, facts := range must(treetest.Read(s.drive)) {
		tree["drive/"+name] = facts
	}
	return tree
}

func (s *site) wantTree(want treetest.Tree) {
	s.t.Helper()
	if difference := want.Diff(s.tree()); difference != "" {
		s.t.Fatal(difference)
	}
}

var timeStamp = regexp.MustCompile(` \d{18,}`)

func timeless(tree treetest.Tree) treetest.Tree {
	plain := treetest.Tree{}
	for name, facts := range tree {
		plain[name] = timeStamp.ReplaceAllString(facts, "")
	}
	return plain
}

// session runs work as one process would.
func (s *site) session(work func(*journal.Journal) error) error {
	j := journal.Open(s.root, s.options)
	defer j.Close()
	return work(j)
}

func (s *site) commit(items []change.Item) error { return s.commitTo(journal.NewID(), items) }

func (s *site) commitTo(turn string, items []change.Item) error {
	return s.session(func(j *journal.Journal) error {
		return j.Commit(s.t.Context(), journal.Request{Author: journal.Author{Turn: turn, By: "test", Session: "talk"}, Items: items})
	})
}

func (s *site) reverse(reverse journal.Reverse) error {
	return s.session(func(j *journal.Journal) error { _, err := j.Reverse(s.t.Context(), reverse); return err })
}

func (s *site) undo() error { return s.reverse(journal.Reverse{Action: journal.Undo}) }
func (s *site) redo() error { return s.reverse(journal.Reverse{Action: journal.Redo}) }

func (s *site) recover() error {
	return s.session(func(j *journal.Journal) error { return j.Recover(s.t.Context(), false) })
}

// plan returns the items of steps such as "write a text", "move a b c d" (at
// once), "copy a b", "delete a", "mkdir a" and "chmod a".
func (s *site) plan(steps ...string) []change.Item { return must(s.tryPlan(steps...)) }

func (s *site) tryPlan(steps ...string) ([]change.Item, error) {
	draft := change.NewDraft(func(abs string) string { return abs })
	for _, step := range steps {
		if err := s.draw(draft, strings.Split(step, " ")); err != nil {
			return nil, err
		}
	}
	return draft.Items()
}

func (s *site) draw(draft *change.Draft, words []string) error {
	verb, path := words[0], s.at(words[1])
	node, err := draft.Find(path)
	switch {
	case err != nil:
		return err
	case verb == "mkdir":
		_, err = draft.Mkdir(path)
	case verb == "write" && (node == nil || node.State().Kind != change.File):
		err = draft.Put(path, change.NewFile([]byte(words[2]), ""))
	case node == nil:
		err = os.ErrNotExist
	case verb == "write":
		_, err = draft.Content(node)
		node.SetContent([]byte(words[2]), "")
	case verb == "chmod" && node.State().Kind != change.Link:
		node.SetMode(node.State().Mode ^ 0o011)
	case verb == "delete":
		draft.Detach(node)
	case verb == "copy":
		err = draft.Put(s.at(words[2]), must(draft.Copy(node, func(*change.Node) bool { return true })))
	case verb == "move":
		return s.move(draft, words[1:])
	}
	return err
}

func (s *site) move(draft *change.Draft, pairs []string) error {
	var nodes []*change.Node
	for i := 0; i < len(pairs); i += 2 {
		node := must(draft.Find(s.at(pairs[i])))
		if node == nil || slices.Contains(nodes, node) {
			return os.ErrNotExist
		}
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		draft.Detach(node)
	}
	for i, node := range nodes {
		if err := draft.Put(s.at(pairs[2*i+1]), node); err != nil {
			return err
		}
	}
	return nil
}
