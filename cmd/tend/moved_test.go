//go:build unix

package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"tend/internal/base/volume"
)

// latestTurnFromElsewhere leaves the trial in its home folder.
func (p *trial) latestTurnFromElsewhere() string {
	p.root = p.path("../home")
	out, _ := p.tend("history", "--all", "--json")
	var turns []struct{ ID string }
	p.must(json.Unmarshal([]byte(out), &turns))
	return turns[0].ID
}

func TestUndoFromElsewhereNeverBuildsAMovedFolderAnew(t *testing.T) {
	for to, followed := range map[string]bool{"../renamed": true, "../tmp/far": false} {
		t.Run(to, func(t *testing.T) {
			p := newTrial(t, "a.txt", "kept\n")
			p.tend("tool", "bash", `{"command":"rm a.txt"}`, "--allow-command", "--yes", "--sandbox", "off")
			id := p.latestTurnFromElsewhere()
			p.must(os.Rename(p.path("../project"), p.path(to)))
			out, status := p.tend("undo", id, "--json")
			if volume.IsFolder(p.path("../project")) || (status == 0) != followed || !followed && !strings.Contains(out, "If it was moved, run tend in it") {
				t.Fatalf("status %d: %s", status, out)
			}
			if !followed {
				p.tend("undo", "--cwd", p.path(to))
			}
			p.holds(to+"/a.txt", "kept\n")
		})
	}
}

func TestUndoBringsBackAFolderThatTheTurnDeleted(t *testing.T) {
	p := newTrial(t, "a.txt", "kept\n")
	p.tend("tool", "bash", `{"command":"rm -r ../project"}`, "--allow-command", "--yes", "--sandbox", "off")
	p.tend("undo", p.latestTurnFromElsewhere())
	p.holds("../project/a.txt", "kept\n")

	p.must(os.Rename(p.path("../project"), p.path("../tmp/far")))
	if out, _ := p.tend("history", "--cwd", p.path("../tmp/far")); !strings.Contains(out, "(undone)") {
		t.Errorf("the history did not follow the folder that undo made: %s", out)
	}
}

func TestWhatTheFirstReleaseStoredFollowsOnceItWasOpened(t *testing.T) {
	p := newTrial(t)
	p.unpack("1")
	p.tend("history")
	p.must(os.Rename(p.root, p.path("../renamed")))
	p.root = p.path("../renamed")
	p.tend("undo")
	p.tend("undo")
	p.holds("old.txt", "old\n")
	p.holds("song.txt", "intro\r\nverse\r\n")
}
