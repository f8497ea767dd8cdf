package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/rogpeppe/go-internal/txtar"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/testutil/needs"
	"tend/internal/tool"
)

// TestEveryTool holds each tool to the promises that all tools
// make. It needs testdata/tools/NAME.txtar, with:
//
//	call.json  the arguments of a call that succeeds, with an effect if the tool has any
//	setup.sh   optional: runs in the project first
//	unasked    optional: says why a tool behind a gate needs no approval
//	needs      optional: programs without which the call fails, though the tool is healthy
//	any other  optional: files to add to the project
//
// The project has notes.txt, which is longer than any result and whose tag is
// $TAG, and a folder named many. A call that names notes.txt is also tried on
// paths that the rules refuse.
func TestEveryTool(t *testing.T) {
	taken := map[string]bool{}
	for _, d := range newTrial(t).descriptors() {
		for _, name := range append(d.Aliases, d.Name) {
			if taken[name] {
				t.Errorf("two tools are called %s", name)
			}
			taken[name] = true
		}
		if d.Family == "" || d.Description == "" || d.Source == "" || d.Version == "" || d.Handler == "" || d.Health.State != tool.Healthy && d.Health.Detail == "" {
			t.Errorf("the descriptor lacks a field: %+v", d)
		}
		t.Run(d.Name, func(t *testing.T) { newToolTrial(t, d).run() })
	}
}

type toolTrial struct {
	*trial
	tool    tool.Descriptor
	sample  string
	unasked bool
	// host is that of the tool's server, if it has one.
	host string
}

// sampleServers start what a tool's sample call contacts, and return its host, which is $HOST there.
var sampleServers = map[string]func(*trial) string{
	"github":     (*trial).serveGitHub,
	"ssh_exec":   (*trial).serveSSHSample,
	"web_search": (*trial).serveSearch,
}

func newToolTrial(t *testing.T, d tool.Descriptor) toolTrial {
	notes := "first\n" + strings.Repeat("a note that takes up a good part of a line, as notes do\n", 1500)
	p := toolTrial{trial: newTrial(t, "notes.txt", notes, ".env", notes, ".tend/notes.txt", notes, "../outside/notes.txt", notes), tool: d}
	for i := range 30 {
		p.save(fmt.Sprintf("many/%d%s.txt", i, strings.Repeat("-long", 12)), "")
	}
	if serve := sampleServers[d.Name]; serve != nil {
		p.host, p.tool.Health = serve(p.trial), tool.Health{State: tool.Healthy}
	}
	archive, err := txtar.ParseFile(filepath.Join("testdata", "tools", d.Name+".txtar"))
	if err != nil {
		t.Fatalf("every tool needs a sample call, as TestEveryTool describes: %v", err)
	}
	var setup string
	for _, file := range archive.Files {
		switch content := string(file.Data); file.Name {
		case "call.json":
			p.sample = strings.ReplaceAll(content, "$TAG", change.Tag(change.Digest([]byte(notes))))
			p.sample = strings.ReplaceAll(p.sample, "$HOST", p.host)
		case "unasked":
			p.unasked = true
		case "needs":
			for program := range strings.FieldsSeq(content) {
				needs.Program(t, program)
			}
		case "setup.sh":
			setup = content
		default:
			p.save(file.Name, content)
		}
	}
	if setup != "" && d.Health.Usable() {
		if out, err := p.command("sh", "-ec", setup).CombinedOutput(); err != nil {
			t.Fatalf("setup.sh: %v\n%s", err, out)
		}
	}
	return p
}

const everyFlag = "--allow-write --allow-command --yes"

func (p toolTrial) run() {
	if !p.tool.Health.Usable() {
		p.isRefused(fault.Unavailable, p.sample, everyFlag)
		p.Skip(p.tool.Health.Detail)
	}
	p.fits(p.tool.InputSchema, json.RawMessage(p.sample))
	p.isRefused(fault.Invalid, `{"no_such_argument": 1}`, everyFlag)
	p.isRefused(fault.Invalid, strings.TrimSuffix(strings.TrimSpace(p.sample), "}"), everyFlag)
	writes := p.tool.Policy == tool.Write
	if writes || p.tool.Policy == tool.Command {
		p.isRefused(fault.NotAllowed, p.sample, "--yes")
		p.isRefused(fault.NotAllowed, p.sample, everyFlag+" --plan")
		if !p.unasked {
			p.isRefused(fault.NeedsApproval, p.sample, "--allow-write --allow-command")
		}
	}
	if aimedAt := func(path string) string { return strings.ReplaceAll(p.sample, "notes.txt", path) }; aimedAt("") != p.sample && p.tool.Policy != tool.Command {
		p.isRefused(fault.OutsideRoot, aimedAt("../outside/notes.txt"), everyFlag)
		if p.tool.Name != "file_delete" { // deleting reveals nothing
			p.isRefused(fault.Private, aimedAt(".env"), everyFlag)
		}
		if writes && p.tool.Name != "file_copy" { // a copy leaves its source alone
			p.isRefused(fault.Protected, aimedAt(".tend/notes.txt"), everyFlag)
		}
	}
	before := p.tree()
	p.succeeds(tool.MaxText+1024, "--dry-run")
	p.same(before.Diff(p.tree()), "a dry run")
	p.succeeds(1024, everyFlag+" --context-window 1024") // a quarter of the window, at four bytes a token
	if writes {
		if before.Diff(p.tree()) == "" {
			p.Error("the sample call changes nothing")
		}
		p.tend("undo")
	}
	if p.tool.Policy != tool.Command {
		p.same(before.Diff(p.tree()), "a read, or a change and its undo,")
	}
}

type toolOutcome struct {
	OK     bool
	Text   string
	Data   json.RawMessage
	Error  fault.Error
	status int
}

func (p toolTrial) call(arguments, flags string) toolOutcome {
	if p.host != "" {
		flags += " --allow-host " + p.host
	}
	out, status := p.tend(slices.Concat([]string{"tool", p.tool.Name, arguments, "--json"}, strings.Fields(flags))...)
	outcome := toolOutcome{status: status}
	if err := json.Unmarshal([]byte(out), &outcome); err != nil {
		p.Fatalf("with %s: exit status %d, %v\n%s", flags, status, err, out)
	}
	return outcome
}

func (p toolTrial) isRefused(code fault.Code, arguments, flags string) {
	p.Helper()
	before, status := p.tree(), 1
	if code.IsRefusal() {
		status = 3
	}
	if got := p.call(arguments, flags); got.OK || got.Error.Code != code || got.status != status || got.Text != got.Error.Text() {
		p.Errorf("%s with %s: exit status %d, %.300q; want %s", arguments, flags, got.status, got.Text, code)
	}
	p.same(before.Diff(p.tree()), "a refusal")
}

func (p toolTrial) succeeds(bound int, flags string) {
	p.Helper()
	got := p.call(p.sample, flags)
	if !got.OK || got.status != 0 || got.Text == "" || len(got.Text) > bound {
		p.Fatalf("with %s: exit status %d, %d bytes of at most %d: %.300q", flags, got.status, len(got.Text), bound, got.Text)
	}
	p.fits(p.tool.OutputSchema, got.Data)
}

func (p toolTrial) same(difference, what string) {
	if p.Helper(); difference != "" {
		p.Errorf("%s changed the tree:\n%s", what, difference)
	}
}

func (p toolTrial) fits(schema *jsonschema.Schema, encoded json.RawMessage) {
	p.Helper()
	var value any
	p.must(json.Unmarshal(encoded, &value))
	resolved, err := schema.Resolve(nil)
	p.must(err)
	p.must(resolved.Validate(value))
}
