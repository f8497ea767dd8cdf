package remote

import (
	"cmp"
	"context"
	"io"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"tend/internal/base/fault"
	"tend/internal/process/proc"
)

// After its shell has exited, output is taken until it pauses for quietTime, or for at most drainTime.
const quietTime, drainTime = time.Second, 3 * time.Second

// Run runs a command in the account's shell until that exits, and returns the
// exit status. Its output is clean text. When ctx ends, the command is sent
// TERM and then KILL, and the error is ctx's.
func (c *Connection) Run(ctx context.Context, command string, output io.Writer) (int, error) {
	group := c.newGroup()
	channel, requests, err := c.start(ctx, group.command(command))
	if err != nil {
		return 0, err
	}
	exited, drained := make(chan int, 1), make(chan struct{})
	go awaitExit(requests, exited)
	shared := &sharedOutput{to: output, written: make(chan struct{}, 1)}
	defer shared.end()
	go func() {
		defer close(drained)
		var copying sync.WaitGroup
		copying.Go(func() { proc.CopyClean(shared, channel) })
		copying.Go(func() { proc.CopyClean(unmarked{group, shared}, channel.Stderr()) })
		copying.Wait()
	}()
	status, known := 0, true
	select {
	case status, known = <-exited:
		shared.drain(drained)
	case <-ctx.Done():
		err = ctx.Err()
		group.end(channel, exited)
	}
	go channel.Close() // on a dead connection it may block, and there is nothing to report
	select {
	case <-drained: // an unfinished last line comes only now
	case <-time.After(quietTime):
	}
	if !known {
		err = fault.New(fault.Failed, "the connection to %s ended before the command did. It may have taken effect, so check before you try again.", c.Host)
	}
	return status, err
}

func (c *Connection) start(ctx context.Context, command string) (channel ssh.Channel, requests <-chan *ssh.Request, err error) {
	if !c.answers(ctx) {
		return nil, nil, fault.New(fault.Unavailable, "the connection to %s was lost, and nothing was run. Try again.", c.Host)
	}
	err = c.within(ctx, loginTime, func() (err error) {
		channel, requests, err = c.client().OpenChannel("session", nil)
		if err != nil {
			return fault.New(fault.Unavailable, "%s opens no session (%v), and nothing was run. Try again later.", c.Host, err)
		}
		if accepted, err := channel.SendRequest("exec", true, ssh.Marshal(struct{ Command string }{command})); err != nil {
			return err
		} else if !accepted {
			_ = channel.Close()
			return fault.New(fault.Unavailable, "%s runs no commands for this account. Tell the user.", c.Host)
		}
		_ = channel.CloseWrite() // a quick command has closed the channel already
		return nil
	})
	return channel, requests, err
}

// awaitExit sends the status once the server tells it, and closes exited with the channel.
func awaitExit(requests <-chan *ssh.Request, exited chan<- int) {
	defer close(exited)
	told := false
	for request := range requests {
		var status struct{ Status uint32 }
		var signal struct {
			Name string
			Rest []byte `ssh:"rest"`
		}
		switch {
		case told:
		case request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &status) == nil:
			exited <- int(status.Status)
			told = true
		case request.Type == "exit-signal" && ssh.Unmarshal(request.Payload, &signal) == nil:
			numbers := map[string]int{"HUP": 1, "INT": 2, "QUIT": 3, "ILL": 4, "ABRT": 6, "FPE": 8, "KILL": 9, "SEGV": 11, "PIPE": 13, "ALRM": 14, "TERM": 15}
			exited <- 128 + cmp.Or(numbers[signal.Name], 127)
			told = true
		}
		_ = request.Reply(false, nil) // only a keep-alive wants one
	}
}

// sharedOutput takes both streams, and nothing once the call is over.
type sharedOutput struct {
	mu      sync.Mutex
	to      io.Writer
	written chan struct{}
}

func (o *sharedOutput) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	select {
	case o.written <- struct{}{}:
	default:
	}
	return o.to.Write(p)
}

func (o *sharedOutput) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.to = io.Discard
}

// drain waits for the output that is still on its way, but not for what the command left running.
func (o *sharedOutput) drain(drained <-chan struct{}) {
	for limit := time.After(drainTime); ; {
		select {
		case <-o.written:
			continue
		case <-drained:
		case <-limit:
		case <-time.After(quietTime):
		}
		return
	}
}
