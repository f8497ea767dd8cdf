package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"tend/internal/client/browser"
	"tend/internal/client/mcpclient"
	"tend/internal/config"
	"tend/internal/executor"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/journal"
	"tend/internal/model/connect"
	"tend/internal/process/secret"
	"tend/internal/store/artifact"
	"tend/internal/tool"
	"tend/internal/tool/integration"
	"tend/internal/ui/console"
	"tend/internal/ui/headless"
)

// project is everything that a command works with. Opening it starts nothing.
type project struct {
	*executor.Executor
	in       *invocation
	folders  config.Folders
	settings config.Settings
	// sources are the folders of configuration, a trusted project's first.
	sources  []config.Source
	servers  []*mcpclient.Server
	printer  *headless.Printer
	prompter *headless.Prompter
	console  *console.Console
	model    *connect.Connection
	sharing  *sharing
	// connected are the options that lead to model.
	connected connect.Options
	languages languages
	browser   *browser.Browser
}

// opening says how a command uses the project.
type opening struct {
	// gatesOpen is the default of both gates.
	gatesOpen bool
	// turns is set where a model works, and its calls are shown.
	turns  bool
	dryRun bool
}

// withProject opens the project, settles what a crash left there, and runs work.
func (in *invocation) withProject(ctx context.Context, how opening, work func(*project) error) error {
	p := &project{in: in, folders: config.FindFolders(os.Getenv)}
	var err error
	p.settings, err = config.Load(p.folders.SettingsFile())
	if err != nil {
		return err
	}
	p.printer = &headless.Printer{Streams: in.streams, Quiet: !how.turns}
	p.prompter = headless.NewPrompter(in.streams, p.printer)
	if err := p.admitProjectSettings(ctx, how.gatesOpen && how.turns && in.streams.InTerminal && in.streams.OutTerminal); err != nil {
		return err
	}
	if err := p.assemble(in.mode(how.gatesOpen)); err != nil {
		return err
	}
	defer p.close()
	p.DryRun = how.dryRun
	p.follow(ctx, p.Workspace.Root)
	defer p.noteFolder(ctx)
	if err := p.Journal.Recover(ctx, in.plan || how.dryRun); err != nil {
		p.notify("Could not recover: " + err.Error())
	}
	return work(p)
}

func (p *project) assemble(mode policy.Mode) error {
	files, err := workspace.Open(workspace.Options{
		Root: p.in.cwd, Extra: p.in.roots, Home: p.in.home, Private: p.settings.Private, Organize: mode.Organize,
		Own: p.ownFolders(),
	})
	if err != nil {
		return err
	}
	secrets := secret.New(files, p.in.home, os.Environ())
	runner, err := p.newRunner(files, secrets)
	if err != nil {
		return err
	}
	gates := policy.New(mode, files.Root, p.in.home)
	history := journal.Open(files.Root, p.journalOptions())
	artifacts := artifact.Open(filepath.Join(p.folders.Cache, "artifacts", change.Key(files.Root)))
	artifacts.Secrets = secrets
	p.languages, p.browser = p.openLanguages(files), p.newBrowser(files)
	p.Executor = &executor.Executor{
		Project: executor.Project{
			Journal: history, Artifacts: artifacts, Cache: p.folders.Cache, Runner: runner, Secrets: secrets, Review: p.languages.servers.Review,
			Schemes: map[string]tool.Scheme{artifact.Scheme: tool.FileScheme(artifacts.Find)},
		},
		Conversation: executor.Conversation{
			Workspace: files, Policy: gates, Revisions: revision.NewLedger(history.Saved), Window: cmp.Or(p.in.window, p.settings.ContextWindow),
			Toolset: tool.NewToolset(p.withForeignTools(p.registry(p.stateNeeds(files.Root, artifacts), runner), files.Root), gates.Gate, mode.Organize),
		},
		FrontEnd: executor.FrontEnd{Emit: p.printer.Emit},
	}
	p.Schemes[mcpclient.Scheme] = integration.Resources(p.servers)
	if p.in.streams.InTerminal {
		p.Approver, p.Inquirer = p.prompter.Approve, p.prompter.Inquire
	}
	p.addRemoteSchemes()
	return p.applyRules()
}

func (p *project) journalOptions() journal.Options {
	return journal.Options{
		Store:   filepath.Join(p.folders.State, "journal"),
		MaxSize: int64(p.settings.Undo.MaxSizeMB) << 20,
		MaxAge:  time.Duration(p.settings.Undo.MaxAgeDays) * 24 * time.Hour,
		Own:     p.ownFolders(),
		Notify:  p.notify,
	}
}

func (p *project) ownFolders() []string {
	return []string{p.folders.Config, p.folders.State, p.folders.Cache}
}

func (p *project) notify(message string) { p.Emit(event.Notice{Text: message}) }

// close ends all that was started. Nothing is left to do about a failure.
func (p *project) close() {
	p.sharing.close()
	p.closeServers()
	p.languages.debugger.Close()
	p.browser.Close()
	p.Runner.Close()
	p.Machines.Close()
	_ = p.Journal.Close()
	if p.model != nil {
		_ = p.model.Close()
	}
}

// applyRules hands the rules of the settings to the policy.
func (p *project) applyRules() error {
	rules, err := policy.NewRules(p.settings.Rules, p.Workspace.Root, p.in.home)
	if err != nil {
		return err
	}
	rules, err = rules.WithHosts(p.in.hosts)
	if err != nil {
		return usagef("%v", err)
	}
	for _, name := range rules.UnknownTools(p.Toolset.All()) {
		p.notify(fmt.Sprintf("A rule names the tool %q, and there is none here. `tend capabilities` lists them.", name))
	}
	p.Policy.SetRules(rules)
	return nil
}
