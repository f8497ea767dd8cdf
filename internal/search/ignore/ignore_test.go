package ignore

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"testing"
)

// rulesOf writes a .gitignore for the top and one for sub, and returns the rules in sub.
func rulesOf(t *testing.T, top, sub string) *Rules {
	root := t.TempDir()
	t.Setenv("HOME", root)
	t.Setenv("XDG_CONFIG_HOME", root)
	err := errors.Join(
		os.Mkdir(filepath.Join(root, "sub"), 0o700),
		os.WriteFile(filepath.Join(root, FileName), []byte(top), 0o600),
		os.WriteFile(filepath.Join(root, "sub", FileName), []byte(sub), 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	return Above(root, root).Enter(root, "").Enter(filepath.Join(root, "sub"), "sub/")
}

func TestRulesMeanWhatTheyMeanToGit(t *testing.T) {
	for _, c := range []struct {
		top, sub, name string
		isDir, want    bool
	}{
		{"*.log", "", "a.log", false, true},
		{"\ufeff*.log \r\n", "", "a.log", false, true},
		{"*.log\n!a.log", "", "a.log", false, false},
		{"*.log", "!a.log", "a.log", false, false},
		{"/a", "", "a", false, false},
		{"", "/a", "a", false, true},
		{"build/", "", "build", false, false},
		{"build/", "", "build", true, true},
		{"**/sub/a", "", "a", false, true},
		{"#a", "", "#a", false, false},
		{`\#a`, "", "#a", false, true},
		{"v[[:digit:]]", "", "v1", false, true},
		{"*.{a,b}", "", "x.a", false, false},
		{"[a", "", "[a", false, false},
	} {
		prefix, name := path.Split("sub/" + c.name)
		if got := rulesOf(t, c.top, c.sub).Ignores(prefix, name, c.isDir); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
