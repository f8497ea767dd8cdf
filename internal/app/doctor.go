package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"tend/internal/base/text"
	"tend/internal/model"
	"tend/internal/model/connect"
	"tend/internal/model/local"
	"tend/internal/tool"
	"tend/internal/ui/headless"
)

func (in *invocation) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the model (with one tiny request), the sandbox, the optional programs and the undo store", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, stop := interruptible(command.Context())
			defer stop()
			return in.withProject(ctx, opening{gatesOpen: true, dryRun: true}, func(p *project) error {
				checks := []headless.Check{
					headless.Passed("version", "%s for %s/%s", version(), runtime.GOOS, runtime.GOARCH),
					p.checkSettings(), p.checkModel(ctx), p.checkStore(), p.checkSandbox(),
				}
				if ctx.Err() == nil {
					in.status = headless.ReportChecks(in.streams, slices.Concat(checks, p.checkTools()))
				}
				return ctx.Err()
			})
		},
	}
}

// checkSettings has little to do: a project does not open with bad ones.
func (p *project) checkSettings() headless.Check {
	if _, err := os.Stat(p.folders.SettingsFile()); err != nil {
		return headless.Passed("settings", "the defaults; yours would go into %s", p.folders.SettingsFile())
	}
	return headless.Passed("settings", "%s", p.folders.SettingsFile())
}

func (p *project) checkModel(ctx context.Context) headless.Check {
	const patience = time.Minute
	options := p.modelOptions()
	if options.Local { // opening it could download gigabytes
		program, err := local.Program(ctx, options.CacheDir, options.Getenv)
		if err != nil {
			return headless.Failed("model", err)
		}
		return headless.Passed("model", "--local would start %s; no model was loaded", program)
	}
	options.Progress = io.Discard
	var err error
	p.model, err = connect.Open(ctx, options)
	if err != nil {
		return headless.Failed("model", err)
	}
	name := p.model.Info.Model + " from " + p.model.Info.Provider
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	switch err := greet(ctx, p.model); {
	case errors.Is(err, context.DeadlineExceeded):
		return headless.Limited("model", "%s gave no answer within a minute; it may still be loading", name)
	case err != nil:
		return headless.Failed("model", fmt.Errorf("%s does not answer: %w", name, err))
	case p.model.Info.Window == 0:
		return headless.Limited("model", "%s answers, but its window is not known; set context_window", name)
	default:
		return headless.Passed("model", "%s answers, with a window of %d tokens", name, p.model.Info.Window)
	}
}

// greet stops at the first sign of an answer or of a failure, without retrying.
func greet(ctx context.Context, provider model.Provider) error {
	answered := errors.New("answered")
	ctx, settle := context.WithCancelCause(ctx)
	defer settle(nil)
	_, err := provider.Stream(ctx, model.Request{Messages: []model.Message{{Role: model.User, Text: "Say ok."}}}, func(delta model.Delta) {
		if delta.Retry != nil {
			settle(errors.New(delta.Retry.Reason))
		}
		settle(answered)
	})
	settle(err)
	if err == nil || errors.Is(context.Cause(ctx), answered) {
		return nil
	}
	return context.Cause(ctx)
}

func (p *project) checkStore() headless.Check {
	if err := p.Journal.Ready(); err != nil {
		return headless.Failed("undo store", err)
	}
	here, all := p.Journal.Sizes()
	return headless.Passed("undo store", "%s for this project, of at most %s; %s for all, in %s", text.Size(here), text.Size(p.Journal.MaxSize), text.Size(all), p.Journal.Store)
}

// checkTools gives one line to all the tools that have the same trouble.
func (p *project) checkTools() []headless.Check {
	var troubled []headless.Check
	healthy := 0
	for _, t := range p.Toolset.All() {
		health := t.Probe()
		if health.State == tool.Healthy {
			healthy++
		} else if t.Policy == tool.State {
			continue // these lack only a conversation
		} else if same := slices.IndexFunc(troubled, func(check headless.Check) bool { return check.Detail == health.Detail }); same >= 0 {
			troubled[same].Name += ", " + t.Name
		} else {
			troubled = append(troubled, headless.Limited(t.Name, "%s", health.Detail))
		}
	}
	return slices.Insert(troubled, 0, headless.Passed("tools", "%d are healthy; `tend capabilities` lists them", healthy))
}
