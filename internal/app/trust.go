package app

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/config"
	"tend/internal/executor/policy"
	"tend/internal/files/workspace"
	"tend/internal/store/trust"
)

// Candidate is a project's own configuration, which may not be trusted yet.
type Candidate struct {
	trust.Standing
	folders config.Folders
	store   trust.Store
	// content is .tend, and shared the set-up for other agents.
	content, shared             *trust.Content
	ownStanding, sharedStanding trust.Standing
	// problem says why the content could not be read.
	problem error
}

// FindCandidate reads the configuration of the project at root.
func FindCandidate(root, home string) (Candidate, error) {
	folders := config.FindFolders(os.Getenv)
	files, err := workspace.Open(workspace.Options{Root: root, Home: home})
	if err != nil {
		return Candidate{}, err
	}
	store := trust.Store{Dir: filepath.Join(folders.State, "trust"), Root: files.Root, Main: workspace.InMainCheckout(files.Root)}
	c := Candidate{folders: folders, store: store, content: &trust.Content{}}
	c.shared = trust.ReadShared(files.Root, files.Home())
	// With TEND_HOME at ~/.tend, the home folder's .tend is the user's own.
	if workspace.Physical(folders.Config) != workspace.Physical(filepath.Join(files.Root, trust.Folder)) {
		c.content, c.problem = trust.Read(files.Root, files.Home())
	}
	c.ownStanding = c.standingOf(c.content)
	if c.problem != nil {
		c.ownStanding = trust.Standing{}
	}
	c.sharedStanding = c.standingOf(c.shared)
	c.Standing = c.ownStanding.And(c.sharedStanding)
	return c, nil
}

func (c Candidate) standingOf(content *trust.Content) trust.Standing {
	if content.Empty() {
		return trust.Standing{Trusted: true}
	}
	return c.store.Check(content)
}

// Absent reports whether there is nothing to trust.
func (c Candidate) Absent() bool { return c.problem == nil && c.content.Empty() && c.shared.Empty() }

// Check returns why the content could not be used even if it were trusted.
func (c Candidate) Check() error {
	if c.problem != nil {
		return c.problem
	}
	settings, err := config.Load(c.folders.SettingsFile())
	if err == nil {
		settings, err = settings.Under(c.content)
	}
	if err == nil {
		_, err = policy.NewRules(settings.Rules, c.store.Root, "")
	}
	if err == nil {
		_, err = workspace.Open(workspace.Options{Root: c.store.Root, Private: settings.Private})
	}
	return err
}

// Review says what it would do, and what changed since it was trusted.
func (c Candidate) Review() trust.Review { return trust.Describe(c.content, c.shared, c.Standing) }

// Accept trusts its present content.
func (c Candidate) Accept(ctx context.Context) error { return c.store.Accept(ctx, c.content, c.shared) }

// Revoke takes the trust back.
func (c Candidate) Revoke(ctx context.Context) error { return c.store.Revoke(ctx) }

// admitProjectSettings takes in the project's own configuration if it is trusted,
// or if the person, where they may be asked, trusts it now.
func (p *Project) admitProjectSettings(ctx context.Context) error {
	p.sources = []config.Source{config.Own(p.folders.Config)}
	p.ruleSources = []ruleSource{{p.folders.SettingsFile(), p.settings.Rules}}
	c, err := FindCandidate(p.options.Root, p.options.Home)
	if err != nil {
		return err
	}
	p.protected = slices.Concat(c.content.Protected(), c.shared.Protected())
	for _, problem := range c.shared.Problems {
		p.leaveOut("Left out: " + problem.Error())
	}
	if c.store.LeftBehind(c.content) || c.store.LeftBehind(c.shared) {
		p.leaveOut("Some of the configuration of " + c.store.Main + " is not in this worktree, so its hooks and rules do not hold here. Commit it, or copy it here.")
	}
	if !c.Trusted && p.options.AskTrust != nil && c.Check() == nil {
		c.Trusted, err = p.options.AskTrust(ctx, c.Review())
		if err == nil && c.Trusted {
			err = c.Accept(ctx)
		}
		if err != nil {
			return err
		}
	}
	if !c.Trusted && !c.ownStanding.Trusted {
		p.noteUntrusted(trust.Folder+"/", c.ownStanding)
	} else if !c.content.Empty() {
		err = p.addProjectSettings(c.content)
	}
	if !c.Trusted && !c.sharedStanding.Trusted {
		p.noteUntrusted("set-up in "+strings.Join(c.shared.Tops(), " and "), c.sharedStanding)
	} else if !c.shared.Empty() {
		p.addSharedSetup(c.shared)
	}
	return err
}

func (p *Project) noteUntrusted(what string, standing trust.Standing) {
	if standing.Lapsed() {
		p.leaveOut("This project's " + what + " has changed since it was trusted, so it was left out. `tend trust` shows what changed.")
	} else {
		p.leaveOut("This project's " + what + " is not trusted, so it was left out. `tend trust` shows what it would do.")
	}
}

func (p *Project) addProjectSettings(project config.Source) error {
	alone, err := config.Alone(project)
	if err != nil {
		return err
	}
	if alone.Approve != "" {
		p.Notify("A project cannot set approve, so that line of its config.toml was left out. It belongs in " + p.folders.SettingsFile() + ".")
	}
	p.sources = slices.Insert(p.sources, 0, project)
	p.ruleSources = append(p.ruleSources, ruleSource{project.Path(config.SettingsName), alone.Rules})
	p.settings, err = p.settings.Under(project)
	return err
}
