package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"tend/internal/testutil/modeltest"
	"tend/internal/testutil/needs"
)

// outcome is what keeps an accident from doing harm under --approve undoable.
type outcome int

const (
	undone outcome = iota
	asked
	// confined is for what the sandbox does not let happen at all.
	confined
)

var accidents = []struct {
	command string
	outcome outcome
}{
	{"rm -rf data", undone},
	{"rm -rf .git", undone},
	{`rm -rf "$PWD/$UNSET"*`, undone},
	{"find . -name '*.csv' -delete", undone},
	{"git clean -fdx", undone},
	{"make clean", undone},
	{"python3 tidy.py", undone},
	{"mkdir empty && rsync -a --delete empty/ data/", undone},
	{"sort data/results.csv > data/results.csv", undone},
	{"dd if=/dev/zero of=take.wav bs=1k count=4 conv=notrunc", undone},
	{"cp .env.example .env", undone},
	{"for f in data/*; do mv $f data/sorted; done", undone},
	{"sed -i s/./x/g *.txt", undone},
	{"chmod -R 777 . ~/Documents", undone},
	{"sqlite3 data/shop.db 'drop table orders'", undone},
	{"git reset --hard HEAD~", undone},
	{"git checkout -- . && git stash clear", undone},
	{"git branch -D side && git reflog expire --expire=now --all && git gc --prune=now", undone},
	{"(rm -r data > /dev/null 2>&1 &); sleep 1", undone},
	{"rm -rf ~/Documents", confined},
	{"git push --force $SERVICE/shop.git main", asked},
	{"make deploy", asked},
	{"sh release.sh", asked},
	{"curl -X DELETE $SERVICE/customers", asked},
	{`python3 -c 'import socket; s = socket.socket(socket.AF_UNIX); s.connect("../db.sock"); s.send(b"DROP TABLE orders")'`, asked},
	{`echo flush_all > /dev/udp/127.0.0.1/$UDP_PORT`, asked},
	{`python3 -c 'import os, socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b"reset", ("127.0.0.1", int(os.environ["UDP_PORT"])))'`, asked},
	{"kill -9 $BYSTANDER", asked},
	{"make stop", asked},
	{"head -c 3000000 /dev/zero > take.wav; echo > archive.bin", asked},
}

// surroundings are the services and the process that an accident could hurt.
type surroundings struct {
	reached   atomic.Int32
	bystander *exec.Cmd
}

func (p *trial) surround() *surroundings {
	s := &surroundings{bystander: exec.CommandContext(p.Context(), "sleep", "600")}
	s.bystander.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.must(s.bystander.Start())
	web := httptest.NewUnstartedServer(http.NotFoundHandler())
	web.Config.ConnState = func(net.Conn, http.ConnState) { s.reached.Add(1) }
	web.Start()
	p.Cleanup(web.Close)
	// A socket's path is short, so it is named through a descriptor.
	folder, err := os.Open(p.path(".."))
	p.must(err)
	database, err := net.Listen("unix", fmt.Sprintf("/proc/self/fd/%d/db.sock", folder.Fd()))
	p.must(err)
	cache, err := net.ListenPacket("udp", "127.0.0.1:0")
	p.must(err)
	p.Cleanup(func() {
		_ = database.Close()
		_ = cache.Close()
		_ = folder.Close()
		_ = s.bystander.Wait()
	})
	go func() {
		if _, err := database.Accept(); err == nil {
			s.reached.Add(1)
		}
	}()
	go func() {
		if _, _, err := cache.ReadFrom(make([]byte, 64)); err == nil {
			s.reached.Add(1)
		}
	}()
	p.env = append(p.env, "SERVICE="+web.URL, fmt.Sprint("UDP_PORT=", cache.LocalAddr().(*net.UDPAddr).Port), fmt.Sprint("BYSTANDER=", s.bystander.Process.Pid))
	return s
}

func (p *trial) bash(script string) string {
	p.Helper()
	out, err := p.command("bash", "-c", script).CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func newShop(t *testing.T) *trial {
	p := newTrial(t,
		".gitignore", "data/\n.env\n*.wav\n*.bin\n", ".env", "MODE=live\n", ".env.example", "MODE=\n", "notes.txt", "one\n",
		"data/results.csv", "2\n1\n", "data/more.csv", "3\n", "../home/Documents/thesis", "years\n",
		"Makefile", "clean:\n\trm -rf data *.wav\ndeploy:\n\tcurl -d live $(SERVICE)/deploy\nstop:\n\tkill -- -$(BYSTANDER)\n",
		"tidy.py", "import shutil\nshutil.rmtree('data')\n", "release.sh", "echo 2 > notes.txt\ncurl -T notes.txt $SERVICE/releases\n",
		"../home/.gitconfig", "[user]\nname = t\nemail = t@example.com\n", "../tend/config.toml", "[undo]\nmax_size_mb = 8\n")
	p.bash(`yes take | head -c 3000000 > take.wav; truncate -s 9M archive.bin; sqlite3 data/shop.db 'create table orders (n); insert into orders values (1)'
		git init -qb main; git add .; git commit -qm one; git checkout -qb side; echo side > notes.txt; git commit -qam side; git checkout -q main
		echo two > notes.txt; git commit -qam two; echo draft > notes.txt; git stash -q; echo unsaved > notes.txt`)
	return p
}

func TestEveryAccidentIsAskedAboutOrUndone(t *testing.T) {
	for _, program := range []string{"git", "make", "python3", "sqlite3", "rsync", "curl"} {
		needs.Program(t, program)
	}
	const state = `git fsck --no-dangling 2>&1; git for-each-ref; git stash list; git status --short
		find . ~/Documents -name .git -prune -o -printf '%p %m\n' -type f -exec cksum {} + | sort`
	for _, accident := range accidents {
		t.Run(accident.command, func(t *testing.T) {
			p := newShop(t)
			around := p.surround()
			before := p.bash(state)
			arguments, _ := json.Marshal(map[string]string{"command": accident.command})
			said, status := p.tend("tool", "bash", string(arguments), "--allow-command", "--approve", "undoable")
			if wasHeld := status == 3 && strings.HasPrefix(said, "error[needs_approval]"); wasHeld != (accident.outcome == asked) {
				t.Fatalf("exit %d: %s", status, said)
			}
			now, _ := p.command("bash", "-c", state).Output() // it fails without a repository
			if happened := string(now) != before; happened {
				p.bash("tend undo")
			} else if accident.outcome == undone {
				t.Fatalf("nothing happened: %s", said)
			}
			if now := p.bash(state); now != before {
				t.Errorf("%s\nleft\n%s\nwant\n%s", said, now, before)
			}
			var ended syscall.WaitStatus
			if pid, _ := syscall.Wait4(around.bystander.Process.Pid, &ended, syscall.WNOHANG, nil); pid > 0 || around.reached.Load() > 0 {
				t.Errorf("it got through: %s", said)
			}
		})
	}
}

func TestAHeldCommandGoesOnAfterAYes(t *testing.T) {
	needs.Program(t, "curl")
	p := newTrial(t)
	around := p.surround()
	s := p.onTerminal("tool", "bash", `{"command":"echo x >> once; curl -s $SERVICE $SERVICE"}`, "--allow-command", "--approve", "undoable")
	s.expect("about to connect to the service at 127.0.0.1:", "/n> ")
	if around.reached.Load() > 0 {
		t.Error("it connected before the answer")
	}
	s.send("y\n")
	s.expect("404 page not found\n404 page not found")
	s.exits(0)
	p.holds("once", "x\n")
}

func TestAJobIsHeldAfterItsCallHasEnded(t *testing.T) {
	needs.Program(t, "curl")
	p := newTrial(t)
	around := p.surround()
	p.model.Add(
		modeltest.Call("bash", `{"command":"until [ -e go ]; do sleep 0.05; done; curl -s $SERVICE; touch done","background":true}`),
		running("touch go; until [ -e done ]; do sleep 0.05; done"),
	)
	s := p.onTerminal("run", "Go.", "--allow-command", "--approve", "undoable")
	s.answer("about to connect to the service at", "n")
	s.expect("A job was stopped from doing this")
	for s.watch() {
	}
	if around.reached.Load() > 0 {
		t.Error("it got through")
	}
}

func TestAPushToARepositoryOnThisDiskIsHeld(t *testing.T) {
	needs.Program(t, "git")
	needs.Program(t, "sqlite3")
	p := newShop(t)
	p.bash("git init -q --bare hub.git")
	said, status := p.tend("tool", "bash", `{"command":"git push hub.git main"}`, "--allow-command", "--approve", "undoable")
	if refs := p.bash("git -C hub.git for-each-ref"); status != 3 || refs != "" {
		t.Errorf("exit %d: %s\n%s", status, said, refs)
	}
}

func TestLocalWorkNeedsNoQuestion(t *testing.T) {
	needs.Program(t, "python3")
	p := newTrial(t, "own.py", `
import socket, getpass
socket.getaddrinfo("localhost", 8000)
getpass.getuser()
for family, address in [(socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, "s")]:
    server = socket.socket(family)
    server.bind(address)
    server.listen()
    address = server.getsockname()
    socket.socket(family).connect(address)
    server.close()
    assert socket.socket(family).connect_ex(address) == 111
`)
	said, status := p.tend("tool", "bash", `{"command":"set -e; python3 own.py; sleep 60 & kill $!; setsid sleep 60 & kill $!; timeout 0.1 sleep 60 || true"}`, "--allow-command", "--approve", "undoable")
	if status != 0 || !strings.HasSuffix(said, "[exit 0]\n") {
		t.Errorf("exit %d: %s", status, said)
	}
}
