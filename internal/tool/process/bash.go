package process

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"tend/internal/base/fault"
	"tend/internal/files/workspace"
	"tend/internal/process/proc"
	"tend/internal/tool"
)

type bashInput struct {
	Command string `json:"command" min:"1"`
	Cwd     string `json:"cwd,omitempty"`
	manner
}

// manner is how a script is run.
type manner struct {
	Timeout     float64 `json:"timeout,omitempty" min:"0" jsonschema:"seconds, default 120"`
	Background  bool    `json:"background,omitempty"`
	Unsandboxed bool    `json:"unsandboxed,omitempty" jsonschema:"only if the sandbox blocked it" unlisted:""`
}

func bashTool(jobs *proc.Jobs, health func() tool.Health) *tool.Tool {
	return tool.Commander(tool.Spec{
		Name: "bash", Core: true, Health: health,
		Description: "Run a command. Passing tests are folded, long output is cut to head and tail and saved: add no | tail.",
	}, func(_ context.Context, env *tool.Env, in bashInput) (tool.Invocation, error) {
		script, err := in.script(env.Files)
		if err != nil {
			return tool.Invocation{}, err
		}
		return in.invocation(script, jobs)
	})
}

// script spells cwd out as a cd, so that the person, the rules and the history all see it.
func (in bashInput) script(files *workspace.View) (string, error) {
	if err := checkScript(in.Command); err != nil || in.Cwd == "" {
		return in.Command, err
	}
	folder, err := files.Resolve(in.Cwd, workspace.Look)
	switch {
	case fault.Is(err, fault.OutsideRoot) || err == nil && !files.InRoots(folder.Abs):
		return "", fault.New(fault.OutsideRoot, "cwd %s is outside the folders that tend may use. The user can add one with --root.", in.Cwd)
	case err != nil:
		return "", err
	case folder.Info == nil:
		return "", workspace.Missing(folder)
	case !folder.Info.IsDir():
		return "", fault.New(fault.Invalid, "cwd %s is a file. Give a folder.", folder.Name)
	case folder.Abs == files.Root:
		return in.Command, nil
	}
	path := filepath.ToSlash(folder.Abs)
	if workspace.Within(files.Root, folder.Abs) {
		path = "./" + folder.Name // which CDPATH cannot redirect
	}
	return proc.SystemShell().InFolder(path, in.Command), nil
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
