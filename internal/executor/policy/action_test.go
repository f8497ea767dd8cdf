package policy

import (
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/config"
	"tend/internal/tool"
)

var (
	remoteTool = &tool.Tool{Spec: tool.Spec{Name: "remote", Policy: tool.Command}}
	remoteEdit = &tool.Tool{Spec: tool.Spec{Name: "remote_edit", Policy: tool.Write}}
	remoteRead = &tool.Tool{Spec: tool.Spec{Name: "remote_read", Policy: tool.Network}}
)

func actionOn(host string) Action {
	return Action{Proposed: tool.Action{Summary: "act on " + host, Scope: host, Host: host, Port: 22}}
}

func actionOutcome(v Verdict) string {
	if v.Refusal != nil {
		return string(fault.From(v.Refusal).Code)
	}
	if v.Because != "" {
		return "approved"
	}
	var keys string
	for _, choice := range v.Choices {
		keys += string(choice.Key)
	}
	return keys
}

func TestActionsPassGatesAndRules(t *testing.T) {
	open, yes := Mode{AllowWrite: true, AllowCommand: true, Approve: Ask}, Mode{AllowWrite: true, AllowCommand: true, Approve: All}
	for name, c := range map[string]struct {
		mode  Mode
		rules config.Rules
		tool  *tool.Tool
		want  string
	}{
		"asked":                   {open, config.Rules{}, remoteTool, "yan"},
		"--yes":                   {yes, config.Rules{}, remoteTool, "approved"},
		"--approve edits":         {Mode{AllowWrite: true, Approve: Edits}, config.Rules{}, remoteEdit, "yan"},
		"plan mode":               {Mode{AllowCommand: true, Approve: All, Plan: true}, config.Rules{}, remoteRead, "not_allowed"},
		"a class without a gate":  {Mode{AllowWrite: true, Approve: All}, config.Rules{}, remoteRead, "not_allowed"},
		"the other gate":          {Mode{AllowCommand: true, Approve: All}, config.Rules{}, remoteEdit, "not_allowed"},
		"an allowed tool":         {open, config.Rules{Allow: config.RuleList{Tools: []string{"remote"}}}, remoteTool, "approved"},
		"allowed to contact only": {open, config.Rules{Allow: config.RuleList{Hosts: []string{"a"}, Commands: []string{"git push"}}}, remoteTool, "yan"},
		"a tool to ask about":     {yes, config.Rules{Ask: config.RuleList{Tools: []string{"remote"}}}, remoteTool, "yn"},
		"a host to ask about":     {yes, config.Rules{Ask: config.RuleList{Hosts: []string{"a"}}}, remoteTool, "yn"},
		"a denied host":           {yes, config.Rules{Deny: config.RuleList{Hosts: []string{"a:22"}}}, remoteTool, "denied"},
		"a denied command":        {yes, config.Rules{Deny: config.RuleList{Commands: []string{"git push"}}}, remoteTool, "denied"},
	} {
		p := New(c.mode, "/project", "/home")
		rules, err := NewRules(c.rules, "/project", "/home")
		if err != nil {
			t.Fatal(err)
		}
		p.SetRules(rules)
		effect := actionOn("a")
		effect.Proposed.Script = "cd app && git push"
		if got := actionOutcome(p.Decide(c.tool, effect)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestActionGrantsAndDenials(t *testing.T) {
	p := New(Mode{AllowWrite: true, AllowCommand: true, Approve: Ask}, "/project", "/home")
	expect := func(when string, effect Effect, want string) {
		t.Helper()
		if got := actionOutcome(p.Decide(remoteTool, effect)); got != want {
			t.Errorf("%s: got %s, want %s", when, got, want)
		}
	}
	command := NewCommand(tool.Invocation{Script: "ls"})
	_ = p.Answered(actionOn("a"), Answer{Key: Always})
	expect("the granted scope", actionOn("a"), "approved")
	expect("a command after an action's grant", command, "ypan")
	_ = p.Answered(command, Answer{Key: Always})
	_ = p.Answered(FileChange{}, Answer{Key: Always})
	expect("another scope, after every other grant", actionOn("b"), "yan")

	edit := actionOn("a")
	edit.Proposed.Target = "ssh://a/f"
	_ = p.Answered(edit, Answer{Key: No})
	expect("the same file after a no", edit, "denied")
	expect("the granted scope after a no", actionOn("a"), "yn")
	expect("a command after a no", command, "yn")
	p.UserSpoke()
	expect("after the next message", edit, "approved")

	p.Refused("/project/.env", true)
	reading := actionOn("a")
	reading.Arguments = []byte(`{"n": 1e999, "files": [{"path": "\u002eenv"}]}`)
	expect("a call that names a refused path", reading, "denied")
}

func TestActionsAreLabelled(t *testing.T) {
	effect := Action{Proposed: tool.Action{Summary: "run \x1b[2J", Detail: "$ rm -r x", Script: "rm -r x"}}
	if got := effect.Summary(); strings.Contains(got, "\x1b") || !strings.HasSuffix(got, "(cannot be undone)") {
		t.Errorf("summary %q", got)
	}
	if got := effect.Detail(); !strings.Contains(got, "cannot be undone") || !strings.Contains(got, "deletes folders") {
		t.Errorf("detail %q", got)
	}
}

func TestAnActionOnAHostToAskAboutSaysWhy(t *testing.T) {
	p := New(Mode{AllowCommand: true, Approve: All}, "/project", "/home")
	rules, err := NewRules(config.Rules{Ask: config.RuleList{Hosts: []string{"build"}}}, "/project", "/home")
	if err != nil {
		t.Fatal(err)
	}
	p.SetRules(rules)
	if got := p.Decide(remoteTool, actionOn("build")).Why; got != "A rule asks about build every time." {
		t.Errorf("why: %q", got)
	}
}
