package search

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

func writeTree(t testing.TB, files map[string]string) string {
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func wide(content string, bigEndian bool) string {
	var raw []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + content)) {
		if raw = append(raw, byte(unit), byte(unit>>8)); bigEndian {
			slices.Reverse(raw[len(raw)-2:])
		}
	}
	return string(raw)
}

// everySize runs a search whole, in small buffers and in small parts, and wants one result.
func everySize(t *testing.T, scope Scope, query Query, page Page) *GrepResult {
	t.Helper()
	want, err := Grep(t.Context(), scope, query, page)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range []sizes{{buffer: 1500, part: 1 << 20}, {buffer: 1500, part: 97}, {buffer: 2048, part: 3000}} {
		if got, err := grep(t.Context(), scope, query, page, s); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%+v %+v with %+v: error %v\ngot  %+v\nwant %+v", query, page, s, err, got, want)
		}
	}
	return want
}

// plainGrep is the definition of Grep, for files given as their lines.
func plainGrep(files map[string][]string, re *regexp.Regexp, context int, page Page) (matches []Match, total int) {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		lines, shown := files[path], 0
		for i, line := range lines {
			if !re.MatchString(line) {
				continue
			}
			if total++; total <= page.Offset || total > page.end() {
				continue
			}
			m := Match{Path: path, Line: i + 1, Text: show([]byte(line), re.FindStringIndex(line)[1])}
			for j := i - 1; j >= max(shown, i-context) && !re.MatchString(lines[j]); j-- {
				m.Before = slices.Insert(m.Before, 0, show([]byte(lines[j]), 0))
			}
			for shown = i + 1; shown < min(len(lines), i+1+context) && !re.MatchString(lines[shown]); shown++ {
				m.After = append(m.After, show([]byte(lines[shown]), 0))
			}
			matches = append(matches, m)
		}
	}
	return matches, total
}

func randomLines(dice *rand.Rand) []string {
	words := []string{"kiwi", "née", "日本", "plum", "pear", "fig", "42", " ", "lime"}
	lines := make([]string, dice.IntN(1<<dice.IntN(9)))
	for i := range lines {
		for range dice.IntN(4) {
			if lines[i] += words[dice.IntN(len(words))]; dice.IntN(40) == 0 {
				lines[i] += strings.Repeat("é-", dice.IntN(2000))
			}
		}
	}
	return lines
}

func TestGrepAgreesWithAPlainScan(t *testing.T) {
	dice := rand.New(rand.NewPCG(3, 4))
	for range 25 {
		lines, stored := map[string][]string{}, map[string]string{}
		for _, name := range []string{"a.txt", "a/b", "a0", "B", "a/c/d"} {
			lines[name] = randomLines(dice)
			ending, content := []string{"\n", "\r\n", "\r"}[dice.IntN(3)], ""
			for i, line := range lines[name] {
				if content += line; i < len(lines[name])-1 || line == "" || dice.IntN(2) == 0 {
					content += ending
				}
			}
			stored[name] = []string{content, content, "\ufeff" + content, wide(content, false), wide(content, true)}[dice.IntN(5)]
		}
		root := writeTree(t, stored)
		for _, pattern := range []string{"kiwi", "^$", "^fig", "(plum|42)$", "-日本", `\d\d[a-z]`, "née.*lime"} {
			query, page := Query{Pattern: pattern, Context: dice.IntN(3) * dice.IntN(4)}, Page{dice.IntN(2) * dice.IntN(30), 1 + dice.IntN(40)}
			got := everySize(t, Scope{Path: root}, query, page)
			want, total := plainGrep(lines, regexp.MustCompile(pattern), query.Context, page)
			for i, m := range got.Matches {
				if len(lines[m.Path][m.Line-1]) > MaxLineBytes && !strings.HasPrefix(stored[m.Path], "\xff") && !strings.HasPrefix(stored[m.Path], "\xfe") {
					if part := stored[m.Path][m.Cut.Start:m.Cut.End]; part != strings.Trim(m.Text, "…") {
						t.Fatalf("%+v shows other bytes than %q", m, part)
					}
				}
				got.Matches[i].Cut = text.Span{}
			}
			if len(got.Skipped.NotUTF8) > 0 || got.Total != total || !reflect.DeepEqual(got.Matches, want) {
				t.Fatalf("%+v %+v\ngot  %d %+v\nwant %d %+v", query, page, got.Total, got.Matches, total, want)
			}
		}
	}
}

func TestLongLineShowsWholeCharactersAroundTheMatch(t *testing.T) {
	root := writeTree(t, map[string]string{"f": "x\n" + strings.Repeat("日", 200_000) + "kiwi" + strings.Repeat("本", 200_000)})
	m := everySize(t, Scope{Path: root}, Query{Pattern: "kiwi"}, Page{Limit: 9}).Matches[0]
	if m.Line != 2 || !regexp.MustCompile("^…日+kiwi本+…$").MatchString(m.Text) || !utf8.ValidString(m.Text) || len(m.Text) > MaxLineBytes+6 {
		t.Errorf("got %+v", m)
	}
}

func TestGrepCountsWhatItSkips(t *testing.T) {
	root := writeTree(t, map[string]string{
		".gitignore": "out/\n", "out/a": "kiwi", "blob": "\x00kiwi", "secret": "kiwi", "d/secret": "plum", ".git/x": "kiwi", ".seen": "kiwi",
	})
	withhold := func(folder, name string) bool { return filepath.IsAbs(folder) && name == "secret" }
	got := everySize(t, Scope{Path: root}, Query{Pattern: "kiwi", Withhold: withhold}, Page{Limit: 9})
	want := &GrepResult{root, []Match{{Path: ".seen", Line: 1, Text: "kiwi"}}, 1, 1, Skipped{Ignored: 1, Binary: 1, Withheld: 2}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	for _, scope := range []Scope{{Path: filepath.Join(root, "out", "a")}, {Path: filepath.Join(root, "out")}, {Path: root, Glob: "a", NoIgnore: true}} {
		scope.Project = root
		if got := everySize(t, scope, Query{Pattern: "kiwi"}, Page{Limit: 9}); got.Total != 1 {
			t.Errorf("%+v: got %+v, want the ignored file", scope, got)
		}
	}
}

func TestABrokenByteIsNoticedWhereverItLies(t *testing.T) {
	long, many := strings.Repeat("日", 3000), strings.Repeat("é\n", 3000)
	root := writeTree(t, map[string]string{
		"clean": long + "née" + long + "\n" + many, "end": many + "\xe9", "line": long + "\xe9" + long, "match first": "née" + long + "\xe9" + long,
	})
	all := []string{"end", "line", "match first"}
	for pattern, want := range map[string][]string{"née": all, `\p{Han}x`: all, "(?i)[a-z]+ kiwis": nil, "n[^a].x": nil} {
		if got := everySize(t, Scope{Path: root}, Query{Pattern: pattern}, Page{}).Skipped.NotUTF8; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func TestBadQueries(t *testing.T) {
	for pattern, code := range map[string]fault.Code{"(": fault.Invalid, "(?=a)": fault.Invalid, `a\nb`: fault.Invalid, strings.Repeat("a", 1<<20): fault.TooLarge} {
		if _, err := Grep(t.Context(), Scope{Path: t.TempDir()}, Query{Pattern: pattern}, Page{Limit: 1}); !fault.Is(err, code) {
			t.Errorf("%.20q: got %v, want %s", pattern, err, code)
		}
	}
}

func TestCancellingStopsBeforeTheNextFile(t *testing.T) {
	files := map[string]string{}
	for i := range 200 {
		files[fmt.Sprint("d", i%5, "/f", i)] = "kiwi\n"
	}
	ctx, cancel := context.WithCancel(t.Context())
	opened := make(chan string, len(files))
	_, err := Grep(ctx, Scope{Path: writeTree(t, files)}, Query{Pattern: "kiwi", Withhold: func(_, name string) bool {
		cancel()
		opened <- name
		return false
	}}, Page{Limit: 1})
	if !errors.Is(err, context.Canceled) || len(opened) > runtime.GOMAXPROCS(0) {
		t.Errorf("got %v after %d files", err, len(opened))
	}
}

func TestMemoryDoesNotGrowWithTheFileOrTheMatches(t *testing.T) {
	const size = 48 << 20
	root := writeTree(t, map[string]string{"one line": strings.Repeat("a", size) + "b", "many lines": strings.Repeat("bbbbbbbbbbbbbbb\n", size/16)})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got, err := Grep(t.Context(), Scope{Path: root}, Query{Pattern: "b$"}, Page{Offset: size/16 - 1, Limit: 100})
	runtime.ReadMemStats(&after)
	if err != nil || got.Total != size/16+1 || len(got.Matches) != 2 || got.Matches[0].Line != size/16 {
		t.Fatalf("got %+v, %v", got, err)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > size/4 {
		t.Errorf("allocated %d bytes", used)
	}
}
