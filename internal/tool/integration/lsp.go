package integration

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/client/lsp"
	"tend/internal/files/workspace"
	"tend/internal/process/proc"
	"tend/internal/tool"
)

type lspInput struct {
	Action string `json:"action" enum:"diagnostics,definition,references,implementations,hover,symbols,code_actions,restart"`
	Path   string `json:"path,omitempty" jsonschema:"a file; diagnostics and symbols also take a folder, by default the project"`
	symbolInput
	Offset int `json:"offset,omitempty" min:"0"`
}

// symbolInput points at something in a file.
type symbolInput struct {
	Symbol     string `json:"symbol,omitempty" jsonschema:"a name as written there, or Type.method"`
	Line       int    `json:"line,omitempty" min:"0" jsonschema:"its line, if the name alone is ambiguous"`
	Occurrence int    `json:"occurrence,omitempty" min:"0" jsonschema:"which one on that line, from 1"`
	EndLine    int    `json:"end_line,omitempty" min:"0" jsonschema:"for code actions on several lines"`
}

func (in symbolInput) address(path workspace.Path) lsp.Address {
	return lsp.Address{Path: path.Abs, Symbol: in.Symbol, Line: in.Line, Occurrence: in.Occurrence}
}

func (in symbolInput) selection(path workspace.Path) lsp.Selection {
	return lsp.Selection{Path: path.Abs, Line: in.Line, EndLine: in.EndLine, Text: in.Symbol}
}

// languageTools are lsp and lsp_edit, which share their servers.
type languageTools struct{ pool *lsp.Pool }

func (l languageTools) tools() []*tool.Tool {
	health := sync.OnceValue(l.health)
	return []*tool.Tool{
		tool.Actor[lspInput, lspData](tool.Spec{
			Name: "lsp", Health: health, Subject: subjectOf("action", "symbol", "path"),
			Description: "Ask a language server: diagnostics; a symbol's definition, references, implementations or hover (type and docs); " +
				"symbols (a file's outline, or a search for symbol); code_actions for lsp_edit. Once a server runs, edits report the errors they cause.",
		}, l.ask),
		tool.Actor[lspEditInput, tool.ChangeData](tool.Spec{
			Name: "lsp_edit", Policy: tool.Write, Health: health, Subject: subjectOf("action", "symbol", "new_name", "title", "path"),
			Description: "Change code through its language server: rename a symbol in every file, format a file, organize_imports, or apply a code_action by its title.",
		}, l.edit),
	}
}

func (l languageTools) health() tool.Health {
	var remedies []string
	for _, kind := range l.pool.Kinds() {
		missing := kind.Missing()
		if missing == "" {
			return tool.Health{State: tool.Healthy}
		}
		remedies = append(remedies, missing)
	}
	return tool.Health{State: tool.Unavailable, Detail: "no language server is installed. " + strings.Join(remedies, " ")}
}

// serverWork is what a call does with a running server.
type serverWork func(context.Context, *lsp.Server) (tool.Proposal, error)

// using does the work at once if the server runs, and otherwise proposes to start it first.
func (l languageTools) using(ctx context.Context, kind *lsp.Kind, work serverWork) (tool.Proposal, error) {
	do := func(ctx context.Context, server *lsp.Server) (proposal tool.Proposal, err error) {
		err = server.Do(ctx, func(ctx context.Context) (err error) {
			proposal, err = work(ctx, server)
			return err
		})
		return proposal, err
	}
	if server := l.pool.Running(kind); server != nil {
		return do(ctx, server)
	}
	return tool.Invocation{
		Kind: tool.Server, Script: commandLine(kind.Command), Program: proc.Spec{Argv: kind.Command},
		Body: "This language server runs until tend exits, and may run the project's build tools.\n",
		Then: func(ctx context.Context, started tool.Running) (tool.Proposal, error) {
			return do(ctx, l.pool.Adopt(kind, started.Process))
		},
	}, nil
}

// source finds a file's server and reads the file, so that nobody is asked to start a server in vain.
func (l languageTools) source(path workspace.Path) (*lsp.Kind, *lsp.Text, error) {
	if path.Info != nil && path.Info.IsDir() {
		return nil, nil, fault.New(fault.Invalid, "this action needs the `path` of a file. To find a symbol's file, use the symbols action.")
	}
	if err := path.MustBeFile(); err != nil {
		return nil, nil, err
	}
	kind, err := l.pool.KindFor(path.Abs)
	if err != nil {
		return nil, nil, err
	}
	content, err := lsp.ReadText(path.Abs)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path.Name, err)
	}
	return kind, content, nil
}

func (l languageTools) ask(ctx context.Context, env *tool.Env, in lspInput) (tool.Proposal, error) {
	path, _, err := taggedPath(env, in.Path, workspace.Read)
	if err != nil {
		return nil, err
	}
	report := &lspReport{env: env, offset: in.Offset}
	switch {
	case in.Action == "restart":
		for _, server := range l.pool.Servers() {
			server.Stop()
		}
		report.data.Text = "the language servers were ended; the next call starts its own anew"
		return report.proposal("")
	case path.Info.IsDir() && (in.Action == "diagnostics" || in.Action == "symbols"):
		return l.askOfFolder(ctx, report, path, in)
	}
	kind, content, err := l.source(path)
	if err == nil && in.Action == "code_actions" {
		_, err = content.Selected(in.selection(path))
	} else if err == nil && in.Action != "diagnostics" && in.Action != "symbols" {
		_, err = content.Candidates(in.address(path), path.Name)
	}
	if err != nil {
		return nil, err
	}
	return l.using(ctx, kind, func(ctx context.Context, server *lsp.Server) (tool.Proposal, error) {
		if err := askOfFile(ctx, server, report, path, in); err != nil {
			return nil, err
		}
		report.note(server.Caveat())
		return report.proposal(in.Action)
	})
}

func askOfFile(ctx context.Context, server *lsp.Server, report *lspReport, path workspace.Path, in lspInput) error {
	switch in.Action {
	case "diagnostics":
		found, err := server.Diagnose(ctx, []string{path.Abs})
		report.addDiagnostics(found)
		return err
	case "symbols":
		found, err := server.Outline(ctx, path.Abs)
		report.addOutline(found, in.Symbol)
		return err
	case "code_actions":
		found, err := server.Actions(ctx, in.selection(path))
		report.addActions(found)
		return err
	}
	target, err := server.Locate(ctx, in.address(path))
	if err != nil {
		return err
	}
	var found []lsp.Place
	switch in.Action {
	case "hover":
		report.data.Text, err = server.Hover(ctx, target)
	case "definition":
		found, err = server.Definition(ctx, target)
	case "implementations":
		found, err = server.Implementations(ctx, target)
	default:
		found, err = server.References(ctx, target)
	}
	report.addPlaces(found)
	return err
}

// askOfFolder starts no more than the server of the folder's main language.
func (l languageTools) askOfFolder(ctx context.Context, report *lspReport, folder workspace.Path, in lspInput) (tool.Proposal, error) {
	if in.Action == "symbols" && in.Symbol == "" {
		return nil, fault.New(fault.Invalid, "symbols needs the `path` of a file to outline, or a `symbol` to search for.")
	}
	groups, err := l.pool.SourcesIn(ctx, folder.Abs)
	if err != nil {
		return nil, err
	}
	if len(groups) == 0 {
		return nil, fault.New(fault.Unsupported, "%s has no files that a language server is known for. Use grep, or have the user add one under [lsp.servers] in the settings.", folder.Name)
	}
	var chosen []lsp.Sources
	for _, group := range groups {
		if group.Missing() == "" && (len(chosen) == 0 || l.pool.Running(group.Kind) != nil) {
			chosen = append(chosen, group)
		} else {
			report.leftOut(group)
		}
	}
	if len(chosen) == 0 {
		return nil, fault.New(fault.Unavailable, "%s", groups[0].Missing())
	}
	ask := func(ctx context.Context, server *lsp.Server, group lsp.Sources) error {
		defer func() { report.note(server.Caveat()) }()
		if in.Action == "diagnostics" {
			found, err := server.Diagnose(ctx, report.checkable(group))
			report.addDiagnostics(found)
			return err
		}
		found, err := server.Search(ctx, in.Symbol, group.Paths[0])
		report.addMatches(found, in.Symbol, folder.Abs)
		return err
	}
	for _, group := range chosen[1:] {
		if server := l.pool.Running(group.Kind); server != nil {
			if err := server.Do(ctx, func(ctx context.Context) error { return ask(ctx, server, group) }); err != nil {
				return nil, err
			}
		}
	}
	return l.using(ctx, chosen[0].Kind, func(ctx context.Context, server *lsp.Server) (tool.Proposal, error) {
		if err := ask(ctx, server, chosen[0]); err != nil {
			return nil, err
		}
		return report.proposal(in.Action)
	})
}
