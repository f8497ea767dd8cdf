package lsp

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/config"
	"tend/internal/files/workspace"
	"tend/internal/process/proc"
)

// Pool is a project's language servers. It is safe for concurrent use.
type Pool struct {
	files    *workspace.Workspace
	settings config.LSP
	// Kinds returns the servers that could be started, in order of preference.
	Kinds func() []*Kind

	mu      sync.Mutex
	running map[*Kind]*Server
}

// NewPool looks at nothing yet.
func NewPool(files *workspace.Workspace, settings config.LSP) *Pool {
	kinds := sync.OnceValue(func() []*Kind { return catalogue(files.Root, settings.Servers) })
	return &Pool{files: files, settings: settings, Kinds: kinds, running: map[*Kind]*Server{}}
}

// KindFor returns the installed server for a file.
func (p *Pool) KindFor(path string) (*Kind, error) {
	missing := ""
	for _, kind := range p.Kinds() {
		if !kind.handles(path) {
			continue
		}
		reason := kind.Missing()
		if reason == "" {
			return kind, nil
		}
		missing = cmp.Or(missing, reason)
	}
	if missing != "" {
		return nil, fault.New(fault.Unavailable, "%s", missing)
	}
	return nil, fault.New(fault.Unsupported, "no language server is known for %s. Use grep, or have the user add one under [lsp.servers] in the settings.", filepath.Base(path))
}

// Sources are the files in a folder that one server is for.
type Sources struct {
	*Kind
	Paths []string
	// Withheld counts the private ones, which Paths leaves out.
	Withheld int
}

// SourcesIn groups a folder's files by server, the largest group first.
func (p *Pool) SourcesIn(ctx context.Context, folder string) ([]Sources, error) {
	kinds := slices.Clone(p.Kinds())
	// A file goes to the first server that is installed, as in KindFor.
	slices.SortStableFunc(kinds, func(a, b *Kind) int { return cmp.Compare(min(len(a.Missing()), 1), min(len(b.Missing()), 1)) })
	groups := make([]Sources, len(kinds))
	err := eachFile(ctx, p.files.Root, folder, func(path string) {
		switch i := slices.IndexFunc(kinds, func(kind *Kind) bool { return kind.handles(path) }); {
		case i < 0:
		case p.files.IsPrivate(path):
			groups[i].Withheld++
		default:
			groups[i].Kind, groups[i].Paths = kinds[i], append(groups[i].Paths, path)
		}
	})
	groups = slices.DeleteFunc(groups, func(group Sources) bool { return group.Kind == nil })
	for _, group := range groups {
		slices.Sort(group.Paths)
	}
	slices.SortStableFunc(groups, func(a, b Sources) int { return cmp.Compare(len(b.Paths), len(a.Paths)) })
	return groups, err
}

// Running returns the server of a kind, or nil if it has not been started or has ended.
func (p *Pool) Running(kind *Kind) *Server {
	p.mu.Lock()
	defer p.mu.Unlock()
	if server := p.running[kind]; server != nil && server.alive() {
		return server
	}
	return nil
}

// Adopt takes over a process that was started with a kind's command.
func (p *Pool) Adopt(kind *Kind, process *proc.Process) *Server {
	p.mu.Lock()
	defer p.mu.Unlock()
	if server := p.running[kind]; server != nil && server.alive() {
		_ = process.Close() // another call was quicker
		return server
	}
	p.running[kind] = connect(kind, p.files, process, time.Duration(p.settings.Timeout)*time.Second)
	return p.running[kind]
}

// Servers returns those that run.
func (p *Pool) Servers() []*Server {
	p.mu.Lock()
	defer p.mu.Unlock()
	var servers []*Server
	for _, server := range p.running {
		if server.alive() {
			servers = append(servers, server)
		}
	}
	slices.SortFunc(servers, func(a, b *Server) int { return cmp.Compare(a.Name, b.Name) })
	return servers
}
