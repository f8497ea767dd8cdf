package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"tend/internal/agent"
	"tend/internal/files/change"
	"tend/internal/model"
	"tend/internal/ui/console"
	"tend/internal/ui/headless"
)

// extendConsole adds the commands that belong to other features. It runs before the first frame, so it starts nothing.
func (p *project) extendConsole(c *console.Console) {
	p.addJobsCommand(c)
	p.shareConsole(c)
	c.Add(p.modelCommand())
	c.Listed = p.promptCommands
}

// hasScreen reports whether the console can be drawn. Pipes and dumb terminals get a plain conversation.
func (in *invocation) hasScreen() bool {
	return in.streams.InTerminal && in.streams.OutTerminal && !in.json && os.Getenv("TERM") != "dumb"
}

// openConsole makes a console the project's front end.
func (p *project) openConsole(first agent.Message) *console.Console {
	files := p.Workspace
	p.console = console.New(console.Options{
		In: p.in.streams.In, Out: p.in.streams.Out, Version: version(), Root: files.Root, Home: p.in.home, First: first,
		HistoryFile: filepath.Join(p.folders.State, "messages", change.Key(files.Root)+".jsonl"),
		LoadImage:   func(name string) (model.Image, error) { return loadImage(files, name) },
		Environment: programEnvironment(),
	})
	p.Emit = p.console.Emit
	p.Approver = p.console.Approve
	p.Inquirer = p.console.Inquire
	return p.console
}

func (p *project) runConsole(ctx context.Context, first agent.Message) error {
	c := p.openConsole(first)
	p.extendConsole(c)
	return p.ended(c.Run(ctx, func(ctx context.Context) (*agent.Agent, error) { return p.startAgent(ctx, "tend") }))
}

// ended turns the person's own ways of leaving into an exit status, as they need no message.
func (p *project) ended(err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, console.ErrDismissed) {
		p.in.status, err = headless.ExitInterrupted, nil
	}
	return err
}

// confirm asks for a yes or a no, on whichever front end has the terminal.
func (p *project) confirm(ctx context.Context, question string) bool {
	if p.console != nil {
		return p.console.Confirm(ctx, question)
	}
	return p.in.streams.InTerminal && p.prompter.Confirm(ctx, question)
}
