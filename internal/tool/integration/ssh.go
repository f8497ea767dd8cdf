package integration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/client/remote"
	"tend/internal/store/artifact"
	"tend/internal/tool"
)

type sshInput struct {
	Host    string  `json:"host" min:"1" jsonschema:"[user@]host[:port], or a name from ~/.ssh/config"`
	Command string  `json:"command" min:"1"`
	Timeout float64 `json:"timeout,omitempty" min:"0" jsonschema:"seconds, default 120"`
}

type sshData struct {
	Exit     int    `json:"exit" jsonschema:"the exit status; 128 plus the number of a fatal signal"`
	Artifact string `json:"artifact,omitempty" jsonschema:"where the whole output is, if the text was cut"`
}

type sshRunner struct{ artifacts *artifact.Store }

// SSHTools returns ssh_exec. Long output goes to the artifacts.
func SSHTools(artifacts *artifact.Store) []*tool.Tool {
	return tool.Family("integration", tool.Actor[sshInput, sshData](tool.Spec{
		Name:        "ssh_exec",
		Description: "Run a command on another machine, in its home folder, with no input. For its files, give read, ls, edit or write ssh://host/path or ssh://host/~/path.",
	}, sshRunner{artifacts}.propose))
}

func (r sshRunner) propose(ctx context.Context, env *tool.Env, in sshInput) (tool.Proposal, error) {
	const defaultSeconds, maxSeconds, maxCommand = 120, 24 * 60 * 60, 128<<10 - 1
	if strings.TrimSpace(in.Command) == "" || strings.ContainsRune(in.Command, 0) {
		return nil, fault.New(fault.Invalid, "the command is blank or has a NUL character. Give a shell command.")
	}
	if len(in.Command) > maxCommand {
		return nil, fault.New(fault.TooLarge, "the command is longer than 128 KiB. Write it to a file there and run that.")
	}
	machine, err := env.Machines.Connect(ctx, env.Net, in.Host, "run:\n$ "+in.Command)
	if err != nil {
		return nil, err
	}
	limit := time.Duration(min(cmp.Or(in.Timeout, defaultSeconds), maxSeconds) * float64(time.Second))
	return tool.Action{
		Summary: "run on " + machine.Login + ": " + in.Command, Detail: "On " + machine.Login + ":\n$ " + in.Command, Script: in.Command,
		Scope: machine.Login, Host: machine.Host.Name, Port: machine.Host.Port, Timeout: limit,
		Do: func(ctx context.Context, progress io.Writer) (tool.Result, error) {
			return runOn(ctx, machine, in.Command, limit, r.artifacts.Capture(env.Budget), progress)
		},
	}, nil
}

func runOn(ctx context.Context, machine *remote.Connection, command string, limit time.Duration, capture *artifact.Capture, progress io.Writer) (tool.Result, error) {
	exit, err := machine.Run(ctx, command, io.MultiWriter(capture, progress))
	shown, address := capture.Finish()
	shown = text.WholeLines(shown)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return tool.Result{}, fault.New(fault.Timeout, "the command was told to end after %s. Give it a longer timeout if it needs one. Its output so far:\n%s", limit, shown)
	case errors.Is(err, context.Canceled):
		return tool.Result{}, fault.New(fault.Failed, "the user interrupted the command. Its output so far:\n%s", shown)
	case err != nil && shown != "":
		return tool.Result{}, fmt.Errorf("%w Its output so far:\n%s", err, shown)
	}
	return tool.Result{Text: fmt.Sprintf("%s[exit %d]", shown, exit), Data: sshData{exit, address}}, err
}
