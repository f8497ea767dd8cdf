package process

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tend/internal/base/fault"
	"tend/internal/process/proc"
	"tend/internal/tool"
)

const (
	maxCode = 1 << 20
	// breakTime is how long interrupted code has to stop before its process is ended.
	breakTime = 3 * time.Second
)

type evalInput struct {
	Code        string  `json:"code,omitempty"`
	Reset       bool    `json:"reset,omitempty" jsonschema:"forget all state first"`
	Timeout     float64 `json:"timeout,omitempty" min:"0" jsonschema:"seconds, default 120"`
	Unsandboxed bool    `json:"unsandboxed,omitempty" jsonschema:"with reset, if the sandbox blocked it"`
}

// evalRequest is a line for a driver. The driver runs the code, and then prints
// a line feed and a line with the mark and 0, or 1 if the code raised an error.
type evalRequest struct {
	Code string `json:"code"`
	Mark string `json:"mark"`
}

// interpreter is a language whose process lasts between calls.
type interpreter struct {
	// locate returns what the person is told runs the code, and the command of the driver.
	locate func(root string) (name string, argv []string)

	// busy is held while code runs.
	busy    sync.Mutex
	current atomic.Pointer[session]
}

type session struct {
	name string
	*proc.Process
}

func (i *interpreter) plan(_ context.Context, env *tool.Env, in evalInput) (tool.Proposal, error) {
	switch blank := strings.TrimSpace(in.Code) == ""; {
	case blank && in.Reset:
		reset := func(context.Context) error {
			i.replace(nil)
			return nil
		}
		return tool.Keep{Apply: reset, Result: answer("[the state is reset]", tool.CommandData{})}, nil
	case blank:
		return nil, fault.New(fault.Invalid, "there is no code. Give some, or reset.")
	case len(in.Code) > maxCode:
		return nil, fault.New(fault.TooLarge, "the code is longer than 1 MiB. Write it to a file and load that.")
	}
	invocation := &tool.Invocation{Kind: tool.Code, Script: in.Code, Timeout: limit(in.Timeout, defaultSeconds), Unsandboxed: in.Unsandboxed}
	last, remark := i.current.Load(), ""
	if last != nil && !last.Exited() && !in.Reset {
		if in.Unsandboxed && last.Confined {
			return nil, fault.New(fault.Invalid, "%s is running in the sandbox, and cannot leave it. Pass reset as well, which loses its state.", last.name)
		}
		invocation.Receiver, invocation.ReceiverName = last.Process, last.name
	} else {
		invocation.Program.Streams = proc.Fed
		invocation.ReceiverName, invocation.Program.Argv = i.locate(env.Files.Root)
		if last != nil && !in.Reset {
			remark = fmt.Sprintf("[%s had ended (%s), so earlier state is gone]\n", last.name, last.State())
		}
	}
	invocation.Then = func(ctx context.Context, running tool.Running) (tool.Proposal, error) {
		i.busy.Lock()
		defer i.busy.Unlock()
		s := &session{invocation.ReceiverName, running.Process}
		if invocation.Receiver == nil {
			i.replace(s)
		}
		_, _ = io.WriteString(running.Output, remark)
		proposal, err := s.evaluate(ctx, in.Code, running.Output, invocation.Timeout)
		if s.Exited() {
			i.replace(nil) // the result says so
		}
		return proposal, err
	}
	return *invocation, nil
}

func (i *interpreter) replace(next *session) {
	if old := i.current.Swap(next); old != nil {
		_ = old.Close()
	}
}

func (s *session) evaluate(ctx context.Context, code string, output io.Writer, patience time.Duration) (tool.Proposal, error) {
	request := evalRequest{Code: code, Mark: rand.Text()}
	reply := &evalReply{out: output, mark: []byte("\n" + request.Mark), status: make(chan int, 1)}
	defer s.Log.Follow(reply)()
	go func() { _ = json.NewEncoder(s.Stdin).Encode(request) }() // if this fails, the process has ended
	select {
	case status := <-reply.status:
		return answer([]string{"[done]", "[error; the state is kept]"}[status], tool.CommandData{Exit: &status}), nil
	case <-s.Done():
		status, _ := s.Status()
		return answer(fmt.Sprintf("[%s ended, and its state is gone]\n[exit %d]", s.name, status), tool.CommandData{Exit: &status}), nil
	case <-ctx.Done():
	}
	s.Interrupt()
	state := "It had to be ended, so the state is gone."
	select {
	case <-reply.status:
		state = "The state is kept."
	case <-s.Done():
	case <-time.After(breakTime):
		_ = s.Close()
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, fault.New(fault.Timeout, "the code was interrupted after %s. Give it a longer timeout if it needs one. %s", patience, state)
	}
	return nil, fault.New(fault.Failed, "the user interrupted the code. %s", state)
}

// evalReply passes output on, without the mark. A log writes whole lines, so no mark is split.
type evalReply struct {
	out    io.Writer
	mark   []byte
	status chan int
	// held is a final line feed, which may turn out to be the mark's.
	held []byte
}

func (r *evalReply) Write(p []byte) (int, error) {
	output, rest, marked := bytes.Cut(append(r.held, p...), r.mark)
	r.held = nil
	if !marked && bytes.HasSuffix(output, []byte("\n")) {
		output, r.held = output[:len(output)-1], []byte("\n")
	}
	_, err := r.out.Write(output)
	if status, later, _ := bytes.Cut(rest, []byte("\n")); marked && len(r.status) == 0 {
		_, err = r.out.Write(later)
		r.status <- bytes.Count(status[:min(len(status), 2)], []byte("1"))
	}
	return len(p), err
}
