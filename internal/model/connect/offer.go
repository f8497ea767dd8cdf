package connect

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"tend/internal/model"
	"tend/internal/model/local"
)

// LocalProvider is the name of the server that tend starts itself.
const LocalProvider = "local"

// Provider is one that a person can choose by name.
type Provider struct {
	Name, URL string
	// Hosted is set if it needs a key.
	Hosted bool
}

// Providers returns those that tend knows.
func Providers(getenv func(string) string) []Provider {
	var providers []Provider
	for _, p := range presets {
		providers = append(providers, Provider{p.name, p.address(getenv), p.hosted()})
	}
	return providers
}

// KeyVariable returns the variable from which the chosen provider's key is read.
func KeyVariable(o Options) string {
	p, _ := presetNamed(o.Provider) // opening it reports a wrong name
	server, _ := p.endpoint(o)
	return server.KeyVariable
}

// KeyName returns the name under which the key of a variable is saved. That for
// an address of the user's own is bound to it, so it never goes to another.
func KeyName(variable, baseURL string) string {
	if variable == ownKeyVariable {
		return variable + " for " + baseURL
	}
	return variable
}

// Again returns the options that lead straight to the provider of a connection that o opened.
func (o Options) Again(opened model.Info) Options {
	if o.Local {
		o.Model = cmp.Or(o.Model, local.DefaultModel)
		return o
	}
	o.Model = opened.Model
	if opened.Provider != compatible {
		o.Provider = opened.Provider
	}
	return o
}

// Models lists what the chosen provider offers, its default first.
func Models(ctx context.Context, o Options) ([]model.Info, error) {
	if o.Local {
		return []model.Info{{Model: local.DefaultModel}}, nil
	}
	p, err := presetNamed(o.Provider)
	if err != nil {
		return nil, err
	}
	models, err := p.models(ctx, o)
	var infos []model.Info
	for _, m := range slices.DeleteFunc(models, func(m served) bool { return m.unfit }) {
		infos = append(infos, model.Info{Provider: p.name, Model: m.id, Window: m.window, Prices: m.prices})
	}
	return infos, err
}

func (p preset) models(ctx context.Context, o Options) ([]served, error) {
	if !p.hosted() {
		server, err := p.endpoint(o)
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		return p.list(ctx, server)
	}
	models := []served{p.catalogued(p.model)}
	for _, m := range p.catalogue() {
		if m.ID != p.model {
			models = append(models, fromCatalogue(m.ID, m))
		}
	}
	return models, nil
}

// Check reports a provider, a wire format or an address that cannot be right. It contacts nobody.
func Check(o Options) error {
	if o.Local {
		return nil
	}
	p, err := presetNamed(o.Provider)
	if err == nil {
		_, err = p.baseURL(o)
	}
	return cmp.Or(err, checkAPI(strings.ToLower(strings.TrimSpace(o.API))))
}
