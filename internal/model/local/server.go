package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/process/proc"
)

// Server is a running llama-server.
type Server struct {
	// URL is the base URL of its compatible API.
	URL *url.URL
	// Key keeps other users and web pages from using it.
	Key string
	// Model is the model file's name without its extension.
	Model string

	process *exec.Cmd
	log     logTail
	// exited is closed when the process is gone and its log is complete.
	exited chan struct{}
}

func launch(ctx context.Context, program, file string, o Options) (*Server, error) {
	port, err := freePort()
	if err != nil {
		return nil, fault.New(fault.Failed, "no loopback port for %s: %v. Check the firewall or sandbox around tend.", programName, err)
	}
	s := &Server{
		URL:    &url.URL{Scheme: "http", Host: "127.0.0.1:" + port, Path: "/v1"},
		Key:    rand.Text(),
		Model:  strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)),
		exited: make(chan struct{}),
	}
	// One slot gets the whole window and keeps its prompt cache from step to step.
	s.process = o.Environment.Command(context.WithoutCancel(ctx), program, "--model", file, "--host", "127.0.0.1", "--port", port,
		"--ctx-size", strconv.Itoa(cmp.Or(o.Window, defaultWindow)), "--parallel", "1", "--jinja")
	s.process.Env = append(s.process.Env, "LLAMA_API_KEY="+s.Key) // arguments are public
	s.process.Stdout, s.process.Stderr = &s.log, &s.log
	s.process.WaitDelay = time.Second

	fmt.Fprintf(o.Progress, "Loading %s.\n", s.Model)
	release, err := proc.StartTethered(s.process)
	if err != nil {
		return nil, fault.New(fault.Failed, "cannot start %s: %v. Install llama.cpp again.", program, err)
	}
	go func() {
		_ = s.process.Wait() // Crash reports the state
		release()
		close(s.exited)
	}()
	if err := s.awaitModel(ctx); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func freePort() (string, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}

// awaitModel has no time limit: a large model on a slow disk takes minutes.
func (s *Server) awaitModel(ctx context.Context) error {
	for !s.healthy(ctx) {
		select {
		case <-s.exited:
			return s.Crash()
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(25 * time.Millisecond):
		}
	}
	return nil
}

func (s *Server) healthy(ctx context.Context) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+s.URL.Host+"/health", nil)
	if err != nil {
		return false
	}
	request.Close = true
	response, err := (&http.Client{Timeout: 2 * time.Second}).Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// Stop ends the server and waits until it is gone. It has nothing to save, so it is killed.
func (s *Server) Stop() {
	_ = s.process.Process.Kill() // fails if it is gone already
	<-s.exited
}

// Crash says why the server has exited, or returns nil if it is running.
func (s *Server) Crash() error {
	select {
	case <-s.exited:
		return fault.New(fault.Failed, "%s stopped (%s). If memory ran out, use a smaller --context-window or --model; "+
			"if it does not know the model, update llama.cpp. Its log ends:\n%s", programName, s.process.ProcessState, s.log.lastLines())
	default:
		return nil
	}
}
