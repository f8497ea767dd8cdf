package remote

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

// grace is how long a command has between being asked to end and being killed.
const grace = 2 * time.Second

// group is the process group of a remote command.
//
// The protocol has signals, but many releases of OpenSSH drop them when the
// account is root. So root's shell first tells its process id, for kill.
type group struct {
	connection *Connection
	// mark starts the line with the id. It is empty where none is asked for.
	mark string
	id   atomic.Int64
}

func (c *Connection) newGroup() *group {
	if strings.HasPrefix(c.Login, "root@") {
		return &group{connection: c, mark: "tend-" + rand.Text() + "="}
	}
	return &group{connection: c}
}

// command returns what is sent to run a command. The inner sh makes it work in any login shell.
func (g *group) command(command string) string {
	if g.mark == "" {
		return command
	}
	return "sh -c 'echo " + g.mark + "$PPID >&2'; " + command
}

// unmarked takes the line with the id out of standard error, which comes in whole lines.
type unmarked struct {
	*group
	to io.Writer
}

func (u unmarked) Write(p []byte) (int, error) {
	before, rest, found := bytes.Cut(p, []byte(u.mark))
	digits, after, _ := bytes.Cut(rest, []byte("\n"))
	if id, err := strconv.Atoi(string(digits)); u.mark == "" || !found || err != nil || id <= 1 || !u.id.CompareAndSwap(0, int64(id)) {
		return u.to.Write(p)
	}
	_, err := u.to.Write(append(bytes.Clone(before), after...))
	return len(p), err
}

// end sends TERM and, unless the shell exits, KILL. It does not wait for a machine that is silent.
func (g *group) end(channel ssh.Channel, exited <-chan int) {
	for _, name := range []string{"TERM", "KILL"} {
		go g.signal(channel, name)
		select {
		case <-exited:
			return
		case <-time.After(grace):
		}
	}
}

func (g *group) signal(channel ssh.Channel, name string) {
	sent, err := channel.SendRequest("signal", true, ssh.Marshal(struct{ Name string }{name}))
	if id := g.id.Load(); !sent && err == nil && id != 0 {
		if session, err := g.connection.client().NewSession(); err == nil {
			_ = session.Run(fmt.Sprintf("sh -c 'kill -s %s -- -%d'", name, id)) // it may have ended meanwhile
			_ = session.Close()
		}
	}
}
