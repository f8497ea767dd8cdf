package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/config"
	"tend/internal/model/connect"
)

// SetUp asks for a provider, a key and a model through the front end's dialog, and saves the choice.
func (p *Project) SetUp(ctx context.Context) error {
	connection, err := p.setUp(ctx, p.attended(p.modelOptions()))
	if err != nil {
		return err
	}
	return connection.Close()
}

// SetUpAsTold saves a choice without a question or a request, and says where. readKey is nil if there is no key.
func (p *Project) SetUpAsTold(ctx context.Context, choice config.Choice, readKey func() (string, error)) (string, error) {
	options := p.withChoice(p.modelOptions(), choice)
	if err := connect.Check(options); err != nil {
		return "", err
	}
	if readKey == nil {
		return p.saveChoice(ctx, choice, "")
	}
	key, err := readKey()
	if err != nil {
		return "", err
	}
	if len(strings.Fields(key)) != 1 || options.Local {
		return "", fault.New(fault.Invalid, "nothing was saved. Standard input must hold the key and nothing else, and --local takes none.")
	}
	return p.saveChoice(ctx, choice, strings.TrimSpace(key))
}

func (p *Project) saveChoice(ctx context.Context, choice config.Choice, key string) (string, error) {
	said := "Saved the choice in " + p.folders.SettingsFile() + "."
	if key != "" {
		variable := connect.KeyVariable(p.withChoice(connect.Options{}, choice))
		place, err := p.keys().Set(ctx, connect.KeyName(variable, choice.BaseURL), key)
		if err != nil {
			return "", err
		}
		said += "\nThe key is in " + place + "."
		if os.Getenv(variable) != "" {
			said += "\n" + variable + " is set, and goes before the saved key."
		}
	}
	if err := config.SaveChoice(p.folders.SettingsFile(), choice); err != nil {
		return "", err
	}
	return said, nil
}

// setUp asks for a provider, a key and a model until one answers, and saves that choice.
// Esc goes back to the list of providers, and there it ends the setup.
func (p *Project) setUp(ctx context.Context, base connect.Options) (*connect.Connection, error) {
	providers, choices := providerChoices()
	for {
		at, err := p.front.Dialog.Choose(ctx, "Where does the model run?", choices)
		if err != nil {
			return nil, err
		}
		connection, err := p.setUpProvider(ctx, base, providers[at])
		if err == nil || ctx.Err() != nil {
			return connection, err
		} else if !errors.Is(err, ErrDismissed) {
			p.Notify(fault.From(err).Message)
		}
	}
}

func providerChoices() ([]connect.Provider, []Choice) {
	providers := slices.Concat([]connect.Provider{{Name: connect.LocalProvider}}, connect.Providers(os.Getenv), []connect.Provider{{}})
	choices := make([]Choice, len(providers))
	for i, provider := range providers {
		choices[i].Label = provider.Name
		switch {
		case provider.Name == connect.LocalProvider:
			choices[i].About = "free, on this machine; downloads a model"
		case provider.Name == "":
			choices[i] = Choice{Label: "another", About: "any OpenAI-compatible address"}
		case provider.Hosted:
			choices[i].About = "hosted; needs a key"
		default:
			choices[i].About = "your server at " + strings.TrimSuffix(strings.TrimPrefix(provider.URL, "http://"), "/v1")
		}
	}
	return providers, choices
}

func (p *Project) setUpProvider(ctx context.Context, base connect.Options, provider connect.Provider) (_ *connect.Connection, err error) {
	dialog := p.front.Dialog
	choice := config.Choice{Provider: provider.Name}
	if provider.URL == "" && provider.Name != connect.LocalProvider {
		example := "http://localhost:8000/v1"
		if provider.Hosted {
			example = "https://NAME.openai.azure.com"
		}
		choice.BaseURL, err = dialog.Input(ctx, "What is the server's address?", example, false)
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
	choice.Model, err = dialog.Suggest(ctx, question, modelChoices(models))
	if err != nil {
		return nil, err
	}
	options.Model = choice.Model
	connection, err := connect.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := p.tryOut(ctx, connection); err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	said, err := p.saveChoice(ctx, choice, key)
	if err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	dialog.Say(said)
	p.connected = options.Again(connection.Info)
	return connection, nil
}

// askForKey returns a new key, if the person gives one, and makes the options use it.
func (p *Project) askForKey(ctx context.Context, options *connect.Options, needed bool) (string, error) {
	variable := connect.KeyVariable(*options)
	getenv := options.Getenv
	hint := "Paste it; it is not shown"
	if getenv(variable) != "" {
		hint = "Enter alone keeps the key that tend has"
		needed = false
	} else if !needed {
		hint = "Enter alone, if the server needs none"
	}
	key, err := p.front.Dialog.Input(ctx, "What is the API key for "+cmp.Or(options.Provider, options.BaseURL)+"?", hint, true)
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
func (p *Project) tryOut(ctx context.Context, connection *connect.Connection) error {
	trying, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	err := greet(trying, connection)
	if err == nil || ctx.Err() != nil {
		return err
	}
	if p.front.Confirm(ctx, connection.Info.Model+" did not answer: "+fault.From(err).Message+"\nSave this choice anyway?") {
		return nil
	}
	return ErrDismissed
}
