package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"tend/internal/testutil/treetest"
)

// plot is a project and a store for tests of what the real program survives.
type plot struct {
	t          *testing.T
	root, home string
}

func newPlot(t *testing.T) plot { return plot{t, t.TempDir(), t.TempDir()} }

func (p plot) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p plot) command(stdin string, args ...string) *exec.Cmd {
	cmd := exec.Command("tend", args...)
	cmd.Dir, cmd.Env, cmd.Stdin = p.root, append(os.Environ(), "TEND_HOME="+p.home), strings.NewReader(stdin)
	return cmd
}

func (p plot) change(tool, arguments string) *exec.Cmd {
	return p.command(arguments, "tool", tool, "-", "--allow-write", "--yes")
}

func (p plot) succeeds(cmd *exec.Cmd) string {
	p.t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

func (p plot) put(name, content string) {
	p.check(os.WriteFile(filepath.Join(p.root, name), []byte(content), 0o644))
}

func (p plot) tree() treetest.Tree {
	tree, err := treetest.Read(p.root)
	p.check(err)
	return tree
}

func TestAKilledChangeIsFinishedOrRolledBack(t *testing.T) {
	t.Parallel()
	const files = 1500
	p := newPlot(t)
	var items []string
	for n := range files {
		p.put(fmt.Sprint("f", n), fmt.Sprint(n))
		items = append(items, fmt.Sprintf(`{"from":"f%d","to":"f%d"}`, n, (n+1)%files))
	}
	rotate := `{"items":[` + strings.Join(items, ",") + `]}`
	old := p.tree()
	p.succeeds(p.change("file_move", rotate))
	rotated := p.tree()
	p.succeeds(p.command("", "undo"))

	recovered := 0
	// Every file leaves its name and comes back, so a name tells how far the change is.
	for round := 0; round < 6 || recovered == 0 && round < 60; round++ {
		watched, untilBack := filepath.Join(p.root, fmt.Sprint("f", 300*(1+round%3))), round%6 >= 3
		cmd := p.change("file_move", rotate)
		p.check(cmd.Start())
		exited := make(chan error, 1)
		go func() { exited <- cmd.Wait() }()
		for left := false; len(exited) == 0; {
			_, err := os.Lstat(watched)
			if left = left || err != nil; left && (err == nil || !untilBack) {
				break
			}
		}
		_ = cmd.Process.Kill()
		<-exited
		if strings.Contains(p.succeeds(p.command("", "history")), "Recovered") {
			recovered++
		}
		if rotated.Diff(p.tree()) == "" {
			p.succeeds(p.command("", "undo"))
		}
		if difference := old.Diff(p.tree()); difference != "" {
			t.Fatalf("after kill %d:\n%.2000s", round, difference)
		}
	}
	if recovered == 0 {
		t.Fatal("no kill hit the change")
	}
}

func TestRacingProcessesLoseNothing(t *testing.T) {
	t.Parallel()
	const racers = 8
	p := newPlot(t)
	p.put("list", "end\n")
	p.put("guarded", "0")
	var read struct{ Data struct{ SHA256 string } }
	p.check(json.Unmarshal([]byte(p.succeeds(p.command("", "tool", "read", `{"path":"guarded"}`, "--json"))), &read))
	var wg sync.WaitGroup
	writes := make([]error, racers)
	for n := range racers {
		wg.Go(func() {
			writes[n] = p.change("write", fmt.Sprintf(`{"path":"guarded","content":"racer %d","expected_sha256":%q}`, n, read.Data.SHA256)).Run()
			if out, err := p.change("edit", fmt.Sprintf(`{"path":"list","edits":[{"old_string":"end","new_string":"line %d\nend"}]}`, n)).CombinedOutput(); err != nil {
				t.Errorf("edit %d: %s", n, out)
			}
		})
	}
	wg.Wait()
	list, _ := os.ReadFile(filepath.Join(p.root, "list"))
	guarded, _ := os.ReadFile(filepath.Join(p.root, "guarded"))
	for n := range racers {
		if strings.Count(string(list), fmt.Sprint("line ", n)) != 1 {
			t.Errorf("edit %d is lost from %q", n, list)
		}
		if won := string(guarded) == fmt.Sprint("racer ", n); won != (writes[n] == nil) {
			t.Errorf("write %d ended with %v, and the file holds %q", n, writes[n], guarded)
		}
	}
	for range racers + 1 {
		p.succeeds(p.command("", "undo"))
	}
	if list, _ = os.ReadFile(filepath.Join(p.root, "list")); string(list) != "end\n" || len(p.tree()) != 2 {
		t.Fatalf("undoing them all left %v", p.tree())
	}
}

// TestAFullDiskLosesNothing runs itself again in a namespace of its own, where
// it may mount a small disk.
func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	if os.Getenv("TEND_TEST_MAY_MOUNT") == "" {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "TEND_TEST_MAY_MOUNT=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil && os.Getenv("CI") == "" {
			t.Skipf("this system gives no user namespace to mount a small disk in: %v", err)
		} else if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	for _, full := range []string{"project", "store"} {
		p := newPlot(t)
		disk := map[string]string{"project": p.root, "store": p.home}[full]
		p.check(syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=1m"))
		t.Cleanup(func() { _ = syscall.Unmount(disk, syscall.MNT_DETACH) })
		squeeze(p, disk)
	}
	for _, try := range []func(plot){deleteWithoutRoom, createWithoutRoom} {
		p := newPlot(t)
		p.check(syscall.Mount("tmpfs", p.home, "tmpfs", 0, "size=1m"))
		t.Cleanup(func() { _ = syscall.Unmount(p.home, syscall.MNT_DETACH) })
		try(p)
	}
}

// createWithoutRoom runs a command of which the store cannot keep one byte.
func createWithoutRoom(p plot) {
	p.succeeds(p.change("write", `{"path":"a","content":"x"}`))
	filler := filepath.Join(p.home, "filler")
	_ = os.WriteFile(filler, make([]byte, 2<<20), 0o644) // ends when the disk is full
	if said := p.succeeds(p.bash("touch new # " + strings.Repeat("é", 200))); !strings.Contains(said, "could not be recorded") {
		p.t.Error(said)
	}
	p.check(os.Remove(filler))
	for _, args := range [][]string{{"undo", "--dry-run"}, {"undo"}} {
		if said := p.succeeds(p.command("", args...)); !strings.Contains(said, "passed over") || !strings.Contains(said, "`touch new") {
			p.t.Errorf("%v: %s", args, said)
		}
	}
}

// deleteWithoutRoom runs commands in a project that is larger than the store's disk.
func deleteWithoutRoom(p plot) {
	for n := range 40 {
		p.put(fmt.Sprint("f", n), string(randomBytes(50_000)))
	}
	for range 5 {
		_ = p.bash("true").Run() // it may need a person too
	}
	var disk syscall.Statfs_t
	p.check(syscall.Statfs(p.home, &disk))
	if disk.Bavail < disk.Blocks/50 {
		p.t.Errorf("the store left %d of %d blocks", disk.Bavail, disk.Blocks)
	}
	old := p.tree()
	out, _ := p.bash("rm f*").CombinedOutput()
	if !strings.Contains(string(out), "error[needs_approval]") {
		p.t.Errorf("%s", out)
	}
	_ = p.command("", "undo").Run() // there is nothing to undo if nothing ran
	if difference := old.Diff(p.tree()); difference != "" {
		p.t.Error(difference)
	}
}

func randomBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.Read(data)
	return data
}

// squeeze tries one change with ever more room on the disk, until it fits.
func squeeze(p plot, disk string) {
	const page = 4096
	p.put("linked", "a\n")
	p.put("plain", "b\n")
	p.check(os.Link(filepath.Join(p.root, "linked"), filepath.Join(p.root, "twin")))
	grown := strings.Repeat("x", 2*page+1)
	patch := fmt.Sprintf(`{"patch":"--- a/linked\n+++ b/linked\n@@ -1 +1 @@\n-a\n+%[1]s\n--- a/plain\n+++ b/plain\n@@ -1 +1 @@\n-b\n+%[1]s\n--- /dev/null\n+++ b/z/new\n@@ -0,0 +1 @@\n+%[1]s\n",
		"expected_sha256":{"linked":"87428fc5","plain":"02638299"}}`, grown)
	filler := filepath.Join(disk, "filler")
	_ = os.WriteFile(filler, make([]byte, 2<<20), 0o644) // ends when the disk is full
	info, err := os.Stat(filler)
	p.check(err)
	for room := int64(0); ; room += page {
		p.check(os.Truncate(filler, info.Size()-room))
		old := p.tree()
		out, err := p.change("apply_patch", patch).CombinedOutput()
		if err == nil && room > 0 {
			break
		}
		if difference := old.Diff(p.tree()); difference != "" || !strings.Contains(string(out), "no space") {
			p.t.Fatalf("with %d bytes free: %s\n%s", room, out, difference)
		}
	}
	if twin, _ := os.ReadFile(filepath.Join(p.root, "twin")); string(twin) != grown+"\n" {
		p.t.Fatalf("the hard link holds %.20q", twin)
	}
}

func (p plot) bash(command string) *exec.Cmd {
	arguments, _ := json.Marshal(map[string]string{"command": command})
	return p.command(string(arguments), "tool", "bash", "-", "--allow-command", "--yes")
}

func TestUndoNamesACommandDuringWhichTendWasKilled(t *testing.T) {
	t.Parallel()
	p := newPlot(t)
	p.succeeds(p.change("write", `{"path":"a","content":"x"}`))
	if p.bash("kill -9 $PPID").Run() == nil {
		t.Fatal("tend outlived the command")
	}
	if said := p.succeeds(p.command("", "history", "--plan")); !strings.Contains(said, "`kill -9 $PPID` is not in the history yet") {
		t.Error(said)
	}
	for _, args := range [][]string{{"undo", "--dry-run"}, {"undo"}} {
		if said := p.succeeds(p.command("", args...)); !strings.Contains(said, "passed over") || !strings.Contains(said, "kill -9") || strings.Contains(said, "still running") {
			t.Errorf("%v: %s", args, said)
		}
	}
}
