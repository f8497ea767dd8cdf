package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"tend/internal/base/fault"
	"tend/internal/config"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/files/workspace"
	"tend/internal/store/trust"
	"tend/internal/ui/headless"
)

// candidate is a project's own configuration, which may not be trusted yet.
type candidate struct {
	trust.Standing
	store   trust.Store
	content *trust.Content
	// problem says why the content could not be read.
	problem error
}

func (in *invocation) findCandidate(folders config.Folders) (candidate, error) {
	files, err := workspace.Open(workspace.Options{Root: in.cwd, Home: in.home})
	if err != nil {
		return candidate{}, err
	}
	c := candidate{store: trust.Store{Dir: filepath.Join(folders.State, "trust"), Root: files.Root}, content: &trust.Content{}}
	// With TEND_HOME at ~/.tend, the home folder's .tend is the user's own.
	if workspace.Physical(folders.Config) == workspace.Physical(filepath.Join(files.Root, trust.Folder)) {
		return c, nil
	}
	c.content, c.problem = trust.Read(files.Root)
	if c.problem == nil && !c.absent() {
		c.Standing = c.store.Check(c.content)
	}
	return c, nil
}

func (c candidate) absent() bool { return c.problem == nil && len(c.content.Names()) == 0 }

// check returns why the content could not be used even if it were trusted.
func (c candidate) check(folders config.Folders) error {
	if c.problem != nil {
		return c.problem
	}
	settings, err := config.Load(folders.SettingsFile())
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

// admitProjectSettings takes in the project's own configuration if it is trusted,
// or if the person, where they may be asked, trusts it now.
func (p *project) admitProjectSettings(ctx context.Context, mayAsk bool) error {
	p.sources = []config.Source{config.Own(p.folders.Config)}
	c, err := p.in.findCandidate(p.folders)
	if err != nil || c.absent() {
		return err
	}
	if !c.Trusted && mayAsk && c.check(p.folders) == nil {
		p.in.streams.Say("%s", headless.DescribeTrust(c.content.Review(c.Standing)))
		c.Trusted, err = askToTrust(ctx, p.prompter, c)
		if err != nil {
			return err
		}
	}
	switch {
	case c.Trusted:
		p.sources = slices.Insert(p.sources, 0, config.Source(c.content))
		p.settings, err = p.settings.Under(c.content)
	case c.Lapsed():
		p.printer.Emit(event.Notice{Text: "This project's .tend/ has changed since it was trusted, so it was left out. `tend trust` shows what changed."})
	default:
		p.printer.Emit(event.Notice{Text: "This project's .tend/ is not trusted, so it was left out. `tend trust` shows what it would do."})
	}
	return err
}

func askToTrust(ctx context.Context, prompter *headless.Prompter, c candidate) (bool, error) {
	ctx, stop := interruptible(ctx)
	defer stop()
	if !prompter.Confirm(ctx, "Trust it, until it changes?") {
		return false, ctx.Err()
	}
	return true, c.store.Accept(ctx, c.content)
}

func (in *invocation) trustCommand() *cobra.Command {
	var show, revoke bool
	command := &cobra.Command{
		Use: "trust", Short: "Show what this project's .tend/ would start, grant or redirect, and accept its present content", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if show && revoke {
				return usagef("--show and --revoke contradict each other. Give one of them.")
			}
			folders := config.FindFolders(os.Getenv)
			c, err := in.findCandidate(folders)
			switch {
			case err != nil:
				return err
			case revoke:
				err = c.store.Revoke()
				if err == nil {
					in.reportTrust(trust.Review{}, "This project's .tend/ is not trusted now.")
				}
				return err
			case c.absent():
				in.reportTrust(trust.Review{}, "This project has no files in .tend/, so there is nothing to trust.")
				return nil
			}
			if err := c.check(folders); err != nil {
				return err
			}
			return in.decideTrust(command.Context(), c, show || in.plan)
		},
	}
	command.Flags().BoolVar(&show, "show", false, "only show it")
	command.Flags().BoolVar(&revoke, "revoke", false, "take the trust back")
	return command
}

func (in *invocation) decideTrust(ctx context.Context, c candidate, onlyShow bool) (err error) {
	review := c.content.Review(c.Standing)
	asks := !review.Trusted && !onlyShow && in.streams.InTerminal && !in.yes
	if shown := headless.DescribeTrust(review); !in.json {
		in.streams.Print(shown)
	} else if asks {
		in.streams.Say("%s", shown)
	}
	switch {
	case review.Trusted:
	case onlyShow:
		in.reportTrust(review, "It is not trusted. `tend trust` accepts it.")
		return nil
	case asks:
		review.Trusted, err = askToTrust(ctx, headless.NewPrompter(in.streams, &headless.Printer{}), c)
		if err == nil && !review.Trusted {
			err = fault.New(fault.Denied, "it was not trusted, and stays left out.")
		}
	default:
		review.Trusted, err = true, c.store.Accept(ctx, c.content)
	}
	if err == nil {
		in.reportTrust(review, "It is trusted, until it changes. `tend trust --revoke` takes that back.")
	}
	return err
}

func (in *invocation) reportTrust(review trust.Review, outcome string) {
	if in.json {
		in.streams.PrintJSON(review)
	} else {
		in.streams.PrintLine(outcome)
	}
}
