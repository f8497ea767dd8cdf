package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/config"
	"tend/internal/config/credentials"
	"tend/internal/model"
	"tend/internal/model/connect"
	"tend/internal/ui/console"
	"tend/internal/ui/console/show"
)

func (p *project) keys() credentials.Store {
	return credentials.Store{Dir: filepath.Join(p.folders.State, "keys")}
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
		CacheDir: p.folders.Cache, Environment: programEnvironment(), Progress: p.in.streams.Err, Interactive: p.in.streams.ErrTerminal,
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

// withChoice returns the options for another model. A key that the environment lacks is taken from those saved.
func (p *project) withChoice(options connect.Options, choice config.Choice) connect.Options {
	options.Provider = choice.Provider
	options.Model = choice.Model
	options.BaseURL = choice.BaseURL
	options.API = choice.API
	options.Local = strings.EqualFold(choice.Provider, connect.LocalProvider)
	if options.Local && choice.BaseURL != "" {
		options.Local, options.Provider = false, ""
	}
	saved := map[string]func() string{}
	for _, variable := range connect.KeyVariables() {
		saved[variable] = sync.OnceValue(func() string {
			key, err := p.keys().Get(connect.KeyName(variable, choice.BaseURL))
			if err != nil {
				p.notify(fault.From(err).Message)
			}
			return key
		})
	}
	options.Getenv = func(name string) string {
		if value := os.Getenv(name); value != "" || saved[name] == nil {
			return value
		}
		return saved[name]()
	}
	return options
}

// openModel connects as the options say. On a first run, the console helps to choose.
func (p *project) openModel(ctx context.Context, options connect.Options) (*connect.Connection, error) {
	if p.console == nil || options.Local || options.Provider+options.BaseURL+options.Model != "" {
		return p.connectTo(ctx, options)
	}
	seeking := options
	seeking.Confirm = func(context.Context, string) bool { return false } // the local model is one of setup's choices
	connection, err := p.connectTo(ctx, seeking)
	if !fault.Is(err, fault.Unavailable) {
		p.connected.Confirm = options.Confirm
		return connection, err
	}
	p.console.Say("Welcome. tend needs a model, and found no key and no running server.")
	return p.setUp(ctx, options)
}

func (p *project) connectTo(ctx context.Context, options connect.Options) (*connect.Connection, error) {
	connection, err := connect.Open(ctx, options)
	if err == nil {
		p.connected = options.Again(connection.Info)
	}
	return connection, err
}

func (p *project) modelCommand() console.Command {
	return console.Command{Name: "model", Usage: "[ID]", Summary: "go on with another model", Run: func(ctx context.Context, id string) (console.Reply, error) {
		connection, err := p.otherModel(ctx, id)
		if err != nil || connection == p.model {
			return console.Reply{}, err
		}
		previous := p.model
		p.model = connection
		p.console.Agent().SetModel(connection.Provider, connection.Info)
		p.offerPatches()
		return console.Reply{Text: "Going on with " + connection.Info.Model + "."}, previous.Close()
	}}
}

func (p *project) otherModel(ctx context.Context, id string) (*connect.Connection, error) {
	const elsewhere = "another provider…"
	options := p.connected
	if id == "" {
		models, _ := connect.Models(ctx, options) // without a list, a name can still be typed
		choices := slices.DeleteFunc(modelChoices(models), func(choice console.Choice) bool { return choice.Label == options.Model })
		choices = append([]console.Choice{{Label: options.Model, About: "in use"}, {Label: elsewhere, About: "as `tend setup` does"}}, choices...)
		var err error
		id, err = p.console.Suggest(ctx, "Which model?", choices)
		if err != nil {
			return nil, err
		}
	}
	switch id {
	case options.Model:
		return p.model, nil
	case elsewhere:
		return p.setUp(ctx, options)
	}
	options.Model = id
	return p.connectTo(ctx, options)
}

func modelChoices(models []model.Info) []console.Choice {
	choices := make([]console.Choice, len(models))
	for i, info := range models {
		var about []string
		if info.Window > 0 {
			about = append(about, show.Number(info.Window)+" window")
		}
		if info.Prices != nil {
			about = append(about, fmt.Sprintf("$%.3g in, $%.3g out", info.Prices.Input, info.Prices.Output))
		}
		choices[i] = console.Choice{Label: info.Model, About: strings.Join(about, " · ")}
	}
	return choices
}
