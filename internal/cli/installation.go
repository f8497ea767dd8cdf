package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tend/internal/agent"
	"tend/internal/app"
	"tend/internal/model/connect"
	"tend/internal/ui/headless"
)

func (in *invocation) setupCommand() *cobra.Command {
	var key string
	command := &cobra.Command{
		Use: "setup", Short: "Choose a provider and a model, and save the key", Args: cobra.NoArgs,
		Example: "  tend setup\n  tend setup --provider openai --key - < key.txt",
		RunE:    func(command *cobra.Command, _ []string) error { return in.setUp(command.Context(), key) },
	}
	command.Flags().StringVar(&key, "key", "", "- reads the provider's key from standard input")
	return command
}

func (in *invocation) setUp(ctx context.Context, key string) error {
	choice := in.choice
	if in.local {
		choice.Provider = connect.LocalProvider
	}
	named := choice.Provider != "" || choice.BaseURL != ""
	switch {
	case key != "" && key != "-":
		return usagef("--key takes only -, and reads standard input, since other users can see a command line.")
	case !named && (!in.hasScreen() || key != "" || choice.Model != ""):
		return usagef("say what to save with --provider, --base-url or --local. Without them, in a terminal, setup asks.")
	}
	var readKey func() (string, error)
	if key != "" {
		readKey = func() (string, error) { return in.streams.Argument(ctx, key) }
	}
	return in.withProject(ctx, opening{}, func(p *app.Project) error {
		if !named {
			return in.ended(in.newConsole(agent.Message{}).SetUp(ctx, p))
		}
		said, err := p.SetUpAsTold(ctx, choice, readKey)
		if err != nil {
			return err
		}
		in.streams.Say("%s", said)
		return nil
	})
}

func (in *invocation) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the model (with one tiny request), the sandbox, the optional programs and the undo store", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, stop := headless.Interruptible(command.Context())
			defer stop()
			return in.withProject(ctx, opening{gatesOpen: true, dryRun: true}, func(p *app.Project) error {
				checks, err := p.Doctor(ctx)
				if err != nil {
					return err
				}
				in.status = headless.ReportChecks(in.streams, checks)
				return nil
			})
		},
	}
}

func (in *invocation) trustCommand() *cobra.Command {
	var show, revoke bool
	command := &cobra.Command{
		Use: "trust", Short: "Show what this project's own configuration would start, grant or redirect, and accept its present content", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if show && revoke {
				return usagef("--show and --revoke contradict each other. Give one of them.")
			}
			candidate, err := app.FindCandidate(in.cwd, in.home)
			if err != nil {
				return err
			}
			if revoke {
				return headless.RevokeTrust(command.Context(), in.streams, candidate)
			}
			return headless.Trust(command.Context(), in.streams, candidate, headless.TrustOptions{OnlyShow: show || in.plan, Unasked: in.yes})
		},
	}
	command.Flags().BoolVar(&show, "show", false, "only show it")
	command.Flags().BoolVar(&revoke, "revoke", false, "take the trust back")
	return command
}
