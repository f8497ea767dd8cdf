package connect

import (
	"cmp"
	"context"

	"tend/internal/base/fault"
	"tend/internal/model"
	"tend/internal/model/endpoint"
	"tend/internal/model/local"
)

func openLocal(ctx context.Context, o Options) (*Connection, error) {
	server, err := local.Start(ctx, local.Options{
		Model: o.Model, Window: o.Window, CacheDir: o.CacheDir, Environment: o.Environment,
		Getenv: o.Getenv, Confirm: o.Confirm, Progress: o.Progress, Interactive: o.Interactive,
	})
	if err != nil {
		return nil, err
	}
	address := endpoint.Endpoint{URL: server.URL, Key: server.Key}
	chosen := describeLlama(ctx, address, served{id: server.Model})
	// The server grants less than was asked for if the model was trained with less.
	o.Window = cmp.Or(chosen.window, o.Window)
	connection := preset{name: LocalProvider, concessions: llamaCpp.concessions}.connect(address, chosen, o)
	connection.Provider = ownServer{Provider: connection.Provider, server: server}
	connection.server = server
	return connection, nil
}

// ownServer reports a crash of the server, in place of the refused connection that follows from it.
type ownServer struct {
	model.Provider
	server *local.Server
}

func (s ownServer) Stream(ctx context.Context, request model.Request, onDelta func(model.Delta)) (model.Response, error) {
	response, err := s.Provider.Stream(ctx, request, onDelta)
	if fault.Is(err, fault.Unavailable) {
		err = cmp.Or(s.server.Crash(), err)
	}
	return response, err
}
