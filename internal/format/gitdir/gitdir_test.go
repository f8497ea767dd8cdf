package gitdir

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAPathTellsItsRole(t *testing.T) {
	for name, want := range map[string]Role{
		"objects/ab/cdef": Object, "HEAD": Ref, "refs/heads/main": Ref, "logs/refs/stash": Ref, "index.lock": Index,
		"refs/remotes/origin/main": Log, "logs/HEAD": Log, "BISECT_LOG": Operation, "hooks/pre-commit": Setting, "unknown": Setting,
		"worktrees/side/HEAD": Ref, "modules/libs/one/objects/ab": Object,
	} {
		place, ok := Locate(filepath.FromSlash("/p/.git/" + name))
		if !ok || place.Role() != want {
			t.Errorf("%s is at %+v with the role %d, want %d", name, place, place.Role(), want)
		}
	}
	if place, ok := Locate(filepath.FromSlash("/p/.github/HEAD")); ok {
		t.Errorf(".github is taken for %+v", place)
	}
}

type files map[string]string

func (f files) read(path string) string {
	return f[strings.TrimPrefix(filepath.ToSlash(path), "git/")]
}

func TestChangesAreToldInGitsWords(t *testing.T) {
	const onMain, first, second = "ref: refs/heads/main\n", "1111111aaaa", "2222222bbbb"
	before := files{"HEAD": onMain, "refs/heads/main": first}
	for _, c := range []struct {
		changed string
		after   files
		want    string
	}{
		{"refs/heads/main", files{"HEAD": onMain, "refs/heads/main": second}, "main moved from 1111111 to 2222222"},
		{"HEAD", files{"HEAD": second, "refs/heads/main": first}, "HEAD moved from main to 2222222"},
		{"refs/tags/v1", files{"HEAD": onMain, "refs/tags/v1": first}, "tag v1 was created at 1111111"},
		{"packed-refs", files{"HEAD": onMain, "packed-refs": first + " refs/heads/main\n"}, "its own files changed"},
		{"MERGE_HEAD", files{"HEAD": onMain, "MERGE_HEAD": second}, "a merge is under way"},
		{"HEAD", files{}, "the repository was deleted"},
	} {
		if got := Describe("git", []string{c.changed}, before.read, c.after.read); !slices.Equal(got, []string{c.want}) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAnIndexThatOnlyHasNewTimesIsTheSame(t *testing.T) {
	index := func(times, digest string) []byte {
		stat := strings.Repeat(times, 24) + "\x00\x00\x81\xa4" + strings.Repeat(times, 12)
		return []byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + stat + strings.Repeat(digest, 20) + "\x00\x05a.txt\x00\x00\x00\x00\x00")
	}
	if !SameIndex(index("1", "a"), index("2", "a")) {
		t.Error("new times count as a change")
	}
	if SameIndex(index("1", "a"), index("1", "b")) {
		t.Error("other content counts as none")
	}
}
