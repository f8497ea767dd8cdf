package process

import (
	"context"
	"fmt"
	"io"
	"time"

	"tend/internal/process/proc"
	"tend/internal/tool"
)

type bashInput struct {
	Command string `json:"command" min:"1"`
	manner
}

// manner is how a script is run.
type manner struct {
	Timeout     float64 `json:"timeout,omitempty" min:"0" jsonschema:"seconds, default 120"`
	Background  bool    `json:"background,omitempty" jsonschema:"leave it running as a job"`
	Unsandboxed bool    `json:"unsandboxed,omitempty" jsonschema:"only if the sandbox blocked it"`
}

func bashTool(jobs *proc.Jobs, health func() tool.Health) *tool.Tool {
	return tool.Commander(tool.Spec{
		Name: "bash", Core: true, Health: health,
		Description: "Run a command in the project root, with no input. Use the file tools to read, search and edit.",
	}, func(_ context.Context, _ *tool.Env, in bashInput) (tool.Invocation, error) {
		return in.invocation(in.Command, jobs)
	})
}

func (m manner) invocation(script string, jobs *proc.Jobs) (tool.Invocation, error) {
	invocation := tool.Invocation{Script: script, Unsandboxed: m.Unsandboxed}
	if err := checkScript(script); err != nil {
		return invocation, err
	}
	if !m.Background {
		invocation.Timeout = limit(m.Timeout, defaultSeconds)
		return invocation, nil
	}
	invocation.Kind = tool.Background
	invocation.Program = proc.Spec{Streams: proc.Logged, Job: script}
	invocation.Then = reportStart
	return invocation, jobs.Room()
}

// reportStart waits a moment, so that a job which fails at once says why.
func reportStart(ctx context.Context, running tool.Running) (tool.Proposal, error) {
	const moment = 200 * time.Millisecond
	job := running.Process
	select {
	case <-job.Done():
		if job.Lingers() {
			break
		}
		status, _ := job.Status()
		_, _ = io.WriteString(running.Output, job.Log.Peek()) // a wait for a pattern may follow
		return answer(fmt.Sprintf("[job %d has already ended]\n[exit %d]", job.ID, status), tool.CommandData{Job: job.ID, Exit: &status}), nil
	case <-ctx.Done():
	case <-time.After(moment):
	}
	const started = "[job %d is running, at most until tend exits. The job tool reads its output, waits for it and stops it.]"
	return answer(fmt.Sprintf(started, job.ID), tool.CommandData{Job: job.ID}), nil
}
