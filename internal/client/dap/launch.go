package dap

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	protocol "github.com/google/go-dap"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/process/proc"
)

// launchTime bounds building and starting a program.
const launchTime = 5 * time.Minute

// Launch takes over a process that was started with the adapter's command, and
// sets the program going. It ends the session before it.
func (d *Debugger) Launch(ctx context.Context, adapter Adapter, process *proc.Process, program Program, breakpoints []Breakpoint) (*Session, error) {
	d.Close()
	limited, cancel := context.WithTimeout(ctx, launchTime)
	defer cancel()
	s := &Session{adapter: adapter, Process: process, news: make(chan struct{})}
	err := s.launch(limited, program, d.root, breakpoints)
	if err == nil {
		d.replace(s)
		return s, nil
	}
	s.End()
	switch output, _ := s.NewOutput(); {
	case ctx.Err() != nil:
		return nil, fault.New(fault.Failed, "interrupted by the user.")
	case limited.Err() != nil:
		return nil, fault.New(fault.Timeout, "%s did not start the program within %s, and was ended.", adapter.Name, launchTime)
	case errors.Is(err, errGone):
		return nil, fault.New(fault.Failed, "%s ended before the program started.%s", adapter.Name, s.lastWords())
	default:
		return nil, fault.New(fault.Failed, "%s could not start the program: %v\n%s", adapter.Name, err, text.Tail(output, 4000))
	}
}

func (s *Session) launch(ctx context.Context, program Program, root string, breakpoints []Breakpoint) (err error) {
	s.scratch, err = os.MkdirTemp(s.Process.TempDir, "tend-debug-")
	if err != nil {
		return err
	}
	var conn io.ReadWriteCloser = struct {
		io.Reader
		io.WriteCloser
	}{s.Process.Stdout, s.Process.Stdin}
	if s.adapter.listens {
		conn, err = dial(ctx, s.Process)
		if err != nil {
			return err
		}
	}
	s.client = newClient(conn, s.hear)
	hello := protocol.InitializeRequestArguments{
		ClientID: "tend", AdapterID: s.adapter.Name, PathFormat: "path", LinesStartAt1: true, ColumnsStartAt1: true, SupportsVariableType: true,
	}
	if err := s.client.call(ctx, "initialize", hello, &s.capabilities); err != nil {
		return err
	}
	// Some adapters answer the launch at once, and others after the configuration.
	launching, launched := s.client.start("launch", s.adapter.request(program, root, s.scratch)), make(chan error, 1)
	go func() {
		err := s.client.finish(ctx, launching, nil)
		launched <- err
		s.update(func() { s.initialised = s.initialised || err != nil })
	}()
	if err := s.await(ctx, func() bool { return s.initialised }); err != nil {
		return cmp.Or(<-launched, err)
	}
	if len(launched) > 0 {
		if err := <-launched; err != nil {
			return err
		}
		launched <- nil
	}
	if err := s.configure(ctx, breakpoints); err != nil {
		return err
	}
	return <-launched
}

func (s *Session) configure(ctx context.Context, breakpoints []Breakpoint) error {
	for command, arguments := range s.adapter.prelude {
		_ = s.client.call(ctx, command, arguments, nil)
	}
	if err := s.setBreakpoints(ctx, breakpoints); err != nil {
		return err
	}
	var usual protocol.SetExceptionBreakpointsArguments
	for _, filter := range s.capabilities.ExceptionBreakpointFilters {
		if filter.Default {
			usual.Filters = append(usual.Filters, filter.Filter)
		}
	}
	if usual.Filters != nil {
		if err := s.client.call(ctx, "setExceptionBreakpoints", usual, nil); err != nil {
			return err
		}
	}
	if !s.capabilities.SupportsConfigurationDoneRequest {
		return nil
	}
	return s.client.call(ctx, "configurationDone", struct{}{}, nil)
}

// dial connects to the address at the end of the adapter's first line.
func dial(ctx context.Context, process *proc.Process) (net.Conn, error) {
	defer context.AfterFunc(ctx, func() { _ = process.Close() })()
	reader := bufio.NewReader(process.Stdout)
	line, err := reader.ReadSlice('\n')
	if err != nil {
		return nil, errGone
	}
	said := strings.TrimSpace(string(line))
	address, err := netip.ParseAddrPort(said[strings.LastIndexByte(said, ' ')+1:])
	if err != nil || !address.Addr().IsLoopback() {
		return nil, fmt.Errorf("it printed %q, and not a loopback address", text.Clip(said, 200))
	}
	go io.Copy(io.Discard, reader) //nolint:errcheck // it only keeps the pipe from filling
	return new(net.Dialer).DialContext(ctx, "tcp", address.String())
}
