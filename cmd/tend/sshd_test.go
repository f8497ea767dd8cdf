package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"tend/internal/testutil/needs"
)

// sshBox is a real sshd on loopback. Its account's home is the folder ../box.
type sshBox struct {
	*trial
	port   int
	logins atomic.Int32
}

// onBox opens every gate for the host that the configuration calls box.
const onBox = everyFlag + " --allow-host box"

func (p *trial) serveSSHSample() string {
	p.serveSSH()
	return "box"
}

// serveSSH also gives the user a key, a known_hosts and a configuration for it.
func (p *trial) serveSSH() *sshBox {
	const sshd = "/usr/sbin/sshd"
	needs.Program(p.T, sshd)
	needs.Program(p.T, "ssh-keygen")
	if os.Getuid() == 0 && runtime.GOOS == "linux" {
		p.must(os.MkdirAll("/run/sshd", 0o755)) // as root, it does not start without
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	p.must(err)
	b := &sshBox{trial: p, port: listener.Addr().(*net.TCPAddr).Port}
	p.shell(`mkdir -p ../box ../sshd ~/.ssh
		for key in ../sshd/ed25519 ~/.ssh/box; do ssh-keygen -q -t ed25519 -N '' -f $key; done
		ssh-keygen -q -t ecdsa -N '' -f ../sshd/ecdsa; cp ~/.ssh/box.pub ../sshd/authorized`)
	b.knows("ed25519")
	b.configure("")
	p.save("../sshd/config", strings.NewReplacer("SSHD", p.path("../sshd"), "BOX", p.path("../box"), "PORT", fmt.Sprint(b.port)).Replace(`
		HostKey SSHD/ed25519
		HostKey SSHD/ecdsa
		AuthorizedKeysFile SSHD/authorized
		StrictModes no
		PasswordAuthentication no
		KbdInteractiveAuthentication no
		PermitUserRC no
		PermitOpen 127.0.0.1:PORT
		SetEnv HOME=BOX
		Subsystem sftp internal-sftp -d BOX
	`))
	template := p.command(sshd) // made now, as a test may change its environment later
	var running sync.WaitGroup
	running.Go(func() {
		// One sshd for each connection, as under inetd, needs no race for a free port.
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			b.logins.Add(1)
			socket, _ := conn.(*net.TCPConn).File()
			server := exec.CommandContext(p.Context(), sshd, "-i", "-e", "-f", p.path("../sshd/config"))
			server.Dir, server.Env = template.Dir, template.Env
			if server.Stdin, server.Stdout = socket, socket; server.Start() == nil {
				running.Go(func() { _ = server.Wait() })
			}
			_, _ = conn.Close(), socket.Close()
		}
	})
	p.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	return b
}

func (p *trial) shell(script string) {
	p.Helper()
	if out, err := p.command("sh", "-ec", script).CombinedOutput(); err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// knows makes one of the keys in ../sshd the only known one.
func (b *sshBox) knows(key string) {
	b.shell(fmt.Sprintf(`echo "[127.0.0.1]:%d $(cat ../sshd/%s.pub)" >~/.ssh/known_hosts`, b.port, key))
}

// configure writes ~/.ssh/config, where the first value of a setting counts.
func (b *sshBox) configure(first string) {
	b.save("../home/.ssh/config", fmt.Sprintf("%s\nHost *\n  HostName 127.0.0.1\n  Port %d\nHost box inner\n  IdentityFile ~/.ssh/box\n", first, b.port))
}
