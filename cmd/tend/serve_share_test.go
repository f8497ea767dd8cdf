//go:build unix

package main

import (
	"io"
	"os"
	"os/user"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"tend/internal/testutil/modeltest"
	"tend/internal/testutil/needs"
)

// share types a /share line in a plain conversation, and returns the id and the socket.
func (s *seat) share(line string) (id, socket string) {
	s.Helper()
	s.say(line)
	from := s.seen
	s.expect("The socket is ", ".sock")
	found := regexp.MustCompile(`(?s)tend join (\w+).*The socket is (.*)`).FindStringSubmatch(s.shown[from:s.seen])
	return found[1], found[2]
}

func (p *trial) guestFromManual() *seat {
	return p.startOnTerminal(p.command("sh", "-c", "exec "+p.examples("sharing.md", "sh")[0]))
}

func TestSharingLetsAGuestWatchAndOnlyTheHostAnswer(t *testing.T) {
	p := newTrial(t, "notes.txt", "for the host\n")
	write := modeltest.Call("write", `{"path": "a.txt", "content": "new\n"}`)
	p.model.Add(modeltest.Text("Earlier \x1b[2J."), write, modeltest.Text("Stopped."), write, modeltest.Text("Still no."), write, modeltest.Text("Done."))
	host := p.onTerminal()
	host.say("Hello")
	_, socket := host.share("/share")
	if info, err := os.Stat(socket); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the socket is %v, %v", info, err)
	}
	guest := p.guestFromManual()
	guest.expect("only watch", "host> Hello", `Earlier \x1b[2J.`, "Sam has joined")
	guest.send("Too soon\n")
	guest.expect("Not sent")

	host.share("/share send")
	host.say("Write it")
	guest.expect("may send", "host> Write it", "* write a.txt", "+new", "Waiting for the host")
	guest.send("y\n")
	host.answer("+new", "n")
	// The guest's line was a message, whose turn meets the host's denial.
	guest.expect("The host said no", "Sam (guest)> y", "already said no", "Still no.")
	p.lacks("a.txt")
	host.expect("[Sam] y", "Still no.")
	host.say("Now you may")
	host.answer("+new", "y")
	guest.expect("The host said yes", "Done.")

	p.model.Add(modeltest.Text("Heard."), modeltest.Text("Heard again."))
	guest.send("/undo\n@notes.txt \u202e\u009b2J\n")
	host.expect("[Sam] /undo", `[Sam] @notes.txt \u202e\u009b2J`, "Heard again.")
	p.holds("a.txt", "new\n")
	if said := p.model.Last().Said("user"); said[len(said)-1] != `[from the guest Sam] @notes.txt \u202e\u009b2J` || strings.Contains(guest.shown, "\x1b") {
		t.Errorf("the model got %q, and the guest %q", said, guest.shown)
	}
	host.quit()
	guest.expect("stopped sharing")
	guest.exits(0)
	if _, err := os.Stat(socket); err == nil {
		t.Error("the socket was left behind")
	}
}

func TestSharingFromTheConsole(t *testing.T) {
	p := newTrial(t)
	p.model.Add(modeltest.Call("write", `{"path": "a.txt", "content": "new\n"}`), modeltest.Text("Written."))
	command := p.command("tend", "--approve", "edits")
	command.Env = append(command.Env, "TERM=xterm")
	host := p.startOnTerminal(command)
	p.must(pty.Setsize(host.terminal, &pty.Winsize{Rows: 40, Cols: 200}))
	host.expect(modeltest.Model)
	host.send("/share send")
	host.expect("send")
	host.send("\r")
	host.expect("socket")
	go func() { _, _ = io.Copy(io.Discard, host.terminal) }()
	guest := p.guestFromManual()
	guest.expect("may send")
	guest.send("Write it\n")
	guest.expect("Sam (guest)> Write it", "auto-approved", "+new", "Written.")
	if history, _ := p.tend("history"); !strings.Contains(history, "guest Sam") {
		t.Errorf("the history is\n%s", history)
	}
	p.must(host.process.Process.Kill())
	guest.expect("connection to the host was lost")
	guest.exits(1)
	after := p.onTerminal("join")
	after.expect("no conversation is shared")
	after.exits(1)
}

func TestJoiningOneOfSeveral(t *testing.T) {
	p := newTrial(t, "../outside/keep", "")
	here, there := p.onTerminal(), p.onTerminal("--cwd", "../outside")
	here.share("/share")
	id, _ := there.share("/share")
	for args, want := range map[string]string{"": "project, with", id[:7]: "outside, with", "--cwd=../home": "several conversations", "nobody": "neither a socket"} {
		p.onTerminal(strings.Fields("join " + args)...).expect(want)
	}
	there.say("/share off")
	there.expect("not shared now")
	p.onTerminal("join", id).expect("neither a socket")
	there.quit()
	here.quit()
}

func TestJoiningThroughSSH(t *testing.T) {
	p := newTrial(t)
	needs.Program(t, "ssh")
	sshd := needs.Program(t, "/usr/sbin/sshd")
	account, err := user.Current()
	p.must(err)
	if os.Geteuid() == 0 {
		p.must(os.MkdirAll("/run/sshd", 0o755)) // as root, sshd does not start without it
	}
	key := p.path("../home/key")
	p.must(p.command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
	p.save("../home/sshd_config", "HostKey "+key+"\nAuthorizedKeysFile "+key+".pub\nStrictModes no\nPidFile none\n")
	// The colleague's machine is an sshd on ssh's own pipes.
	p.save("../home/ssh_config", "ProxyCommand "+sshd+" -i -f "+p.path("../home/sshd_config")+"\nIdentityFile "+key+
		"\nIdentitiesOnly yes\nBatchMode yes\nStrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n")
	theirs, err := os.MkdirTemp("/tmp", "sam") //nolint:usetesting // a socket needs a short path
	p.must(err)
	defer os.RemoveAll(theirs)

	host := p.onTerminal()
	_, socket := host.share("/share")
	forward := strings.NewReplacer("ssh -N", "exec ssh -v -F ../home/ssh_config -N", "/home/sam", theirs, "SOCKET", socket, "sam@", account.Username+"@")
	p.startOnTerminal(p.command("sh", "-c", forward.Replace(p.examples("sharing.md", "sh")[1]))).expect("remote forward success")
	guest := p.onTerminal("join", theirs+"/tend.sock")
	p.model.Add(modeltest.Text("From afar."))
	guest.expect("has joined")
	host.say("Hello")
	guest.expect("From afar.")
	host.quit()
	guest.exits(0)
}
