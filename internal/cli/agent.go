package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"tend/internal/agent"
	"tend/internal/config"
	"tend/internal/journal"
	"tend/internal/model/connect"
)

// startAgent connects to the model and returns a new conversation with it.
func (p *project) startAgent(ctx context.Context, frontEnd string) (*agent.Agent, error) {
	if _, err := os.Lstat(filepath.Join(p.Workspace.Root, ".tend")); err == nil {
		p.notify("This project's .tend/ is not trusted, so it was left out.")
	}
	choice := p.in.choice.Over(config.ChoiceFromEnvironment(os.Getenv).Over(p.settings.Choice))
	if p.in.local {
		choice.Model = p.in.choice.Model // the others name models of other providers
	}
	options := connect.Options{
		Provider: choice.Provider, Model: choice.Model, BaseURL: choice.BaseURL, Local: p.in.local, Window: p.Window,
		CacheDir: p.folders.Cache, Getenv: os.Getenv, Progress: p.in.streams.Err, Interactive: p.in.streams.ErrTerminal,
	}
	if p.in.streams.InTerminal {
		options.Confirm = p.prompter.Confirm
	}
	var err error
	if p.model, err = connect.Open(ctx, options); err != nil {
		return nil, err
	}
	p.Window = p.model.Info.Window
	return &agent.Agent{
		Provider: p.model.Provider, Info: p.model.Info, Executor: p.Executor,
		Session: journal.NewID(), FrontEnd: frontEnd, MaxSteps: cmp.Or(p.in.maxSteps, p.settings.MaxSteps),
	}, nil
}

