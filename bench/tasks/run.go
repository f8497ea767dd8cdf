package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/model"
	"tend/internal/store/session"
)

type runner struct {
	tend      string
	arguments []string
	limit     time.Duration
	// transcripts is a folder for the conversations, or empty.
	transcripts string
}

type score struct {
	// steps are the model's responses.
	steps, calls, failedCalls int
	usage                     model.Usage
	// fault is empty if the task was done.
	fault string
}

// event holds what is read from the lines of `tend run --json`.
type event struct {
	Type, Session string
	OK            bool
	Stop          agent.StopReason `json:"stop_reason"`
	Usage         model.Usage
	Error         fault.Error
}

func (r runner) run(ctx context.Context, t task) (score, error) {
	scratch, err := os.MkdirTemp("", "tend-task")
	if err != nil {
		return score{}, err
	}
	defer os.RemoveAll(scratch)
	root := filepath.Join(scratch, "project")
	if err := t.layOut(root); err != nil {
		return score{}, err
	}
	// Exit statuses are left aside: the events and the files tell what happened.
	tend := func(args ...string) []byte {
		ctx, cancel := context.WithTimeout(ctx, r.limit)
		defer cancel()
		command := exec.CommandContext(ctx, r.tend, slices.Concat(args, []string{"--cwd", root, "--json"})...)
		command.Env = append(os.Environ(), "XDG_STATE_HOME="+filepath.Join(scratch, "state"))
		command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
		out, _ := command.Output()
		return out
	}
	s, last := tally(tend(slices.Concat([]string{"run", t.request, "--allow-write", "--allow-command", "--yes", "--max-steps", "20"}, r.arguments)...))
	if last.Session == "" || ctx.Err() != nil {
		return s, errors.Join(ctx.Err(), fmt.Errorf("%s did not get to work. %s", r.tend, last.Error.Message))
	}
	var log struct{ Entries []session.Entry }
	exported := tend("sessions", "export", last.Session)
	if err := errors.Join(json.Unmarshal(exported, &log), r.keep(t.name, exported)); err != nil {
		return s, err
	}
	for _, entry := range log.Entries {
		if entry.Message.Role == model.Assistant {
			s.steps++
		}
	}
	if s.steps == 0 && last.Stop == agent.Failed {
		return s, errors.New("the model did not answer. Try the same arguments with `tend doctor`")
	}
	ctx, cancel := context.WithTimeout(ctx, r.limit)
	defer cancel()
	s.fault = t.judge(ctx, root)
	return s, nil
}

func (r runner) keep(name string, conversation []byte) error {
	if r.transcripts == "" {
		return nil
	}
	return errors.Join(os.MkdirAll(r.transcripts, 0o700), os.WriteFile(filepath.Join(r.transcripts, name+".json"), conversation, 0o600))
}

func tally(events []byte) (s score, last event) {
	for line := range bytes.Lines(events) {
		last = (event{})
		if json.Unmarshal(line, &last) == nil && last.Type == "tool_result" {
			s.calls++
			if !last.OK {
				s.failedCalls++
			}
		}
	}
	s.usage = last.Usage
	return s, last
}
