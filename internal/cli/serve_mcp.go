package cli

import (
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"tend/internal/app"
	"tend/internal/files/workspace"
	"tend/internal/ui/headless"
	"tend/internal/ui/mcp"
)

func (in *invocation) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the tools to another agent, over MCP on stdio",
		Example: `  tend mcp --cwd ~/code/shop --allow-write`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := in.refuseWideRoot(); err != nil {
				return err
			}
			in.giveStdioToProtocol("an MCP host; docs/serving.md has the set-up")
			// The SDK leaves 128 KiB of garbage for each call, so a heap this small would be collected all the time.
			// These pages are never touched, and only make the collector wait longer.
			defer runtime.KeepAlive(make([]byte, 16<<20))
			ctx, stop := headless.Interruptible(command.Context())
			defer stop()
			return in.withProject(ctx, opening{}, func(p *app.Project) error {
				return mcp.Serve(ctx, p.Conversation(), version(), in.streams.In, in.streams.Out)
			})
		},
	}
}

// refuseWideRoot keeps a host that starts its servers just anywhere from opening every file to its model.
func (in *invocation) refuseWideRoot() error {
	here, err := os.Getwd()
	if err != nil || in.set.Changed("cwd") && in.cwd != "" {
		return err
	}
	here = workspace.Physical(here)
	if here == filepath.Dir(here) || in.home != "" && here == workspace.Physical(in.home) {
		return usagef("tend mcp was started in %s, which would serve all that is in it. Name the project with --cwd.", here)
	}
	return nil
}

// giveStdioToProtocol keeps questions and results off the streams that carry a protocol.
func (in *invocation) giveStdioToProtocol(peer string) {
	if in.streams.InTerminal {
		in.streams.Say("This command is meant to be started by %s. Ctrl+C ends it.", peer)
	}
	in.streams.InTerminal = false
	in.streams.JSON = false
	// A peer that vanishes must not end tend before it has ended what it started.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}
