package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/process/proc"
	"tend/internal/process/sandbox"
	"tend/internal/tool"
)

// defaultWait is how many seconds a wait lasts.
const defaultWait = 30

type jobInput struct {
	Action  string  `json:"action,omitempty" enum:"list,output,wait,stop" jsonschema:"default: list, or output if there is an id"`
	ID      int     `json:"id,omitempty" min:"1"`
	Pattern string  `json:"pattern,omitempty" jsonschema:"wait for this RE2 in the unread output, not for the exit"`
	Timeout float64 `json:"timeout,omitempty" min:"0" jsonschema:"seconds to wait, default 30"`
}

type jobData struct {
	Jobs []jobState `json:"jobs" jsonschema:"all jobs for list, else the one"`
}

type jobState struct {
	ID       int    `json:"id"`
	Command  string `json:"command"`
	Running  bool   `json:"running"`
	Exit     *int   `json:"exit,omitempty"`
	Terminal bool   `json:"terminal,omitempty"`
}

func statesOf(jobs ...*proc.Process) jobData {
	data := jobData{Jobs: []jobState{}}
	for _, job := range jobs {
		state := jobState{ID: job.ID, Command: job.Name, Running: true, Terminal: job.IsTerminal()}
		if status, exited := job.Status(); exited {
			state.Running, state.Exit = job.Lingers(), &status
		}
		data.Jobs = append(data.Jobs, state)
	}
	return data
}

type jobs struct {
	*proc.Jobs
	box *sandbox.Sandbox
}

func jobTool(all *proc.Jobs, box *sandbox.Sandbox) *tool.Tool {
	return tool.Actor[jobInput, jobData](tool.Spec{
		Name:        "job",
		Description: "List background commands, read one's new output, wait for a pattern in it or for its exit, or stop it.",
	}, jobs{all, box}.plan)
}

func (j jobs) plan(ctx context.Context, _ *tool.Env, in jobInput) (tool.Proposal, error) {
	if in.Action == "" && in.Pattern != "" {
		in.Action = "wait"
	}
	if in.Action == "list" || in.Action == "" && in.ID == 0 {
		return answer(cmp.Or(j.String(), "There are no jobs. bash with `background` starts one.\n"), statesOf(j.All()...)), nil
	}
	if in.ID == 0 {
		return nil, fault.New(fault.Invalid, "%s needs the job's id. The action list shows them.", in.Action)
	}
	job, err := j.Find(in.ID)
	if err != nil {
		return nil, err
	}
	if in.Action == "stop" {
		return stopping(job), nil
	}
	if in.Action == "wait" {
		if err := j.wait(ctx, job, in); err != nil {
			return nil, err
		}
	}
	// The state first: one that says "exit" then has all the output with it.
	data, state := statesOf(job), job.State()
	return answer(fmt.Sprintf("%s[job %d: %s]", cmp.Or(j.explained(job, job.Log.Take()), "[no new output]\n"), job.ID, state), data), nil
}

// explained returns a job's output as whole lines, with a word on the sandbox if that may have blocked it.
func (j jobs) explained(job *proc.Process, output string) string {
	if !job.Confined {
		return text.WholeLines(output)
	}
	return text.WholeLines(output) + j.box.Explain(output)
}

// stopping needs no question: it ends only what a command started.
func stopping(job *proc.Process) tool.Proposal {
	data, state := statesOf(job), "stopped"
	if !data.Jobs[0].Running {
		state = job.State()
	}
	data.Jobs[0].Running = false
	output := ""
	if !job.IsTerminal() {
		output = text.WholeLines(job.Log.Take())
	}
	result := answer(fmt.Sprintf("%s[job %d: %s]", output, job.ID, state), data)
	return tool.Keep{Apply: func(context.Context) error { return job.Close() }, Result: result}
}

func (j jobs) wait(ctx context.Context, job *proc.Process, in jobInput) error {
	pattern, err := compilePattern(in.Pattern)
	if err != nil {
		return err
	}
	matches := func() bool { return pattern != nil && pattern.MatchString(job.Log.Peek()) }
	patience := limit(in.Timeout, defaultWait)
	awaited := "exited"
	end := job.Done()
	if pattern != nil {
		awaited, end = "printed that pattern since it was last read", job.Gone()
	}
	switch err := await(ctx, job.Log, end, patience, matches); {
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.Timeout, "after %s, job %d has not %s. It is still running. Its new output:\n%s", patience, job.ID, awaited, j.explained(job, job.Log.Take()))
	case err != nil:
		return fault.New(fault.Failed, "the user interrupted the wait. Job %d is still running.", job.ID)
	case pattern != nil && !matches():
		return fault.New(fault.NoMatch, "job %d ended (%s) and has not %s. Its new output:\n%s", job.ID, job.State(), awaited, j.explained(job, job.Log.Take()))
	}
	return nil
}

// await returns when the condition holds or end is closed. It looks again after each output.
func await(ctx context.Context, log *proc.Log, end <-chan struct{}, patience time.Duration, condition func() bool) error {
	const breath = 10 * time.Millisecond // so that a flood is not searched without pause
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for ctx.Err() == nil {
		changed := log.Changed()
		if condition() {
			return nil
		}
		select {
		case <-end:
			return nil
		case <-ctx.Done():
		case <-changed:
			time.Sleep(breath)
		}
	}
	return ctx.Err()
}
