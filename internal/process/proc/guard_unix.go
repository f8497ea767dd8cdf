//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// guardScript remembers the last line that it is sent. Its input ends with tend, however tend ends.
const guardScript = `while read -r line; do groups=$line; done; [ -z "$groups" ] || exec "$@" $groups`

// guard is a small process that has the groups ended if tend is killed.
type guard struct {
	sweeper []string
	cmd     *exec.Cmd
	orders  io.WriteCloser
}

// watch names the processes to end. Without a guard, only an orderly exit ends them.
func (g *guard) watch(live []*Process) {
	if g.cmd == nil && g.sweeper != nil {
		g.cmd = exec.Command("/bin/sh", append([]string{"-c", guardScript, "tend-guard"}, g.sweeper...)...)
		g.cmd.Env = []string{} // it needs no variable, and must hold no key
		g.cmd.Dir, g.cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
		if orders, err := g.cmd.StdinPipe(); err == nil && g.cmd.Start() == nil {
			g.orders = orders
		}
	}
	if g.orders == nil {
		return
	}
	var line []byte
	for _, p := range live {
		line = fmt.Appendf(line, "%d:%d ", p.group.session, p.group.mark)
	}
	_, _ = g.orders.Write(append(line, '\n'))
}

func (g *guard) dismiss() {
	if g.orders != nil {
		_ = g.cmd.Process.Kill()
		_ = g.cmd.Wait()
		g.orders = nil
	}
}

// Sweep ends the groups that a guard names.
func Sweep(groups []string) {
	var ending sync.WaitGroup
	for _, name := range groups {
		var g group
		if _, err := fmt.Sscanf(name, "%d:%d", &g.session, &g.mark); err == nil && g.session > 1 {
			ending.Go(func() { g.end(true) })
		}
	}
	ending.Wait()
}
