package executor

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/hook"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

// hooked is what the hooks have seen of a call, and what they said.
type hooked struct {
	uses     []hook.Input
	paths    map[string]bool
	proposed bool
	// doubt is why a person must approve the call, until they are asked.
	doubt string
	said  hook.Answer
}

// familiarNames are what hooks that were written for other agents call tend's tools.
var familiarNames = map[string][]string{
	"read": {"Read"}, "grep": {"Grep"}, "find": {"Glob"}, "ls": {"LS"},
	"web_search": {"WebSearch"}, "delegate": {"Task", "Agent"}, "todo": {"TodoWrite"},
}

// beforeUse runs the PreToolUse hooks on a proposal or, without one, on the call's arguments.
// They see each path of a call once, however often it is planned.
func (e *Executor) beforeUse(ctx context.Context, c *running, proposal tool.Proposal) error {
	c.hooked.proposed = proposal != nil
	if len(e.hooksFor(hook.PreToolUse, hook.PostToolUse)) == 0 {
		return nil
	}
	if c.hooked.paths == nil {
		c.hooked.paths = map[string]bool{}
	}
	for _, use := range e.uses(c, proposal) {
		path := use.ToolInput.Text("file_path")
		if c.hooked.paths[path] || path == "" && len(c.hooked.uses) > 0 {
			continue
		}
		c.hooked.paths[path] = true
		c.hooked.uses = append(c.hooked.uses, use)
		answer := e.RunHooks(ctx, use)
		e.noteHalt(answer)
		if answer.Interrupted {
			return fault.New(fault.Failed, "interrupted by the user before this call ran.")
		}
		if reason := cmp.Or(answer.Block, answer.Halt); reason != "" {
			return fault.New(fault.Denied, "a hook refused this call: %s", reason)
		}
		c.hooked.said.Add(answer)
		c.hooked.doubt = cmp.Or(answer.Ask, c.hooked.doubt)
	}
	return nil
}

// beforeAnswer is beforeUse for a call that has no effect to ask about.
func (e *Executor) beforeAnswer(ctx context.Context, c *running) error {
	err := e.beforeUse(ctx, c, nil)
	if err == nil && c.hooked.doubt != "" {
		_, err = e.approve(ctx, c, c.use())
	}
	return err
}

// beforeUnseenAnswer is beforeAnswer for a tool that could have proposed something, and did not.
func (e *Executor) beforeUnseenAnswer(ctx context.Context, c *running) error {
	if c.hooked.proposed || !acts(c.tool) {
		return nil
	}
	return e.beforeAnswer(ctx, c)
}

func (c *running) use() policy.Effect {
	return policy.ToolUse{Name: c.tool.Name, Arguments: string(c.arguments)}
}

// tighten makes a question of what a hook wants a person to see.
func (h *hooked) tighten(effect policy.Effect, verdict policy.Verdict) policy.Verdict {
	doubt := h.doubt
	h.doubt = ""
	if doubt == "" || verdict.Refusal != nil {
		return verdict
	}
	if _, plain := effect.(policy.ToolUse); plain {
		verdict.Why = "" // it would speak of a rule
	}
	return policy.Verdict{
		Choices: []policy.Choice{{Key: policy.Once, Label: "yes, once"}, {Key: policy.No, Label: "no"}},
		Why:     text.VisibleLine(strings.TrimSpace(verdict.Why + " A hook asks about it: " + doubt)),
	}
}

// afterUse runs the PostToolUse hooks on a call that succeeded, and adds what all hooks said for the model.
func (e *Executor) afterUse(ctx context.Context, c *running, result tool.Result) tool.Result {
	said := c.hooked.said
	response := hook.ToolResponse{Success: true}
	if len(c.hooked.uses) > 0 {
		response.Stdout = e.Secrets.Text(result.Text)
	}
	if data, ok := result.Data.(tool.CommandData); ok {
		response.ExitCode = data.Exit
	}
	for _, use := range c.hooked.uses {
		response.FilePath = use.ToolInput.Text("file_path")
		use.Event = hook.PostToolUse
		use.ToolResponse = &response
		said.Add(e.RunHooks(ctx, use))
	}
	e.noteHalt(said)
	if result.Verbatim && e.turn.Session == "" { // a script gets the file's own text
		return result
	}
	if said.Block != "" {
		result.Text = text.WholeLines(result.Text) + "[the call was made, and a hook objects]\n" + said.Block
	}
	if said.Context != "" {
		result.Text = text.WholeLines(result.Text) + "[from a hook]\n" + said.Context
	}
	return result
}

// uses describes what a call is about to do, as hooks expect it.
func (e *Executor) uses(c *running, proposal tool.Proposal) []hook.Input {
	switch p := proposal.(type) {
	case tool.FileChanges:
		return c.fileUses(p.Items)
	case tool.RowChanges:
		return []hook.Input{c.fileUse(p.Database, "Edit", "Write")}
	case tool.Invocation:
		if p.Kind == tool.Server && c.tool.Policy == tool.Write {
			return nil // the change follows
		}
		if p.Kind != tool.Server && p.Kind != tool.Code {
			return []hook.Input{c.commandUse(p.Script)}
		}
	case tool.Action:
		if p.Target != "" {
			return []hook.Input{c.fileUse(p.Target, "Edit", "Write")}
		}
		if p.Script != "" {
			return []hook.Input{c.commandUse(p.Script)}
		}
	}
	use := c.plainUse(familiarNames[c.tool.Name]...)
	switch path := use.ToolInput.Text("path"); {
	case c.tool.Name != "read":
	case strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://"):
		use = c.plainUse("WebFetch")
		use.ToolInput.Set("url", path)
	default:
		use.ToolInput.Set("file_path", e.fileRead(path))
	}
	return []hook.Input{use}
}

// fileRead returns the file behind a path that may end in a selector.
func (e *Executor) fileRead(typed string) string {
	if strings.Contains(typed, "://") {
		return typed
	}
	for name := typed; ; {
		path, err := e.Workspace.View().Resolve(name, workspace.Look)
		if err == nil && path.Info != nil {
			return path.Abs
		}
		abs := workspace.ExpandHome(e.Workspace.Home(), name)
		if !filepath.IsAbs(abs) {
			abs = filepath.Join(e.Workspace.Root, abs)
		}
		_, err = os.Lstat(abs)
		selector := strings.LastIndexAny(name, ":#")
		if err == nil || selector <= len(filepath.VolumeName(name)) {
			return abs
		}
		name = name[:selector]
	}
}

func (c *running) plainUse(names ...string) hook.Input {
	arguments := hook.Arguments{}
	_ = json.Unmarshal(c.arguments, &arguments) // they have been validated
	return hook.Input{Event: hook.PreToolUse, ToolUseID: c.ID, ToolInput: arguments, Names: slices.Concat(names, []string{c.tool.Name}, c.tool.Aliases)}
}

func (c *running) commandUse(script string) hook.Input {
	use := c.plainUse("Bash")
	use.ToolInput.Set("command", cmp.Or(use.ToolInput.Text("command"), script))
	return use
}

func (c *running) fileUse(path string, names ...string) hook.Input {
	use := c.plainUse(names...)
	use.ToolInput.Set("file_path", path)
	return use
}

func (c *running) fileUses(items []change.Item) []hook.Input {
	var uses []hook.Input
	for _, item := range items {
		if item.Created() && item.After.Kind == change.Folder && c.tool.Name != "file_mkdir" {
			continue // it is made for a file's sake
		}
		names := []string{"Edit", "Write"}
		if item.Created() || c.tool.Name == "write" {
			slices.Reverse(names)
		}
		for _, path := range slices.Compact([]string{item.From, item.To}) {
			if path != "" {
				use := c.fileUse(path, names...)
				describeContent(use.ToolInput, item)
				uses = append(uses, use)
			}
		}
	}
	return uses
}

// describeContent adds a text file's new content, and the lines from the first that changes to the last.
func describeContent(arguments hook.Arguments, item change.Item) {
	if item.After == nil || item.After.Data == nil {
		return
	}
	updated, err := text.Decode(item.After.Data, item.After.Encoding)
	if err != nil {
		return
	}
	var old text.Doc
	if item.Before != nil {
		old, _ = text.Decode(item.Before.Data, item.After.Encoding) // what was no text has no lines
	}
	head, tail := text.CommonEnds(old.Body, updated.Body)
	head = text.LineStart(updated.Body, head)
	tail = len(updated.Body) - text.LineEnd(updated.Body, len(updated.Body)-tail)
	arguments.Set("content", string(updated.Body))
	arguments.Set("old_string", string(old.Body[head:len(old.Body)-tail]))
	arguments.Set("new_string", string(updated.Body[head:len(updated.Body)-tail]))
}
