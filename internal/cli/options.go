package cli

import (
	"context"

	"tend/internal/app"
	"tend/internal/store/session"
	"tend/internal/ui/headless"
)

// options returns what the flags say about the project. gatesOpen is the default of both gates.
func (in *invocation) options(gatesOpen bool) app.Options {
	options := app.Options{
		Version: version(), Root: in.cwd, Extra: in.roots, Home: in.home, Mode: in.mode(gatesOpen), Hosts: in.hosts,
		Choice: in.choice, Local: in.local, Window: in.window, MaxSteps: in.maxSteps, Effort: in.effort,
	}
	if in.set.Changed("sandbox") {
		options.Sandbox = in.sandbox
	}
	return options
}

// opening says how a command without a conversation uses the project.
type opening struct{ gatesOpen, dryRun bool }

// withProject runs work in the project, with plain lines for notices and questions.
func (in *invocation) withProject(ctx context.Context, how opening, work func(*app.Project) error) error {
	options := in.options(how.gatesOpen)
	options.DryRun = how.dryRun
	p, err := app.Open(ctx, options, headless.NewTerminal(in.streams, true).FrontEnd("tend"))
	if err != nil {
		return err
	}
	defer p.Close(ctx)
	return work(p)
}

// wantedSession returns the id of the conversation that the flags ask to go on with, or "".
func (in *invocation) wantedSession(p *app.Project) (string, error) {
	var info session.Info
	var err error
	if in.latest {
		info, err = p.Sessions().Latest("")
	} else if in.set.Changed("resume") {
		info, err = p.Sessions().Find(in.resume)
	}
	return info.ID, err
}
