// Package app puts tend's parts together, and owns its state by lifetime: a
// [Project] is what is open, a [Conversation] is what lasts between turns, and
// a [Turn] is one call that runs beside others. It also has the one table of
// slash commands. A front end describes itself with a [FrontEnd].
package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"tend/internal/client/browser"
	"tend/internal/client/mcpclient"
	"tend/internal/config"
	"tend/internal/executor"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/journal"
	"tend/internal/model/connect"
	"tend/internal/process/secret"
	"tend/internal/store/artifact"
	"tend/internal/store/trust"
	"tend/internal/tool"
	"tend/internal/tool/integration"
)

// Options are what the command line says about a project.
type Options struct {
	Version string
	// Root is the project's folder, and Extra are further roots.
	Root  string
	Extra []string
	// Home is what ~ stands for. Without one, ~ is an ordinary name.
	Home   string
	Mode   policy.Mode
	DryRun bool
	// UsualApproval lets the remembered or configured mode replace that of Mode.
	UsualApproval bool
	// Hosts are approved, and Sandbox, if set, goes before the settings.
	Hosts   []string
	Sandbox string

	Choice           config.Choice
	Local            bool
	Window, MaxSteps int
	Effort           string
	// LocalModels, if set, shares local models with other projects.
	LocalModels *LocalModels

	// Servers are MCP servers that an editor adds. They have their Name, Type and what that needs.
	Servers []config.Server
	// AskTrust is nil where nobody may be asked to trust the project's own configuration.
	AskTrust func(context.Context, trust.Review) (bool, error)
}

// UsageError is an option that parses and still makes no sense.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Project is what is open: the roots, the journal, the runner, the servers and
// the model. It holds one conversation at a time.
type Project struct {
	executor.Project
	Workspace *workspace.Workspace

	options  Options
	front    FrontEnd
	folders  config.Folders
	settings config.Settings
	// sources are the folders of configuration, a trusted project's first.
	sources     []config.Source
	rules       policy.Rules
	ruleSources []ruleSource
	shared      sharedSetup
	// protected are the paths outside .tend that need trust, and leftOut what opening could not use.
	protected, leftOut []string
	commandsNoted      sync.Once

	tools     []*tool.Tool
	servers   []*mcpclient.Server
	languages languages
	browser   *browser.Browser

	// model is nil until a conversation needs one. connected are the options that lead to it.
	model     *connect.Connection
	connected connect.Options

	conversation atomic.Pointer[Conversation]
}

// Open opens a project and settles what a crash left there. It starts nothing. The caller must Close it.
func Open(ctx context.Context, options Options, front FrontEnd) (*Project, error) {
	p := &Project{options: options, front: front, folders: config.FindFolders(os.Getenv)}
	var err error
	p.settings, err = config.Load(p.folders.SettingsFile())
	if err != nil {
		return nil, err
	}
	if err := p.admitProjectSettings(ctx); err != nil {
		return nil, err
	}
	if err := p.assemble(); err != nil {
		return nil, err
	}
	p.rules, err = p.readRules()
	if err != nil {
		return nil, err
	}
	p.follow(ctx, p.Workspace.Root)
	p.conversation.Store(p.newConversation(p.Workspace, p.startingMode()))
	if err := p.Journal.Recover(ctx, options.Mode.Plan || options.DryRun); err != nil {
		p.Notify("Could not recover: " + err.Error())
	}
	return p, nil
}

func (p *Project) assemble() error {
	files, err := p.openWorkspace()
	if err != nil {
		return err
	}
	secrets := secret.New(files, p.options.Home, os.Environ())
	runner, err := p.newRunner(files, secrets)
	if err != nil {
		return err
	}
	artifacts := artifact.Open(filepath.Join(p.folders.Cache, "artifacts", change.Key(files.Root)))
	artifacts.Secrets = secrets
	p.Workspace = files
	p.languages = p.openLanguages(files)
	p.browser = p.newBrowser(files)
	p.servers = p.configuredServers(files.Root)
	p.Project = executor.Project{
		Journal:   journal.Open(files.Root, p.journalOptions()),
		Runner:    runner,
		Artifacts: artifacts,
		Cache:     p.folders.Cache,
		Saved:     p.savedRules(files.Root),
		Secrets:   secrets,
		Review:    p.languages.servers.Review,
		DryRun:    p.options.DryRun,
		Schemes: map[string]tool.Scheme{
			artifact.Scheme:  tool.FileScheme(artifacts.Find),
			mcpclient.Scheme: integration.Resources(p.servers),
		},
	}
	p.tools = p.withForeignTools(p.registry(p.stateNeeds(files.Root, artifacts), runner), files.Root)
	p.addRemoteSchemes()
	return nil
}

func (p *Project) openWorkspace() (*workspace.Workspace, error) {
	return workspace.Open(workspace.Options{
		Root: p.options.Root, Extra: p.options.Extra, Home: p.options.Home,
		Private: p.settings.Private, Organize: p.options.Mode.Organize, Own: p.ownFolders(), Protected: p.protected,
	})
}

func (p *Project) journalOptions() journal.Options {
	return journal.Options{
		Store:   filepath.Join(p.folders.State, "journal"),
		MaxSize: int64(p.settings.Undo.MaxSizeMB) << 20,
		MaxAge:  time.Duration(p.settings.Undo.MaxAgeDays) * 24 * time.Hour,
		Own:     p.ownFolders(),
		Notify:  p.Notify,
		Scope:   func() journal.Scope { return undoScope(p.Workspace, p.settings.Undo) },
		Watcher: newWatcher(p.settings.Undo, func(pid int) bool { return p.Runner.Owns(pid) }),
	}
}

func (p *Project) ownFolders() []string {
	return []string{p.folders.Config, p.folders.State, p.folders.Cache}
}

// Close ends all that was started. Nothing is left to do about a failure.
func (p *Project) Close(ctx context.Context) {
	p.Conversation().Close()
	p.noteFolder(ctx)
	p.closeServers()
	p.languages.debugger.Close()
	p.browser.Close()
	p.Runner.Close()
	p.Machines.Close()
	_ = p.Journal.Close()
	_ = p.closeModel(p.model)
}

// readRules returns the rules of the settings, with the hosts of the options.
func (p *Project) readRules() (policy.Rules, error) {
	rules, err := policy.NewRules(p.settings.Rules, p.Workspace.Root, p.options.Home)
	if err != nil {
		return policy.Rules{}, err
	}
	rules, err = rules.WithHosts(p.options.Hosts)
	if err != nil {
		return policy.Rules{}, UsageError(err.Error())
	}
	for _, name := range rules.UnknownTools(p.tools) {
		p.Notify(fmt.Sprintf("A rule names the tool %q, and there is none here. `tend capabilities` lists them.", name))
	}
	return rules.WithSaved(p.Saved), nil
}
