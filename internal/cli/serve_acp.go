package cli

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"tend/internal/agent"
	"tend/internal/config"
	"tend/internal/executor/event"
	"tend/internal/model/connect"
	"tend/internal/store/session"
	"tend/internal/ui/acp"
)

func (in *invocation) acpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "acp",
		Short: "Let an editor drive the agent, over ACP on stdio",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if in.latest || in.set.Changed("resume") || len(in.images) > 0 {
				return usagef("under acp, the editor chooses conversations and attaches images. Leave out --continue, --resume and --image.")
			}
			in.giveStdioToProtocol("an editor; docs/editors.md has the set-up")
			ctx, stop := interruptible(command.Context())
			defer stop()
			e := &editor{in: in, lifetime: ctx, local: map[string]*connect.Connection{}}
			defer e.close()
			store := func(root string) *session.Store {
				folders := config.FindFolders(os.Getenv)
				_ = newTracker(folders, func(string) {}).Follow(ctx, root, false) // opening the project reports a failure
				return sessionStore(folders, root)
			}
			acp.Serve(ctx, acp.Wiring{Version: version(), Open: e.open, Store: store, Log: in.streams.Err}, in.streams.In, in.streams.Out)
			return nil
		},
	}
}

// editor is what an editor's conversations have in common.
type editor struct {
	in       *invocation
	lifetime context.Context

	mu sync.Mutex
	// local has one server for each local model, as its memory is too much to spend twice.
	local map[string]*connect.Connection
}

// open runs a conversation as if tend had been started in its folder.
func (e *editor) open(ctx context.Context, wanted acp.Project, work func(*agent.Agent) error) error {
	in := *e.in
	in.cwd, in.roots, in.servers = wanted.Root, slices.Concat(in.roots, wanted.Extra), wanted.Servers
	in.streams.Err = notices(wanted.Emit)
	return in.withProject(ctx, opening{gatesOpen: true}, func(p *project) error {
		p.Emit, in.streams.Err = wanted.Emit, e.in.streams.Err
		if options := p.modelOptions(); options.Local {
			if err := e.lendLocal(p, options); err != nil {
				return err
			}
			defer func() { p.model = nil }()
		}
		a, err := p.startAgent(ctx, "tend acp")
		if err != nil {
			return err
		}
		return work(a)
	})
}

func (e *editor) lendLocal(p *project, options connect.Options) (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	p.model = e.local[options.Model]
	if p.model != nil {
		return nil
	}
	p.model, err = connect.Open(e.lifetime, options)
	if err == nil {
		e.local[options.Model] = p.model
	}
	return err
}

func (e *editor) close() {
	for _, connection := range e.local {
		_ = connection.Close() // nothing is left to do about a failure
	}
}

// editorSettings is the source of the servers that an editor passes, so that an error sends nobody to mcp.json.
type editorSettings struct{ config.Own }

func (editorSettings) Path(string) string { return "the editor's settings" }

// notices brings to the editor what opening a project says on standard error.
type notices event.Sink

func (emit notices) Write(line []byte) (int, error) {
	emit(event.Notice{Text: strings.TrimSpace(string(line))})
	return len(line), nil
}
