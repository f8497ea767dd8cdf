package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/config"
	"tend/internal/model/connect"
	"tend/internal/ui/console"
)

func (in *invocation) setupCommand() *cobra.Command {
	var key string
	command := &cobra.Command{
		Use: "setup", Short: "Choose a provider and a model, and save the key", Args: cobra.NoArgs,
		Example: "  tend setup\n  tend setup --provider openai --key - < key.txt",
		RunE: func(command *cobra.Command, _ []string) error {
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
			return in.withProject(command.Context(), opening{}, func(p *project) error {
				if named {
					return p.setUpAsTold(command.Context(), choice, key)
				}
				return p.ended(p.openConsole(agent.Message{}).Run(command.Context(), func(ctx context.Context) (a *agent.Agent, err error) {
					p.model, err = p.setUp(ctx, p.attended(p.modelOptions()))
					return nil, err
				}))
			})
		},
	}
	command.Flags().StringVar(&key, "key", "", "- reads the provider's key from standard input")
	return command
}

// setUpAsTold saves what the flags name, without a question or a request.
func (p *project) setUpAsTold(ctx context.Context, choice config.Choice, key string) error {
	options := p.withChoice(p.modelOptions(), choice)
	if err := connect.Check(options); err != nil {
		return err
	}
	if key != "" {
		read, err := p.in.argument(ctx, key)
		key = strings.TrimSpace(read)
		if err != nil {
			return err
		} else if len(strings.Fields(key)) != 1 || options.Local {
			return fault.New(fault.Invalid, "nothing was saved. Standard input must hold the key and nothing else, and --local takes none.")
		}
	}
	return p.saveChoice(ctx, choice, key, func(said string) { p.in.streams.Say("%s", said) })
}

func (p *project) saveChoice(ctx context.Context, choice config.Choice, key string, say func(string)) error {
	said := "Saved the choice in " + p.folders.SettingsFile() + "."
	if key != "" {
		variable := connect.KeyVariable(p.withChoice(connect.Options{}, choice))
		place, err := p.keys().Set(ctx, connect.KeyName(variable, choice.BaseURL), key)
		if err != nil {
			return err
		}
		said += "\nThe key is in " + place + "."
		if os.Getenv(variable) != "" {
			said += "\n" + variable + " is set, and goes before the saved key."
		}
	}
	if err := config.SaveChoice(p.folders.SettingsFile(), choice); err != nil {
		return err
	}
	say(said)
	return nil
}

// setUp asks for a provider, a key and a model until one answers, and saves that choice.
// Esc goes back to the list of providers, and there it ends the setup.
func (p *project) setUp(ctx context.Context, base connect.Options) (*connect.Connection, error) {
	providers, choices := providerChoices()
	for {
		at, err := p.console.Choose(ctx, "Where does the model run?", choices)
		if err != nil {
			return nil, err
		}
		connection, err := p.setUpProvider(ctx, base, providers[at])
		if err == nil || ctx.Err() != nil {
			return connection, err
		} else if !errors.Is(err, console.ErrDismissed) {
			p.notify(fault.From(err).Message)
		}
	}
}

func providerChoices() ([]connect.Provider, []console.Choice) {
	providers := slices.Concat([]connect.Provider{{Name: connect.LocalProvider}}, connect.Providers(os.Getenv), []connect.Provider{{}})
	choices := make([]console.Choice, len(providers))
	for i, provider := range providers {
		choices[i].Label = provider.Name
		switch {
		case provider.Name == connect.LocalProvider:
			choices[i].About = "free, on this machine; downloads a model"
		case provider.Name == "":
			choices[i] = console.Choice{Label: "another", About: "any OpenAI-compatible address"}
		case provider.Hosted:
			choices[i].About = "hosted; needs a key"
		default:
			choices[i].About = "your server at " + strings.TrimSuffix(strings.TrimPrefix(provider.URL, "http://"), "/v1")
		}
	}
	return providers, choices
}

func (p *project) setUpProvider(ctx context.Context, base connect.Options, provider connect.Provider) (_ *connect.Connection, err error) {
	c, choice := p.console, config.Choice{Provider: provider.Name}
	if provider.Name == "" {
		choice.BaseURL, err = c.Input(ctx, "What is the server's address?", "http://localhost:8000/v1", false)
		if err != nil {
			return nil, err
		}
	}
	options := p.withChoice(base, choice)
	if err := connect.Check(options); err != nil {
		return nil, err
	}
	var key string
	if provider.Hosted || provider.Name == "" {
		key, err = p.askForKey(ctx, &options, provider.Hosted)
		if err != nil {
			return nil, err
		}
	}
	models, err := connect.Models(ctx, options)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return nil, err
	}
	question := "Which model?"
	if options.Local {
		question = "Which model? The suggested one is a download of 2.5 GB."
	}
	choice.Model, err = c.Suggest(ctx, question, modelChoices(models))
	if err != nil {
		return nil, err
	}
	options.Model = choice.Model
	connection, err := connect.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	err = p.tryOut(ctx, connection)
	if err == nil {
		err = p.saveChoice(ctx, choice, key, c.Say)
	}
	if err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	p.connected = options.Again(connection.Info)
	return connection, nil
}

// askForKey returns a new key, if the person gives one, and makes the options use it.
func (p *project) askForKey(ctx context.Context, options *connect.Options, needed bool) (string, error) {
	variable, getenv := connect.KeyVariable(*options), options.Getenv
	hint := "Paste it; it is not shown"
	if getenv(variable) != "" {
		hint, needed = "Enter alone keeps the key that tend has", false
	} else if !needed {
		hint = "Enter alone, if the server needs none"
	}
	key, err := p.console.Input(ctx, "What is the API key for "+cmp.Or(options.Provider, options.BaseURL)+"?", hint, true)
	if err == nil && needed && key == "" {
		err = fault.New(fault.Invalid, "%s needs a key. Make one on its website, or choose another provider.", options.Provider)
	}
	options.Getenv = func(name string) string {
		if name == variable && key != "" {
			return key
		}
		return getenv(name)
	}
	return key, err
}

// tryOut sends one tiny request, so that a wrong key shows now and not in the first turn.
func (p *project) tryOut(ctx context.Context, connection *connect.Connection) error {
	trying, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	err := greet(trying, connection)
	if err == nil || ctx.Err() != nil {
		return err
	}
	if p.confirm(ctx, connection.Info.Model+" did not answer: "+fault.From(err).Message+"\nSave this choice anyway?") {
		return nil
	}
	return console.ErrDismissed
}
