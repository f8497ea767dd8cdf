//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// unpack moves a sample of testdata/stored, which root made at /sample/project,
// to the trial's own folders. A sample is never made anew: a new format adds one.
func (p *trial) unpack(sample string) {
	const madeIn = "/sample/project"
	root := workspace.Physical(p.root)
	was, is := change.Digest([]byte(madeIn)), change.Digest([]byte(root))
	names := strings.NewReplacer("home/", "../tend/", "project/", "", was[:32], is[:32], was[:16], is[:16])
	contents := strings.NewReplacer(madeIn, root, `"user":0,"group":0`, fmt.Sprintf(`"user":%d,"group":%d`, os.Getuid(), os.Getgid()))
	files := os.DirFS(filepath.Join("testdata", "stored", sample))
	p.must(fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		p.save(names.Replace(name), contents.Replace(string(content)))
		p.must(os.Chmod(p.path(names.Replace(name)), 0o644))
		return err
	}))
}

func TestWhatTheFirstReleaseStoredStillOpens(t *testing.T) {
	p := newTrial(t)
	p.unpack("1")
	says := func(want string, args ...string) {
		t.Helper()
		if out, _ := p.tend(args...); !strings.Contains(out, want) {
			t.Errorf("tend %s lacks %q:\n%s", strings.Join(args, " "), want, out)
		}
	}
	says("The band plays at 96.", "memory")
	says("British spelling.", "memory", "--scope", "user")
	says("Record on Monday.", "tool", "read", `{"path":"artifact://plan"}`)
	says("`git push` forbids", "tool", "bash", `{"command":"git push"}`, "--allow-command")
	says("`pty`", "tool", "pty", `{"action":"list"}`, "--allow-command") // a rule of the trusted project
	says("Edited the song.", "sessions", "export")

	says("", "run", "And now?", "--resume", "9eeb")
	p.must(p.model.Last().CheckCalls())
	if sent := string(p.model.Last().Raw); !strings.Contains(sent, "Mix the song") || !strings.Contains(sent, "Tidied up.") {
		t.Errorf("the resumed conversation is not whole: %s", sent)
	}

	says("bass", "tool", "read", `{"path":"band.db:players"}`)
	says("Tidy up.", "undo")
	says("error[not_found]", "tool", "read", `{"path":"band.db:players:2"}`)
	p.holds("take.txt", "take\n")
	p.holds("old.txt", "old\n")
	says("Edit the song.", "undo")
	p.holds("song.txt", "intro\r\nverse\r\n")
}
