package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"

	"tend/internal/agent"
	"tend/internal/journal"
	"tend/internal/process/proc"
	"tend/internal/tool"
	"tend/internal/tool/read"
	"tend/internal/ui/headless"
)

// startAgent connects to the model and returns the conversation that the flags ask for.
func (p *project) startAgent(ctx context.Context, frontEnd string) (*agent.Agent, error) {
	wanted, err := p.wantedSession()
	if err != nil {
		return nil, err
	}
	if p.model == nil {
		p.model, err = p.openModel(ctx, p.attended(p.modelOptions()))
		if err != nil {
			return nil, err
		}
	}
	p.Window = p.model.Info.Window
	p.offerPatches()
	p.noteBrokenTools()
	a := &agent.Agent{
		Provider: p.model.Provider, Info: p.model.Info, Executor: p.Executor,
		Session: journal.NewID(), FrontEnd: frontEnd, MaxSteps: cmp.Or(p.in.maxSteps, p.settings.MaxSteps),
		Mention: p.mention, Renew: p.renew, Store: p.sessions(), Notes: p.notes(p.Workspace.Root).Overview, Skills: p.skills(),
		JobsRunning: p.jobsRunning,
	}
	p.Delegate = a.Delegate
	p.Schemes[agent.SkillScheme] = tool.FileScheme(a.Skills.Find)
	if wanted != "" {
		_, err = a.Resume(wanted)
	}
	return a, err
}

func (p *project) jobsRunning() bool {
	return slices.ContainsFunc(p.Runner.Jobs.All(), func(job *proc.Process) bool {
		_, exited := job.Status()
		return !exited || job.Lingers()
	})
}

// skills returns the user's own, after those of a trusted project.
func (p *project) skills() agent.Skills {
	skills := agent.Skills{Private: p.settings.Private}
	for _, source := range p.sources {
		skills.Folders = append(skills.Folders, source.Path("skills"))
	}
	if home := p.in.home; home != "" {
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
	p.Toolset = tool.NewToolset(p.Toolset.All(), p.Policy.Gate, mode.Organize)
	p.offerPatches()
	return nil
}

// offerPatches puts apply_patch in the first request of a model that was trained on it.
func (p *project) offerPatches() {
	if patch, err := p.Toolset.Find("apply_patch"); err == nil && p.model.Info.WritesPatches {
		p.Toolset.Load(patch)
	}
}

// mention reads an @path, whose text reaches the model without being a call's result.
func (p *project) mention(ctx context.Context, env *tool.Env, path string) (tool.Result, error) {
	result, err := read.Mention(ctx, env, path)
	return p.Redact(result), err
}
