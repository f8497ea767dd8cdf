package write_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/files/change"
)

const composed, decomposed = "caf\u00e9", "cafe\u0301"

// outline returns a plan's items as "from>to", or the code of its failure.
func (p project) outline(plan change.Plan, err error) string {
	if err != nil {
		return string(fault.From(err).Code)
	}
	var parts []string
	for _, item := range plan.Items {
		from, to := item.From, item.To
		if item.Created() {
			from = item.After.Source
		}
		parts = append(parts, strings.ReplaceAll(filepath.ToSlash(from+">"+to), filepath.ToSlash(p.Root)+"/", ""))
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

func items(fromTo ...string) string {
	var list []string
	for pair := range slices.Chunk(fromTo, 2) {
		kind := "from"
		if strings.Contains(pair[0], "*") {
			kind = "glob"
		}
		list = append(list, fmt.Sprintf(`{%q:%s,"to":%s}`, kind, quoted(pair[0]), quoted(pair[1])))
	}
	return `"items":[` + strings.Join(list, ",") + `]`
}

func TestBatches(t *testing.T) {
	p := newProject(t, t.TempDir(), tree{
		"a": "1", "b": "2", "c": "3", "d/f": "4", "d/s/g": "5", "e/f": "6", "link": "->d", "dangling": "->none", ".env": "KEY",
		".git/x.wav": "", "w/1.wav": "", "w/[1].wav": "", "w/in/1.wav": "", "u/" + decomposed + ".txt": "", "[v]/t.x": "", "k/a.tar.gz": "",
	})
	const skip, both, replace = `,"on_conflict":"skip"`, `,"on_conflict":"keep_both"`, `,"on_conflict":"replace"`
	tagOfA := change.Tag(change.Digest([]byte("1")))
	for _, c := range []struct{ name, tool, arguments, want string }{
		{"chain", "move", items("a", "b", "b", "c", "c", "z"), "a>b b>c c>z"},
		{"folders swap", "move", items("d", "e", "e", "d"), "d>e e>d"},
		{"into a folder", "move", items("a", "d"), "a>d/a"},
		{"into a new folder, by its dot", "move", items("a", "n/."), ">n a>n/a"},
		{"into a linked folder", "move", items("a", "link"), "a>d/a"},
		{"into a folder that arrives", "move", items("a", "n/", "d", "n"), "a>n/a d>n"},
		{"out of a folder that leaves", "move", items("d", "n", "d/f", "z"), "d/f>z d>n"},
		{"a file makes way for a folder", "move", items("a", "a/"), ">a a>a/a"},
		{"a link itself", "move", items("link", "z"), "link>z"},
		{"a dangling link is taken", "move", items("a", "dangling"), "exists"},
		{"and is no folder", "move", items("a", "dangling/"), "exists"},
		{"where it is", "move", items("a", "."), ""},
		{"said twice", "move", items("a", "z", "./a", "z"), "a>z"},
		{"two destinations", "move", items("a", "y", "a", "z"), "conflict"},
		{"into itself", "move", items("d", "d/s/"), "conflict"},
		{"into itself by a link", "move", items("d", "link/"), "conflict"},
		{"refusal before absence", "move", items("none", "z", ".env", "y"), "private"},
		{"another spelling", "move", items("u/"+composed+".txt", "u/"+composed+".txt"), "u/" + decomposed + ".txt>u/" + composed + ".txt"},
		{"onto another spelling", "move", items("a", "u/"+composed+".txt"), "exists"},
		{"a skipped file holds its name", "move", items("a", "b", "b", "c", "e/f", "z") + skip, "e/f>z"},
		{"skip hides no collision", "move", items("a", "z", "b", "z") + skip, "conflict"},
		{"numbers come last", "move", items("a", "c", "b", "c (2)") + both, "a>c (3) b>c (2)"},
		{"replace", "move", items("a", "b") + replace, "a>b b>"},
		{"no file over a folder", "move", items("e/f", "n/", "d", "a") + replace, "exists"},
		{"no folder's content is dropped", "copy", items("d/s", "d/") + replace, "conflict"},
		{"tag", "move", items("a#"+tagOfA, "z"), "a>z"},
		{"old tag", "move", items("b#"+tagOfA, "z"), "stale"},
		{"old revision of what is replaced", "move", items("a", "b") + replace + `,"expected_sha256":{"b":"` + tagOfA + `"}`, "stale"},
		{"old revision inside a folder", "move", items("d", "z") + `,"expected_sha256":{"d/f":"` + tagOfA + `"}`, "stale"},
		{"a guard on nothing", "move", items("b", "z") + `,"expected_sha256":{"a":"` + tagOfA + `"}`, "invalid"},

		{"a glob stays in one folder", "move", items("w/*.wav", "e"), "w/1.wav>e/1.wav w/[1].wav>e/[1].wav"},
		{"any depth, but not .git", "move", items("**/*.wav", "e") + both, "w/1.wav>e/1.wav w/[1].wav>e/[1].wav w/in/1.wav>e/1 (2).wav"},
		{"not through links", "move", items("l*/f", "e/"), "not_found"},
		{"the destination stays", "move", items("d/*", "d/s/"), "d/f>d/s/f"},
		{"content goes with its folder", "move", items("d/**", "k/"), "d/f>k/f d/s>k/s"},
		{"a real name with brackets", "move", `"items":[{"glob":"w/[1].wav","to":"e"}]`, "w/[1].wav>e/[1].wav"},
		{"a folder with brackets", "move", items("[v]/*", "e"), "[v]/t.x>e/t.x"},
		{"composed accents", "move", items("u/"+composed+"*", "z"), "u/" + decomposed + ".txt>z"},
		{"a bad glob", "move", items("w/{*", "e"), "invalid"},
		{"a glob outside", "move", items("../*.none", "e"), "outside_root"},
		{"a glob on secrets", "copy", items(".e*", "e"), "private"},

		{"one source, two copies", "copy", items("a", "y", "a", "z"), "a>y a>z"},
		{"through a link, under its name", "copy", items("link", "k/"), "d/f>k/link/f d/s/g>k/link/s/g d/s>k/link/s d>k/link"},
		{"onto itself", "copy", items("a", "a"), "exists"},
		{"beside itself", "copy", items("k/a.tar.gz", "k") + both, "k/a.tar.gz>k/a (2).tar.gz"},
		{"only what is new", "copy", items("d/f", "e", "a", "e") + skip, "a>e/a"},

		{"swap", "rename", `"items":[{"path":"a","name":"b"},{"path":"b","name":"a"}]`, "a>b b>a"},
		{"nested", "rename", `"items":[{"path":"d","name":"D"},{"path":"d/f","name":"F"}]`, "d/f>D/F d>D"},
		{"a name with a folder", "rename", `"items":[{"path":"a","name":"../a"}]`, "invalid"},
		{"taken", "rename", `"items":[{"path":"a","name":"d"}]`, "exists"},
		{"to its own other spelling", "rename", `"glob":"u/*","match":"` + composed + `","replace":"` + composed + `"`, "u/" + decomposed + ".txt>u/" + composed + ".txt"},
		{"unmatched secrets do not count", "rename", `"glob":"*","match":"^(a)$","replace":"${1}_x"`, "a>a_x"},
		{"$1_x", "rename", `"glob":"a","match":"(a)","replace":"$1_x"`, "invalid"},
		{"no such group", "rename", `"glob":"a","match":"a","replace":"${1}"`, "invalid"},
		{"to nothing", "rename", `"glob":"a","match":"a","replace":""`, "invalid"},
		{"all to one", "rename", `"glob":"[ab]","match":".","replace":"z"`, "conflict"},
		{"none fits", "rename", `"glob":"[ab]","match":"z","replace":"y"`, "no_match"},

		{"with parents", "mkdir", `"paths":["n/m","n","d","link"]`, ">n >n/m"},
		{"over a file", "mkdir", `"paths":["a/b"]`, "exists"},
		{"over a dangling link", "mkdir", `"paths":["dangling"]`, "exists"},

		{"a link, not its folder", "delete", `"paths":["link/"],"recursive":true`, "link>"},
		{"not empty", "delete", `"paths":["e"]`, "invalid"},
		{"emptied by the same call", "delete", `"paths":["e","e/f","e/f"]`, "e/f> e>"},
		{"recursive", "delete", `"paths":["d"],"recursive":true`, "d/f> d/s/g> d/s> d>"},
		{"an empty path", "delete", `"paths":[""],"recursive":true`, "invalid"},
	} {
		if p.lacksLinkIn(c.arguments) {
			continue
		}
		if got := p.outline(p.plan(t, "file_"+c.tool, "{"+c.arguments+"}")); got != c.want {
			t.Errorf("%s, %s: got %q, want %q", c.tool, c.name, got, c.want)
		}
	}
}

func TestBatchesRespectWhatWasRead(t *testing.T) {
	p := newProject(t, t.TempDir(), tree{"d/f": "read", "g": "read"})
	tree{"d/f": "saved since", "new": "never read"}.writeTo(t, p.Root)
	for _, c := range []struct{ tool, arguments, want string }{
		{"file_move", items("d/f", "z"), "stale"},
		{"file_copy", items("g", "d/f") + `,"on_conflict":"replace"`, "stale"},
		{"file_copy", items("d/f", "z"), "d/f>z"},
		{"file_delete", `"paths":["d"],"recursive":true`, "stale"},
	} {
		if got := p.outline(p.plan(t, c.tool, "{"+c.arguments+"}")); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.tool, c.arguments, got, c.want)
		}
	}
	plan, err := p.plan(t, "file_delete", `{"paths":["new"]}`)
	must(t, err)
	if before := plan.Items[0].Before; before.Hash != change.Digest([]byte("never read")) || before.Data != nil {
		t.Errorf("a deleted file should carry its revision and not its content: %+v", before)
	}
}

func TestALargeBatchStillSeesWhatIsTaken(t *testing.T) {
	files := tree{"sorted/199.wav": ""}
	for i := range 200 {
		files[fmt.Sprintf("%03d.wav", i)] = ""
	}
	p := newProject(t, t.TempDir(), files)
	if got := p.outline(p.plan(t, "file_move", "{"+items("*.wav", "sorted")+"}")); got != "exists" {
		t.Errorf("got %.80q, want exists", got)
	}
}

func BenchmarkPlanMove(b *testing.B) {
	for _, count := range []int{1000, 10000} {
		files := tree{"sorted/other": ""}
		for i := range count {
			files[fmt.Sprintf("take %05d.wav", i)] = ""
		}
		p := newProject(b, b.TempDir(), nil)
		files.writeTo(b, p.Root)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				_, err := p.plan(b, "file_move", "{"+items("*.wav", "sorted/")+"}")
				must(b, err)
			}
		})
	}
}
