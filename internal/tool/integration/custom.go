package integration

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/client/mcpclient"
	"tend/internal/config"
	"tend/internal/process/proc"
	"tend/internal/process/shell"
	"tend/internal/tool"
)

const (
	// maxName is the longest name of a tool that every provider takes.
	maxName = 64
	// maxAnswer is the most that a custom tool may print.
	maxAnswer = 16 << 20
	// folderVariable holds the folder of a custom tool's manifest.
	folderVariable = "TEND_TOOL_DIR"
)

type customData struct {
	Result any `json:"result,omitempty" jsonschema:"what the program printed, if that is JSON"`
}

// Custom returns a tool for each manifest. Of two sources' tools with one name,
// the first is kept. One that cannot have its name is listed under that of its file.
func Custom(root string, sources []config.Source, builtIn []*tool.Tool) []*tool.Tool {
	var tools []*tool.Tool
	owners := map[string]config.Manifest{}
	for _, source := range sources {
		for _, m := range config.LoadManifests(source) {
			owner, taken := owners[strings.ToLower(m.Name)]
			if taken && owner.Source != source {
				continue
			}
			flaw := nameFlaw(m.Name, builtIn)
			if taken {
				flaw = "belongs to " + owner.File
			}
			if flaw == "" {
				owners[strings.ToLower(m.Name)] = m
			} else {
				m.Problem, m.Name = cmp.Or(m.Problem, m.Flaw("the name %q %s", text.Clip(m.Name, 80), flaw)), text.VisibleLine(source.Path(m.File))
			}
			tools = append(tools, customTool(root, m))
		}
	}
	return tools
}

func nameFlaw(name string, builtIn []*tool.Tool) string {
	lower := strings.ToLower(name)
	switch {
	case name == "" || len(name) > maxName || mcpclient.Key(name) != name:
		return "is not up to 64 ASCII letters, digits, _ and -"
	case strings.HasPrefix(lower, serverPrefix):
		return "starts with " + serverPrefix + ", which is for MCP servers"
	case slices.ContainsFunc(builtIn, func(t *tool.Tool) bool { return t.Name == lower || slices.Contains(t.Aliases, lower) }):
		return "belongs to a built-in tool"
	}
	return ""
}

// custom is a program that takes its arguments on standard input.
type custom struct {
	config.Manifest
	folder string
	// argv is nil for a line of shell.
	argv []string
}

func customTool(root string, m config.Manifest) *tool.Tool {
	c := custom{Manifest: m, folder: filepath.Dir(m.Source.Path(m.File))}
	expand := strings.NewReplacer("${"+folderVariable+"}", c.folder, "$"+folderVariable, c.folder)
	for _, word := range m.Command.Words {
		c.argv = append(c.argv, expand.Replace(string(word)))
	}
	parse := sync.OnceValues(func() (tool.Schema, error) { return tool.ParseSchema(m.InputSchema) })
	health := func() tool.Health {
		problem := m.Problem
		if _, err := parse(); problem == nil && err != nil {
			problem = m.Flaw("its input_schema is not valid: %v", err)
		}
		problem = cmp.Or(problem, c.findProgram(root))
		if problem != nil {
			return tool.Health{State: tool.Unavailable, Detail: problem.Error()}
		}
		return tool.Health{State: tool.Healthy}
	}
	spec := tool.Spec{Name: m.Name, Description: cmp.Or(m.Description, "A custom tool."), Health: health}
	return tool.Foreign[customData](spec, m.Source.Path(m.File), func() tool.Schema { schema, _ := parse(); return schema }, c.plan)
}

func (c custom) findProgram(root string) error {
	program := proc.SystemShell().Program
	if c.argv != nil {
		program = c.argv[0]
	}
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = filepath.Join(root, program)
	}
	if _, err := exec.LookPath(program); err != nil {
		return fault.New(fault.Unavailable, "%s cannot be run (%v). Install it, make it executable or correct %s. Paths start in the project root.", program, err, c.Source.Path(c.File))
	}
	return nil
}

func (c custom) plan(_ context.Context, _ *tool.Env, arguments json.RawMessage) (tool.Proposal, error) {
	if err := c.Source.Unchanged(); err != nil {
		return nil, err
	}
	return tool.Invocation{
		Script: cmp.Or(c.Command.Script, commandLine(c.argv)), Body: "with the input " + readable(arguments) + "\n",
		// As an argument of the shell's empty command, the input is searched for paths that were just refused.
		Leads:   []string{": " + shell.Quote(readable(arguments))},
		Program: proc.Spec{Argv: c.argv, Env: []string{folderVariable + "=" + c.folder, config.NoBytecode}, Streams: proc.Piped},
		Timeout: time.Duration(cmp.Or(c.Timeout, 120) * float64(time.Second)),
		Then: func(ctx context.Context, running tool.Running) (tool.Proposal, error) {
			result, err := c.converse(ctx, running, arguments)
			return result, err
		},
	}, nil
}

func (c custom) converse(ctx context.Context, running tool.Running, arguments json.RawMessage) (tool.Result, error) {
	process := running.Process
	go func() {
		_, _ = process.Stdin.Write(append(slices.Clip(arguments), '\n')) // the program need not read it
		_ = process.Stdin.Close()
	}()
	printed, err := io.ReadAll(io.LimitReader(process.Stdout, maxAnswer+1))
	if len(printed) > maxAnswer {
		return tool.Result{}, fault.New(fault.TooLarge, "%s printed more than 16 MiB, and was ended. Ask it for less.", c.Name)
	}
	select {
	case <-process.Done():
	case <-ctx.Done():
	}
	printed = bytes.TrimPrefix(printed, []byte("\uFEFF"))
	answer := strings.TrimRight(text.Valid(string(printed)), "\r\n")
	if status, _ := process.Status(); status != 0 {
		err = fault.New(fault.Failed, "%s exited with status %d.", c.Name, status)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		_, _ = io.WriteString(running.Output, process.Log.Take()+answer) // the executor adds it to the failure
		return tool.Result{}, err
	}
	var data customData
	if json.Valid([]byte(answer)) {
		data.Result = json.RawMessage(answer)
		_ = json.Unmarshal(printed, &answer) // a string is meant as the text itself
	}
	return tool.Result{OK: true, Text: cmp.Or(answer, "[done, with no output]"), Data: data}, nil
}
