package app

import (
	"context"
	"maps"
	"slices"
	"sync"

	"tend/internal/model/connect"
)

// LocalModels keeps one server for each local model that several projects use,
// as its memory is too much to spend twice.
type LocalModels struct {
	// Lifetime bounds the opening of a model, which may outlast the project that asked first.
	Lifetime context.Context

	mu      sync.Mutex
	running map[string]*connect.Connection
}

func (l *LocalModels) open(_ context.Context, options connect.Options) (*connect.Connection, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if connection := l.running[options.Model]; connection != nil {
		return connection, nil
	}
	connection, err := connect.Open(l.Lifetime, options)
	if err != nil {
		return nil, err
	}
	if l.running == nil {
		l.running = map[string]*connect.Connection{}
	}
	l.running[options.Model] = connection
	return connection, nil
}

// owns may be called on nil.
func (l *LocalModels) owns(connection *connect.Connection) bool {
	if l == nil {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Contains(slices.Collect(maps.Values(l.running)), connection)
}

// Close stops the servers, once every project is closed.
func (l *LocalModels) Close() {
	for _, connection := range l.running {
		_ = connection.Close() // nothing is left to do about a failure
	}
}
