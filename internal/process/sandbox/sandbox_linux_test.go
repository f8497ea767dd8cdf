package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/files/workspace"
)

func TestAnOlderKernelIsDescribedAsItIs(t *testing.T) {
	for _, c := range []struct {
		landlock     int
		offline      bool
		says         string
		whole, works bool
	}{
		{0, false, "cannot be confined", false, false},
		{2, false, "can truncate", false, true},
		{3, false, "network is open", true, true},
		{3, true, "keep the network", false, false},
		{4, true, "only TCP", false, true},
		{10, true, "cuts their network", true, true},
	} {
		for _, mode := range []Mode{Auto, On} {
			s := New(Options{Mode: mode, Offline: c.offline})
			s.support = func() support { return supportOf(c.landlock, c.offline) }
			if detail, whole := s.Describe(); !strings.Contains(detail, c.says) || whole != c.whole {
				t.Errorf("%+v: %s (whole: %v)", c, detail, whole)
			}
			if refused := fault.Is(s.Refusal(), fault.Unavailable); refused != (mode == On && !c.works) {
				t.Errorf("%+v in mode %s: %v", c, mode, s.Refusal())
			}
		}
	}
}

func TestNoWritablePlaceHoldsTendsOwnFolders(t *testing.T) {
	top := t.TempDir()
	in := func(name string) string { return filepath.Join(top, name) }
	for _, folder := range []string{"tmp/tend", "cache/tend", "cache/other"} {
		if err := os.MkdirAll(in(folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	own := []string{in("tmp/tend"), in("cache/tend")}
	found := findPlaces(Options{
		Roots: []string{in("project")}, Own: own, Writable: []string{in("cache")}, Home: in("home"),
		Getenv: func(name string) string { return map[string]string{"TMPDIR": in("tmp")}[name] },
	})
	for _, path := range found.writable {
		if holdsAny(path, own) {
			t.Errorf("%s is writable", path)
		}
	}
	if found.sharedTemp != in("tmp") || !workspace.WithinAny(found.writable, in("cache/other")) {
		t.Errorf("got %+v", found)
	}
}
