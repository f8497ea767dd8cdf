package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"tend/internal/files/change"
	"tend/internal/testutil/modeltest"
	"tend/internal/testutil/needs"
)

func replacing(path, old, updated string) fields {
	return fields{"path": path, "edits": []fields{{"old_string": old, "new_string": updated}}}
}

func TestRemoteFilesAreRead(t *testing.T) {
	b := newTrial(t, "../box/a b.txt", "one\ntwo\n", "../box/log:1", "whole\n", "../box/site/.env", "KEY=1\n").serveSSH()
	b.shell("cd ../box; ln -s site/.env harmless; mkfifo pipe; echo start >big; dd of=big bs=1048576 seek=65 count=0")
	tag := change.Tag(change.Digest([]byte("one\ntwo\n")))
	b.toolSays("ls", fields{"path": "ssh://box/~"}, onBox, "a b.txt\nbig\nharmless\nlog:1\npipe\nsite/\n")
	for path, want := range map[string]string{
		"/~/a b.txt#" + tag + ":2": "ssh://box/~/a b.txt#" + tag + "\n2|two\n",
		b.path("../box/log:1"):     "1|whole",
		"/~/big:bytes=0-5":         "73 74 61 72 74",
		"/~/site":                  "is a folder",
		"/~/pipe":                  "error[unsupported]",
		"/~/missing/a.txt":         "error[not_found]",
		"/~/site/.env":             "error[private]",
		"/~/harmless":              "error[private]",
	} {
		b.toolSays("read", fields{"path": "ssh://box" + path}, "--allow-host box", want)
	}
	logins := b.logins.Load()
	b.toolSays("read", fields{"path": "ssh://box/~/a b.txt"}, "--yes", "error[private]")
	b.toolSays("file_copy", fields{"items": []fields{{"from": ".", "to": "ssh://box/~/copy"}}}, onBox, "error[unsupported]")
	if b.logins.Load() != logins {
		t.Error("it was contacted")
	}
}

func TestRemoteChangesKeepBytesAndRevisions(t *testing.T) {
	const before, after, address = "\ufeffa long line\r\nlast", "\ufeffa\r\nb\r\nlast", "ssh://box/~/link"
	b := newTrial(t, "../box/app.conf", before).serveSSH()
	b.shell("cd ../box; chmod 751 app.conf; ln app.conf twin; ln -s app.conf link; ln -s nowhere dangling")
	edit := replacing(address, "a long line\n", "a\nb\n")
	b.toolSays("edit", edit, "--allow-host box --allow-command --yes", "error[not_allowed]")
	b.toolSays("edit", edit, "--allow-host box --allow-write --approve edits", "error[needs_approval]", "cannot be undone")
	b.toolSays("edit", edit, "--allow-host box --dry-run", "-a long line\n+a\n+b\n", "cannot be undone")
	b.toolSays("edit", replacing(address+"#00000000", "last", "x"), onBox, "error[stale]")
	b.toolSays("write", fields{"path": address, "content": "x"}, onBox, "error[revision_required]")
	b.toolSays("write", fields{"path": "ssh://box/~/dangling", "content": "x"}, onBox, "error[exists]")
	b.holds("../box/app.conf", before)

	b.toolSays("edit", edit, onBox, address+"#"+change.Tag(change.Digest([]byte(after))))
	b.holds("../box/twin", after)
	b.toolSays("write", fields{"path": "ssh://box/~/new/deep/a.txt", "content": ""}, onBox, "create ssh://box/~/new/deep/a.txt")
	b.shell(`cd ../box; test -L link; test -f new/deep/a.txt; ls -l app.conf | grep -q '^-rwxr-x--x'; test -z "$(find . -name '.tend*')"`)
	if out, _ := b.tend("history"); !strings.Contains(out, "edit "+address) {
		t.Errorf("history says:\n%s", out)
	}
}

func TestAConversationKnowsRemoteRevisions(t *testing.T) {
	const address = "ssh://box/~/a.txt"
	b := newTrial(t, "../box/a.txt", "one\n").serveSSH()
	writing := func(content string) modeltest.Step {
		return modeltest.Calls(modeltest.ToolCall{Name: "write", Arguments: fmt.Sprintf(`{"path": %q, "content": %q}`, address, content)})
	}
	b.model.Add(reading(address), writing("two\n"), creating("local"), writing("three\n"), modeltest.Text("Over."))
	s := b.onTerminal("run", "Change it.", "--allow-write", "--approve", "edits")
	s.answer("Log in with SSH", "a")
	s.answer("-one\n+two\n", "y")
	s.expect("-two\n+three\n", "cannot be undone", "/n> ")
	b.save("../box/a.txt", "saved meanwhile\n")
	s.send("y\n")
	s.exits(0)
	b.results("1|one", "done", "done", "+saved meanwhile")
	b.holds("../box/a.txt", "saved meanwhile\n")
	if b.logins.Load() != 1 {
		t.Errorf("it logged in %d times", b.logins.Load())
	}
}

func TestRemoteCommandsAreBounded(t *testing.T) {
	b := newTrial(t).serveSSH()
	run := func(command string, want ...string) {
		t.Helper()
		b.toolSays("ssh_exec", fields{"host": "box", "command": command}, onBox, want...)
	}
	run(`cat; printf '\033[31mred\033[0m\n1%%\r100%%\n'; printf failed >&2; exit 3`, "red\n100%\n", "failed", "\n[exit 3]", "!\x1b", "!tend-")
	run("seq 300000", "1\n2\n", "artifact://", "\n300000\n[exit 0]")
	run("kill -KILL $$", "[exit 137]")
	run("(while test -d ~; do sleep 1; done) & echo left", "left\n[exit 0]")
	b.toolSays("ssh_exec", fields{"host": "box", "command": "trap 'echo ended >~/ended' TERM; echo $$ >~/began; sleep 100", "timeout": 2}, onBox, "error[timeout]")
	if _, err := os.Stat(b.path("../box/began")); err == nil { // on a busy machine the time may be over before that
		(&seat{trial: b.trial}).awaitFile("../box/ended")
	}
	b.save("../tend/config.toml", "[rules.deny]\ncommands = ['touch']\n")
	run("touch ~/x", "error[denied]")
}

func TestOnlyAKnownHostKeyPasses(t *testing.T) {
	b := newTrial(t).serveSSH()
	expect := func(want ...string) {
		t.Helper()
		b.toolSays("ssh_exec", fields{"host": "box", "command": "echo inside"}, onBox, want...)
	}
	b.configure("StrictHostKeyChecking no")
	b.knows("ecdsa")
	b.shell("ssh-keygen -H -f ~/.ssh/known_hosts")
	expect("inside")
	b.shell("ssh-keygen -q -t ed25519 -N '' -f ../sshd/other")
	b.knows("other")
	expect("error[denied]", "CHANGED", "known_hosts, line 1")
	b.shell("rm ~/.ssh/known_hosts")
	expect("error[denied]", "not in known_hosts", "ssh-ed25519 SHA256:", "`ssh box`")
	b.lacks("../home/.ssh/known_hosts")

	b.shell(`cd ../sshd; ssh-keygen -q -s other -I box -h -n fleet ed25519.pub; echo "HostCertificate $PWD/ed25519-cert.pub" >>config
		echo "@cert-authority fleet $(cat other.pub)" >~/.ssh/known_hosts`)
	b.configure("HostKeyAlias fleet")
	expect("inside")
}

func TestLoginByAgentAndThroughAJump(t *testing.T) {
	b := newTrial(t).serveSSH()
	needs.Program(t, "ssh-agent")
	folder, err := os.MkdirTemp("", "agent") //nolint:usetesting // a socket's path must be short
	b.must(err)
	defer os.RemoveAll(folder)
	agent := b.command("ssh-agent", "-D", "-a", folder+"/s")
	b.must(agent.Start())
	defer func() { _, _ = agent.Process.Kill(), agent.Wait() }()
	b.env = []string{"SSH_AUTH_SOCK=" + folder + "/s"}
	for start := time.Now(); b.command("ssh-add", b.path("../home/.ssh/box")).Run() != nil; time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatal("the agent did not start")
		}
	}
	b.shell("ssh-keygen -q -p -a 1 -N passphrase -f ~/.ssh/box")
	on := func(host string) fields { return fields{"host": host, "command": "echo inside"} }
	b.toolSays("ssh_exec", on("nokey"), onBox+" --allow-host nokey", "inside")
	b.configure("IdentitiesOnly yes\nHost inner\n ProxyJump box")
	b.toolSays("ssh_exec", on("nokey"), onBox+" --allow-host nokey", "error[unavailable]", "0 keys offered")
	b.toolSays("ssh_exec", on("inner"), everyFlag+" --allow-host inner", "error[private]")
	logins := b.logins.Load()
	if b.toolSays("ssh_exec", on("inner"), onBox+" --allow-host inner", "inside"); b.logins.Load() != logins+2 {
		t.Error("it did not go through the jump")
	}
	b.env = nil
	b.toolSays("ssh_exec", on("box"), onBox, "error[unavailable]", "ssh-add")
}

func TestSSHPage(t *testing.T) {
	b := newTrial(t).serveSSH()
	b.replay(b.examples("ssh.md", "console")[0])
}
