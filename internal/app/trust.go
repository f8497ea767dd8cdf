package app

import (
	"context"
	"os"
	"path/filepath"
	"slices"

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
	content *trust.Content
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
	c := Candidate{folders: folders, store: trust.Store{Dir: filepath.Join(folders.State, "trust"), Root: files.Root}, content: &trust.Content{}}
	// With TEND_HOME at ~/.tend, the home folder's .tend is the user's own.
	if workspace.Physical(folders.Config) == workspace.Physical(filepath.Join(files.Root, trust.Folder)) {
		return c, nil
	}
	c.content, c.problem = trust.Read(files.Root)
	if c.problem == nil && !c.Absent() {
		c.Standing = c.store.Check(c.content)
	}
	return c, nil
}

// Absent reports whether there is nothing to trust.
func (c Candidate) Absent() bool { return c.problem == nil && len(c.content.Names()) == 0 }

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
func (c Candidate) Review() trust.Review { return c.content.Review(c.Standing) }

// Accept trusts its present content.
func (c Candidate) Accept(ctx context.Context) error { return c.store.Accept(ctx, c.content) }

// Revoke takes the trust back.
func (c Candidate) Revoke() error { return c.store.Revoke() }

// admitProjectSettings takes in the project's own configuration if it is trusted,
// or if the person, where they may be asked, trusts it now.
func (p *Project) admitProjectSettings(ctx context.Context) error {
	p.sources = []config.Source{config.Own(p.folders.Config)}
	p.ruleSources = []ruleSource{{p.folders.SettingsFile(), p.settings.Rules}}
	c, err := FindCandidate(p.options.Root, p.options.Home)
	if err != nil || c.Absent() {
		return err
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
	switch {
	case c.Trusted:
		err = p.addProjectSettings(c.content)
	case c.Lapsed():
		p.Notify("This project's .tend/ has changed since it was trusted, so it was left out. `tend trust` shows what changed.")
	default:
		p.Notify("This project's .tend/ is not trusted, so it was left out. `tend trust` shows what it would do.")
	}
	return err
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
