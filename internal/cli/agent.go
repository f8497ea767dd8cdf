package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"tend/internal/agent"
	"tend/internal/config"
	"tend/internal/headless"
	"tend/internal/journal"
	"tend/internal/model"
	"tend/internal/model/connect"
	"tend/internal/tool"
	"tend/internal/tools/read"
)

// startAgent connects to the model and returns the conversation that the flags ask for.
func (p *project) startAgent(ctx context.Context, frontEnd string) (*agent.Agent, error) {
	wanted, err := p.wantedSession()
	if err != nil {
		return nil, err
	}
	if p.model == nil {
		if p.model, err = p.openModel(ctx, p.attended(p.modelOptions())); err != nil {
			return nil, err
		}
	}
	p.Window = p.model.Info.Window
	p.offerPatches()
	p.noteBrokenTools()
	a := &agent.Agent{
		Provider: p.model.Provider, Info: p.model.Info, Executor: p.Executor,
		Session: journal.NewID(), FrontEnd: frontEnd, MaxSteps: cmp.Or(p.in.maxSteps, p.settings.MaxSteps),
		Mention: read.Mention, Renew: p.renew, Store: p.sessions(), Notes: p.notes(p.Workspace.Root).Overview, Skills: p.skills(),
	}
	p.Delegate = a.Delegate
	p.Schemes[agent.SkillScheme] = tool.FileScheme(a.Skills.Find)
	if wanted != "" {
		_, err = a.Resume(wanted)
	}
	return a, err
}

// modelOptions gathers what the flags, the environment and the settings say about the model.
func (p *project) modelOptions() connect.Options {
	choice := p.in.choice.Over(config.ChoiceFromEnvironment(os.Getenv)).OverSaved(p.settings.Choice)
	if p.in.local {
		// The others name models of other providers.
		choice = config.Choice{Provider: connect.LocalProvider, Model: p.in.choice.Model, API: p.in.choice.API}
	}
	return p.withChoice(connect.Options{
		Window: p.Window, Blind: !p.settings.Vision, Prices: model.Prices(p.settings.Prices),
		CacheDir: p.folders.Cache, Progress: p.in.streams.Err, Interactive: p.in.streams.ErrTerminal,
	}, choice)
}

// attended lets the opening of a model ask the person, if one is there.
func (p *project) attended(options connect.Options) connect.Options {
	if p.in.streams.InTerminal {
		options.Confirm = p.confirm
	}
	if p.console != nil {
		options.Progress, options.Interactive = p.console.Progress(), true
	}
	return options
}

// skills returns the user's own, after those of a trusted project.
func (p *project) skills() agent.Skills {
	skills := agent.Skills{Private: p.settings.Private}
	for _, source := range p.sources {
		skills.Folders = append(skills.Folders, source.Path("skills"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		skills.Folders = append(skills.Folders, filepath.Join(home, ".agents", "skills"))
	}
	return skills
}

// renew takes back all that a person granted, and the tools that a model
// loaded, by setting up those parts as at the start.
func (p *project) renew() error {
	mode := p.Policy.Mode()
	fresh := *p
	// What setting up has to say was said at the start, and the console may have the terminal now.
	fresh.printer = &headless.Printer{Streams: headless.Streams{Out: io.Discard, Err: io.Discard}}
	if err := fresh.assemble(mode); err != nil {
		return err
	}
	p.Workspace, p.Policy = fresh.Workspace, fresh.Policy
	p.Shelf = tool.NewShelf(p.Shelf.All(), p.Policy.Gate, mode.Organize)
	p.offerPatches()
	return nil
}

// offerPatches puts apply_patch in the first request of a model that was trained on it.
func (p *project) offerPatches() {
	if patch, err := p.Shelf.Find("apply_patch"); err == nil && p.model.Info.WritesPatches {
		p.Shelf.Load(patch)
	}
}

// attachments returns the images that --image names. A relative name starts in
// the current folder, where the shell completed it, or else in the project.
func (p *project) attachments() ([]model.Image, error) {
	var images []model.Image
	for _, given := range p.in.images {
		name := given
		if _, err := os.Lstat(given); err == nil {
			name, _ = filepath.Abs(given)
		}
		image, err := loadImage(p.Workspace, name)
		if err != nil {
			return nil, fmt.Errorf("--image %s: %w", given, err)
		}
		images = append(images, image)
	}
	return images, nil
}
