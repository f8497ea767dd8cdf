package connect

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/model"
	"tend/internal/model/chat"
	"tend/internal/model/endpoint"
)

// served is a model as its server describes it.
type served struct {
	id     string
	window int
	// output is the longest answer, in tokens.
	output int
	blind  bool
	// sightListed is set if the server's list says whether the model sees.
	sightListed bool
	prices      *model.Prices
	sampling    chat.Sampling
	loaded      bool
	// unfit is set for a model that cannot chat or cannot call tools.
	unfit bool
	// unlisted is set for a model that the user named and the server did not.
	unlisted bool
}

type (
	lister    func(context.Context, endpoint.Endpoint) ([]served, error)
	describer func(context.Context, endpoint.Endpoint, served) served
)

// choose finds the named model on the server or, with no name, the best one there.
func (p preset) choose(ctx context.Context, server endpoint.Endpoint, name string) (served, error) {
	listing, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	models, err := p.list(listing, server)
	switch {
	case name != "":
		// A list that cannot be had is no obstacle: the first request will tell what is wrong.
		at := slices.IndexFunc(models, func(m served) bool { return m.id == name || m.id == name+":latest" })
		if at < 0 {
			return p.described(listing, server, served{id: name, unlisted: true}), nil
		}
		return p.described(listing, server, models[at]), nil
	case errors.Is(err, context.DeadlineExceeded):
		return served{}, fault.New(fault.Timeout, "%s did not list its models in time. Name one with --model.", server)
	case fault.Is(err, fault.NotFound):
		return served{}, fault.New(fault.NotFound, "%s does not list its models. Name one with --model, and check the base URL, which usually ends in /v1.", server)
	case err != nil:
		return served{}, err
	case len(models) > 1 && p.name == compatible:
		// Such a server may charge, so tend does not pick for the user.
		return served{}, fault.New(fault.Ambiguous, "%s has %d models. Name one with --model: %s.", server, len(models), server.Quote(ids(models)))
	}
	for _, loaded := range []bool{true, false} {
		for _, m := range models {
			if m.loaded == loaded {
				m = p.described(listing, server, m)
				if !m.unfit {
					return m, nil
				}
			}
		}
	}
	return served{}, fault.New(fault.Unavailable, "%s has no model that can call tools. Load one there, or run one with --local.", server)
}

func (p preset) described(ctx context.Context, server endpoint.Endpoint, m served) served {
	if p.describe == nil {
		return m
	}
	return p.describe(ctx, server, m)
}

func ids(models []served) string {
	names := make([]string, len(models))
	for i, m := range models {
		names[i] = m.id
	}
	return strings.Join(names, ", ")
}

// listModels reads the list that every compatible server has.
func listModels(ctx context.Context, server endpoint.Endpoint) ([]served, error) {
	var list struct {
		Data []struct {
			ID           string
			MaxModelLen  int `json:"max_model_len"`      // vLLM
			Context      int `json:"context_length"`     // gateways
			Window       int `json:"context_window"`     // Groq
			MaxContext   int `json:"max_context_length"` // Mistral
			Architecture struct {
				Inputs []string `json:"input_modalities"`
			}
			Pricing json.RawMessage
		}
	}
	err := ask(ctx, server, "models", nil, &list)
	var models []served
	for _, m := range list.Data {
		if m.ID != "" {
			models = append(models, served{
				id: m.ID, window: cmp.Or(m.MaxModelLen, m.Context, m.Window, m.MaxContext), unfit: strings.Contains(m.ID, "embed"), prices: listedPrices(m.Pricing),
				blind: len(m.Architecture.Inputs) > 0 && !slices.Contains(m.Architecture.Inputs, "image"), sightListed: len(m.Architecture.Inputs) > 0,
			})
		}
	}
	return models, err
}

// ask gets JSON from a path relative to the base URL. With a question, it posts that.
func ask(ctx context.Context, server endpoint.Endpoint, path string, question []byte, answer any) error {
	header := http.Header{}
	if server.Key != "" {
		header.Set("Authorization", "Bearer "+server.Key)
	}
	return askWith(ctx, server, header, path, question, answer)
}

func askWith(ctx context.Context, server endpoint.Endpoint, header http.Header, path string, question []byte, answer any) error {
	const longest = 16 << 20
	method := http.MethodGet
	if question != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, server.URL.JoinPath(path).String(), bytes.NewReader(question))
	if err != nil {
		return err
	}
	request.Close = true
	request.Header = header
	maps.Copy(request.Header, server.Header)
	response, err := endpoint.NewClient().Do(request)
	if err != nil {
		return server.Unreachable(ctx, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, longest))
	switch {
	case err != nil:
		return server.Unreachable(ctx, err)
	case response.StatusCode != http.StatusOK:
		return server.Explain(endpoint.Refusal{Status: response.StatusCode, Header: response.Header, Body: string(body)})
	case json.Unmarshal(body, answer) != nil:
		return fault.New(fault.NotFound, "%s is not a model server", server)
	default:
		return nil
	}
}
