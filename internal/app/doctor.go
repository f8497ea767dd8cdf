package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"time"

	"tend/internal/base/text"
	"tend/internal/client/mcpclient"
	"tend/internal/config"
	"tend/internal/format/media"
	"tend/internal/format/soffice"
	"tend/internal/model"
	"tend/internal/model/connect"
	"tend/internal/model/local"
	"tend/internal/tool"
)

// Doctor checks the installation. It sends the model one tiny request.
func (p *Project) Doctor(ctx context.Context) ([]Check, error) {
	checks := []Check{
		passed("version", "%s for %s/%s", p.options.Version, runtime.GOOS, runtime.GOARCH),
		p.checkSettings(), p.checkModel(ctx), p.checkStore(), p.checkWatching(), p.checkSandbox(),
		checkReader("soffice", soffice.Find, "doc, xls, xlsb, ppt and rtf", soffice.Install),
		checkReader("ffprobe", media.FindFFprobe, "video and rarer audio", media.InstallFFprobe),
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return slices.Concat(checks, p.inventory(), p.checkTools()), nil
}

// checkSettings has little to do: a project does not open with bad ones.
func (p *Project) checkSettings() Check {
	if _, err := os.Stat(p.folders.SettingsFile()); err != nil {
		return passed("settings", "the defaults; yours would go into %s", p.folders.SettingsFile())
	}
	return passed("settings", "%s", p.folders.SettingsFile())
}

func (p *Project) checkModel(ctx context.Context) Check {
	const patience = time.Minute
	options := p.modelOptions()
	if options.Local { // opening it could download gigabytes
		program, err := local.Program(ctx, options.CacheDir, options.Getenv)
		if err != nil {
			return failed("model", err)
		}
		return passed("model", "--local would start %s; no model was loaded", program)
	}
	options.Progress = io.Discard
	connection, err := connect.Open(ctx, options)
	if err != nil {
		return failed("model", err)
	}
	defer connection.Close()
	name := connection.Info.Model + " from " + connection.Info.Provider
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err = greet(ctx, connection)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return limited("model", "%s gave no answer within a minute; it may still be loading", name)
	case err != nil:
		return failed("model", fmt.Errorf("%s does not answer: %w", name, err))
	case connection.Info.Window == 0:
		return limited("model", "%s answers, but its window is not known; set context_window", name)
	default:
		return passed("model", "%s answers, with a window of %d tokens", name, connection.Info.Window)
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

func (p *Project) checkStore() Check {
	if err := p.Journal.Ready(); err != nil {
		return failed("undo store", err)
	}
	here, all := p.Journal.Sizes()
	return passed("undo store", "%s for this project, of at most %s; %s for all, in %s", text.Size(here), text.Size(p.Journal.MaxSize), text.Size(all), p.Journal.Store)
}

func (p *Project) checkWatching() Check {
	const name, scan = "commands", "are scanned, so undo covers only the project, without its ignored folders: %s"
	switch why := p.Journal.WhyScanned(); {
	case why == "":
		return passed(name, "are watched, so undo covers all that they change")
	case !p.settings.Undo.Watch:
		return passed(name, scan, why)
	default:
		return limited(name, scan, why)
	}
}

// checkReader looks for a program that only some kinds of file need.
func checkReader(name string, find func() (string, error), kinds, install string) Check {
	path, err := find()
	if err != nil {
		return limited(name, "is not on PATH, so %s cannot be read. %s.", kinds, install)
	}
	return passed(name, "%s reads %s", path, kinds)
}

// checkTools gives one line to all the tools that have the same trouble.
func (p *Project) checkTools() []Check {
	var troubled []Check
	healthy := 0
	for _, t := range p.Conversation().Executor.Toolset.All() {
		health := t.Probe()
		if health.State == tool.Healthy {
			healthy++
		} else if t.Policy == tool.State {
			continue // these lack only a conversation
		} else if same := slices.IndexFunc(troubled, func(check Check) bool { return check.Detail == health.Detail }); same >= 0 {
			troubled[same].Name += ", " + t.Name
		} else {
			troubled = append(troubled, limited(t.Name, "%s", health.Detail))
		}
	}
	return slices.Insert(troubled, 0, passed("tools", "%d are healthy; `tend capabilities` lists them", healthy))
}

// CheckServers tries each MCP server.
func (p *Project) CheckServers(ctx context.Context) ([]Check, error) {
	if len(p.servers) == 0 {
		return []Check{passed("servers", "none; yours would go into %s", p.sources[len(p.sources)-1].Path(config.ServersFile))}, nil
	}
	checks := make([]Check, len(p.servers))
	mcpclient.Each(p.servers, func(server *mcpclient.Server) {
		checks[slices.Index(p.servers, server)] = checkServer(ctx, server)
	})
	return checks, ctx.Err()
}

func checkServer(ctx context.Context, server *mcpclient.Server) Check {
	name := text.VisibleLine(server.Config.Name)
	tools, err := server.Tools(ctx)
	if err != nil {
		return failed(name, err)
	}
	prompts, err := server.Prompts(ctx)
	if err != nil {
		return limited(name, "%s, but no prompts: %v", text.Count(len(tools), "tool"), err)
	}
	return passed(name, "%s and %s, by %s", text.Count(len(tools), "tool"), text.Count(len(prompts), "prompt"), server.Config.Type)
}
