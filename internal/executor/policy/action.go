package policy

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/process/shell"
	"tend/internal/tool"
)

// Action is something outside the project, which cannot be undone.
type Action struct {
	Proposed tool.Action
	// Arguments are those of the call.
	Arguments json.RawMessage
	// Uncovered says what undo would miss of the project, for a local action.
	Uncovered []string
}

// Summary implements [Effect].
func (a Action) Summary() string {
	const width = 500
	return text.VisibleLine(text.Clip(a.Proposed.Summary, width)) + " (cannot be undone)"
}

// Detail implements [Effect].
func (a Action) Detail() string {
	shown := text.WholeLines(a.Proposed.Detail)
	if a.Proposed.Preview != nil {
		shown += a.Proposed.Preview.String()
	}
	return shown + change.Preview{Warnings: a.Warnings()}.Remarks()
}

// Warnings say what the action may destroy, and that it cannot be undone.
func (a Action) Warnings() []string {
	label := "this acts outside the project and cannot be undone"
	if a.Proposed.Local {
		label += "; undo covers only files that it changes in the project"
	}
	return slices.Concat(warningsFor(shell.Parse(a.Proposed.Script)), []string{label}, a.Uncovered)
}

// words returns every string of the arguments, any of which may be a path.
func (a Action) words() shell.Script {
	var script shell.Script
	decoder := json.NewDecoder(strings.NewReader(string(a.Arguments)))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if word, ok := token.(string); ok {
			script.Words = append(script.Words, shell.Word{Text: word})
		}
	}
	return script
}

func (p *Policy) decideAction(t *tool.Tool, effect Action) Verdict {
	action, script := effect.Proposed, shell.Parse(effect.Proposed.Script)
	host := Unruled
	if action.Host != "" {
		host = p.rules.Host(action.Host, action.Port)
	}
	if err := cmp.Or(p.gateForAction(t), p.forbidsAction(effect, script, host)); err != nil {
		return Verdict{Refusal: err}
	}
	// Neither a rule that lets a host be contacted nor a grant for commands says that anything may be done there.
	switch why, allowing := p.rules.whyAsk(t, script, nil), p.rules.allow.tool(t); {
	case why != "":
		return needsPerson(why)
	case host == Asked:
		return needsPerson(askedAboutHost(action.Host))
	case p.stop.personSaidNo:
		return needsPerson("")
	case p.mode.Approve == All:
		return Verdict{Because: "--approve all"}
	case allowing != "":
		return Verdict{Because: "a rule allows " + allowing}
	case action.Scope == "":
		return Verdict{Flag: "--yes", Choices: []Choice{once, no}}
	case slices.Contains(p.scopes, action.Scope):
		return Verdict{Because: "actions on " + text.VisibleLine(action.Scope) + " are allowed for this session"}
	}
	return Verdict{Flag: "--yes", Choices: []Choice{once, {Always, "allow all actions on " + text.VisibleLine(action.Scope) + " this session"}, no}}
}

// gateForAction holds also for a tool of a class that has no gate.
func (p *Policy) gateForAction(t *tool.Tool) error {
	switch {
	case t.Policy == tool.Write && p.mode.CanWrite(), t.Policy != tool.Write && p.mode.CanRun():
		return nil
	case p.mode.Plan || p.mode.Organize:
		return fault.New(fault.NotAllowed, "nothing outside the project can be done in this mode. Describe the action instead.")
	case t.Policy == tool.Write:
		return closed(t, "--allow-write")
	}
	return &fault.Error{Code: fault.NotAllowed, Flag: "--allow-command", Message: "actions outside the project are switched off. The user must start tend with --allow-command to allow them."}
}

func (p *Policy) forbidsAction(effect Action, script shell.Script, host Ruling) error {
	action := effect.Proposed
	if host == Denied {
		return deniedHost(action.Host)
	}
	if rule, match := p.rules.deny.command(script.Commands); match == shell.Yes {
		return deniedByRule("this command", rule)
	}
	if action.Target != "" {
		if slices.Contains(p.stop.targets, action.Target) {
			return alreadyDenied("a change to this path")
		}
		return nil // its arguments are content, which may mention any name
	}
	if path := p.stop.namedBy(effect.words()); path != "" {
		return fault.New(fault.Denied, "the call names %s, which was just refused. Do not look for another way; tell the user.", path)
	}
	return nil
}

// ForbidsServer returns the refusal of a rule against a server, or nil. group
// is the tool that stands for it, and host where it is contacted, if anywhere.
func (p *Policy) ForbidsServer(group *tool.Tool, host string, port int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if rule := p.rules.deny.tool(group); rule != "" {
		return deniedByRule("this server", rule)
	}
	if host != "" && p.rules.Host(host, port) == Denied {
		return deniedHost(host)
	}
	return nil
}

func deniedHost(host string) error {
	return fault.New(fault.Denied, "a rule of the user's forbids the host %s, and nothing was done. Do not look for another way; tell the user.", host)
}
