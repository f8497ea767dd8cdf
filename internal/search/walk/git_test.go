package walk

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"tend/internal/testutil/needs"
)

// newRepository also gives the test a home folder and a git configuration of its own.
func newRepository(t *testing.T) (root, home string) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a disk that takes any name")
	}
	needs.Program(t, "git")
	root, home = t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, ".gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	git(t, root, "init", "-q")
	return root, home
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, args...)...).Output()
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return string(out)
}

func agreeWithGit(t *testing.T, dir, rules string) []string {
	t.Helper()
	want := strings.FieldsFunc(git(t, dir, "ls-files", "-z", "-o", "--exclude-standard"), func(r rune) bool { return r == 0 })
	slices.Sort(want)
	got := files(t, dir, Options{})
	if !slices.Equal(got, want) {
		only := func(a, b []string) []string {
			return slices.DeleteFunc(slices.Clone(a), func(s string) bool { return slices.Contains(b, s) })
		}
		t.Fatalf("in %s with %q\nonly here: %q\nonly in git: %q", dir, rules, only(got, want), only(want, got))
	}
	return got
}

func fillTree(t *testing.T, root string) (count int) {
	for _, dir := range []string{"", "a", "a/a", "a/b", "a/b/a", "b", "b/ab"} {
		for _, name := range []string{"x", "xa", "Y", "a.x", "x1", "é", "x ", "#x", "!x", "]", "-", "*", `\`, "["} {
			put(t, filepath.Join(root, dir, name), "")
			count++
		}
	}
	return count
}

func TestEachRuleAgreesWithGit(t *testing.T) {
	root, _ := newRepository(t)
	fillTree(t, root)
	for _, rules := range []string{
		"x\r\n", "\ufeffx", "x  ", `x\ `, `x\  `, "#x", `\#x`, `\!x`, "!", "/", "//", "a//x", `\`, `\\`, `x\`, `\*`, `a\/x`,
		"?", "??", "[]]", "[!]]", "[^x]", "[a-]", "[--x]", "[x-a]", "[]-x]", `[\]]`, "[", "[x", "[[]", "[a/x]", "a[/]x", "[#-*-y]",
		"x[[:digit:]]", "[[:punct:][:upper:]]", "[[:nothing:]x]", "[[:x]", "[[::]x]", "[[:]", "x[[:space:]]", "[[:upper:]-]",
		"**", "**/", "/**", "**/x", "a/**", "a/**/", "a/**/x", "a/***/x", "**/a/**/x", "**/**/x", "a/**x", "**x", "a/*", "*/x", "*/",
		"a\n!a/x", "a/*\n!a/x", "a/**\n!a/b\n!a/b/x", "*\n!*/\n!x", strings.Repeat("*a", 30) + "b",
	} {
		put(t, filepath.Join(root, ".gitignore"), rules)
		agreeWithGit(t, root, rules)
	}
}

func randomRules(dice *rand.Rand) string {
	pick := func(from ...string) string { return from[dice.IntN(len(from))] }
	var rules strings.Builder
	for range dice.IntN(4) {
		rules.WriteString(pick("", "", "!") + pick("", "", "/"))
		for range dice.IntN(3) {
			rules.WriteString(pick("a", "b", "*", "**", "?", "[ab]", "a*") + "/")
		}
		rules.WriteString(pick("x", "X", "y", "Y", "a", "b", "*", "**", "x*", "*a", "*.x", "?", "[!x]", "[a-z]?", "é") + pick("", "", "", "/", " ") + pick("\n", "\r\n"))
	}
	return rules.String()
}

func TestRandomRulesAgreeWithGit(t *testing.T) {
	root, home := newRepository(t)
	total, partial := fillTree(t, root), 0
	dice := rand.New(rand.NewPCG(5, 6))
	for round := range 200 {
		if round == 150 {
			git(t, root, "config", "core.ignoreCase", "true")
		}
		var all string
		for _, file := range []string{home + "/.config/git/ignore", root + "/.git/info/exclude", root + "/.gitignore", root + "/a/.gitignore", root + "/a/b/.gitignore"} {
			rules := randomRules(dice)
			put(t, file, rules)
			all += rules + "|"
		}
		seen := agreeWithGit(t, root, all)
		if len(seen) > 0 && len(seen) < total {
			partial++
		}
		// Git shows nothing in an ignored folder, whereas a walk that starts in one does.
		if slices.ContainsFunc(seen, func(path string) bool { return strings.HasPrefix(path, "a/b/") }) {
			agreeWithGit(t, filepath.Join(root, "a", "b"), all)
		}
	}
	if partial < 100 {
		t.Errorf("only %d rounds hid some files but not all, which proves little", partial)
	}
}

func TestConfiguredExcludesReachALinkedWorktree(t *testing.T) {
	root, home := newRepository(t)
	put(t, filepath.Join(home, ".gitconfig"), "[user]\n\tname = t\n\temail = t@example.com\n[include]\n\tpath = more\n")
	put(t, filepath.Join(home, "more"), "[Core] excludesFile = \"~/my #1 rules\" ; a comment\r\n")
	put(t, filepath.Join(home, "my #1 rules"), "global\n")
	put(t, filepath.Join(root, ".git", "info", "exclude"), "local\n")
	linked := filepath.Join(t.TempDir(), "linked")
	git(t, root, "commit", "-q", "--allow-empty", "-m", "start")
	git(t, root, "worktree", "add", "-q", linked)
	for _, name := range []string{"global", "local", "kept", "rules"} {
		put(t, filepath.Join(linked, name), "kept\n")
	}
	if err := os.Symlink("rules", filepath.Join(linked, ".gitignore")); err != nil {
		t.Fatal(err)
	}
	if got := agreeWithGit(t, linked, ""); !slices.Equal(got, []string{".gitignore", "kept", "rules"}) {
		t.Errorf("got %q", got)
	}
}

func TestNestedRepositoryHasItsOwnRules(t *testing.T) {
	root, _ := newRepository(t)
	git(t, root, "init", "-q", "inner")
	put(t, filepath.Join(root, ".gitignore"), "outer\n")
	put(t, filepath.Join(root, "inner", ".git", "info", "exclude"), "/own\n")
	put(t, filepath.Join(root, "inner", "outer"), "")
	put(t, filepath.Join(root, "inner", "own"), "")
	if got := files(t, root, Options{}); !slices.Equal(got, []string{".gitignore", "inner/outer"}) {
		t.Errorf("got %q", got)
	}
}
