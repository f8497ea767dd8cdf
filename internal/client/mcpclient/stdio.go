package mcpclient

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tend/internal/base/text"
	"tend/internal/config"
	"tend/internal/process/proc"
)

func (s *Server) folder() string {
	if filepath.IsAbs(s.Config.Cwd) {
		return s.Config.Cwd
	}
	return filepath.Join(s.options.Root, s.Config.Cwd)
}

// program finds the server's command.
func (s *Server) program() (string, error) {
	command := s.Config.Command
	if info, err := os.Stat(s.folder()); err != nil || !info.IsDir() {
		return "", s.unavailable("is to run in %s, which is not a folder. Correct its cwd in %s.", s.folder(), s.file())
	}
	var candidates []string
	if bare := filepath.Base(command) == command; bare {
		// People set PATH in the entry so that its command is found.
		for _, folder := range filepath.SplitList(string(s.Config.Env["PATH"])) {
			candidates = append(candidates, filepath.Join(folder, command))
		}
		candidates = append(candidates, command)
	} else if filepath.IsAbs(command) {
		candidates = []string{command}
	} else {
		candidates = []string{filepath.Join(s.folder(), command)}
	}
	for _, candidate := range candidates {
		if found, err := exec.LookPath(candidate); err == nil {
			return found, nil
		}
	}
	if strings.Contains(command, " ") && len(s.Config.Args) == 0 {
		return "", s.unavailable("has the command %q, which is no program. In %s, give the program alone, and the rest as args.", command, s.file())
	}
	return "", s.unavailable("needs %s, which is not installed or not executable. Install it, or correct %s.", command, s.file())
}

func (s *Server) startProcess(l *link) (mcp.Transport, error) {
	program, err := s.program()
	if err != nil {
		return nil, err
	}
	spec := proc.Spec{Argv: []string{program}, Dir: s.folder(), Streams: proc.Piped}
	for _, arg := range s.Config.Args {
		spec.Argv = append(spec.Argv, string(arg))
	}
	if strings.Contains(strings.Join(spec.Argv, " ")+spec.Dir, ".tend") {
		spec.Env = append(spec.Env, config.NoBytecode)
	}
	for name, value := range s.Config.Env {
		spec.Env = append(spec.Env, name+"="+string(value))
	}
	l.process, err = s.options.Start(spec)
	if err != nil {
		return nil, err
	}
	messages, sink := io.Pipe()
	context.AfterFunc(l.life, func() { _ = errors.Join(sink.Close(), l.process.Close()) })
	go l.relay(sink)
	return &mcp.IOTransport{Reader: messages, Writer: l.process.Stdin, MaxLineLength: -1}, nil
}

// relay passes on the lines that are messages. Many servers also log to standard output, which would end the session.
func (l *link) relay(sink io.WriteCloser) {
	defer sink.Close()
	lines := bufio.NewScanner(l.process.Stdout)
	lines.Buffer(nil, maxMessage)
	for l.alive() && lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		var message struct{ JSONRPC, Method string }
		isMessage := json.Unmarshal(line, &message) == nil && message.JSONRPC == "2.0"
		if !isMessage || message.Method != "" {
			l.countUnasked()
		}
		if isMessage {
			_, _ = sink.Write(append(line[:len(line):len(line)], '\n')) // it fails once the session has ended
		} else if len(line) > 0 {
			l.mu.Lock()
			l.stray = text.Valid(string(line[:min(len(line), 200)]))
			l.mu.Unlock()
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		l.end(errTooLong)
	}
}
