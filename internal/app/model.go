package app

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/config"
	"tend/internal/config/credentials"
	"tend/internal/model"
	"tend/internal/model/connect"
)

func (p *Project) keys() credentials.Store {
	return credentials.Store{Dir: filepath.Join(p.folders.State, "keys")}
}

// modelOptions gathers what the flags, the environment and the settings say about the model.
func (p *Project) modelOptions() connect.Options {
	choice := p.options.Choice.Over(config.ChoiceFromEnvironment(os.Getenv)).OverSaved(p.settings.Choice)
	if p.options.Local {
		// The others name models of other providers.
		choice = config.Choice{Provider: connect.LocalProvider, Model: p.options.Choice.Model, API: p.options.Choice.API}
	}
	return p.withChoice(connect.Options{
		Window: p.window(), Blind: !p.settings.Vision, Prices: model.Prices(p.settings.Prices),
		MaxOutput: p.settings.MaxOutputTokens, IdleTimeout: time.Duration(p.settings.IdleTimeout) * time.Second,
		CacheDir: p.folders.Cache, Environment: ProgramEnvironment(), Progress: p.front.Progress, Interactive: p.front.Redraws,
	}, choice)
}

// window returns the model's window as the flags or the settings give it, or 0.
func (p *Project) window() int { return cmp.Or(p.options.Window, p.settings.ContextWindow) }

// attended lets the opening of a model ask the person, if one is there.
func (p *Project) attended(options connect.Options) connect.Options {
	options.Confirm = p.front.Confirm
	return options
}

// withChoice returns the options for another model. A key that the environment lacks is taken from those saved.
func (p *Project) withChoice(options connect.Options, choice config.Choice) connect.Options {
	options.Provider = choice.Provider
	options.Model = choice.Model
	options.BaseURL = choice.BaseURL
	options.API = choice.API
	options.Local = strings.EqualFold(choice.Provider, connect.LocalProvider)
	if options.Local && choice.BaseURL != "" {
		options.Local = false
		options.Provider = ""
	}
	// Headers may hold a gateway's secret, so they go to no other server than the one that the settings name.
	options.Headers = nil
	if named := p.settings.Choice; named.BaseURL == choice.BaseURL && (named.BaseURL != "" || strings.EqualFold(named.Provider, choice.Provider)) ||
		named.BaseURL+named.Provider == "" {
		options.Headers = func() (http.Header, error) { return p.settings.Header(os.Getenv) }
	}
	saved := map[string]func() string{}
	for _, variable := range connect.KeyVariables() {
		saved[variable] = sync.OnceValue(func() string {
			key, err := p.keys().Get(connect.KeyName(variable, choice.BaseURL))
			if err != nil {
				p.Notify(fault.From(err).Message)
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

// openModel connects as the options say. On a first run, a dialog helps to choose.
func (p *Project) openModel(ctx context.Context, options connect.Options) (*connect.Connection, error) {
	if p.front.Dialog == nil || options.Local || options.Provider+options.BaseURL+options.Model != "" {
		return p.connectTo(ctx, options)
	}
	seeking := options
	seeking.Confirm = func(context.Context, string) bool { return false } // the local model is one of setup's choices
	connection, err := p.connectTo(ctx, seeking)
	if !fault.Is(err, fault.Unavailable) {
		p.connected.Confirm = options.Confirm
		return connection, err
	}
	p.front.Dialog.Say("Welcome. tend needs a model, and found no key and no running server.")
	return p.setUp(ctx, options)
}

func (p *Project) connectTo(ctx context.Context, options connect.Options) (*connect.Connection, error) {
	open := connect.Open
	if options.Local && p.options.LocalModels != nil {
		open = p.options.LocalModels.open
	}
	connection, err := open(ctx, options)
	if err != nil {
		return nil, err
	}
	p.connected = options.Again(connection.Info)
	return connection, nil
}

// taskModel connects to another model of the provider in use.
func (p *Project) taskModel(ctx context.Context, id string) (model.Provider, model.Info, error) {
	options := p.connected
	if options.Local {
		return nil, model.Info{}, fault.New(fault.Unavailable, "--local runs one model only. Leave model out.")
	}
	options.Model = id
	connection, err := connect.Open(ctx, options) // only a local one would need closing
	if err != nil {
		return nil, model.Info{}, err
	}
	return connection.Provider, connection.Info, nil
}

// closeModel leaves a shared model to its owner.
func (p *Project) closeModel(connection *connect.Connection) error {
	if connection == nil || p.options.LocalModels.owns(connection) {
		return nil
	}
	return connection.Close()
}

func modelChoices(models []model.Info) []Choice {
	choices := make([]Choice, len(models))
	for i, info := range models {
		var about []string
		if info.Window > 0 {
			about = append(about, Number(info.Window)+" window")
		}
		if info.Prices != nil {
			about = append(about, fmt.Sprintf("$%.3g in, $%.3g out", info.Prices.Input, info.Prices.Output))
		}
		choices[i] = Choice{Label: info.Model, About: strings.Join(about, " · ")}
	}
	return choices
}

// Number shortens a count of tokens.
func Number(n int) string {
	value := float64(n) / 1e3
	unit := "k"
	switch {
	case n < 1000:
		return strconv.Itoa(n)
	case n >= 999_500:
		value = value / 1e3
		unit = "M"
	case n >= 100_000:
		return fmt.Sprintf("%.0fk", value)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + unit
}
