package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/config"
	"tend/internal/files/change"
	"tend/internal/process/proc"
	"tend/internal/process/shell"
	"tend/internal/tool"
)

// Command is a command to run, or code or keys for a process that is running.
type Command struct {
	tool.Invocation
	// Warnings say what the command may destroy, and what undo would not bring back.
	Warnings []string
	// Notes say how it runs, and why it is asked about.
	Notes []string
	// Confinable is set where what passes without a question runs confined.
	Confinable bool
	// Unholdable says why it could not be held before it reaches out, or is "".
	Unholdable string
	// About is set while it is held, and says what it is about to do.
	About string
	// Roots are the folders that it may change to without a rule for `cd`, beside the project.
	Roots []string
}

// NewCommand returns the effect of an invocation, with a warning for each way in which it destroys.
func NewCommand(invocation tool.Invocation) Command {
	c := Command{Invocation: invocation}
	c.Warnings = warningsFor(c.reach())
	if c.Unsandboxed {
		c.Warnings = append(c.Warnings, "it asks to run outside the sandbox, where it can write wherever you can")
	}
	if c.Kind == tool.Background || c.Kind == tool.Terminal {
		c.Notes = append(c.Notes, "it keeps running until it is stopped or tend exits")
	}
	return c
}

// Loose reports whether code or keys go to a process outside the sandbox.
func (c Command) Loose() bool { return c.Receiver != nil && !c.Receiver.Confined }

// TakesMore reports whether it starts a process that is later given code or keys.
func (c Command) TakesMore() bool {
	return c.Receiver == nil && (c.Kind == tool.Code || c.Kind == tool.Terminal)
}

func (c Command) whyHeld() string {
	if c.About == "" {
		return ""
	}
	return text.VisibleLine("It is held, as it is about to " + c.About + ", which cannot be taken back.")
}

// Title names the command in the history.
func (c Command) Title() string {
	if c.isShell() {
		return c.Script
	}
	return c.ReceiverName + ": " + c.Script
}

func (c Command) isShell() bool { return c.Kind != tool.Code && c.Kind != tool.Keys }

// reach returns all the shell that the command is known to lead to. Keys and the
// lines of a recipe need not be shell, so only what is recognised in them counts.
func (c Command) reach() shell.Script {
	var script shell.Script
	if c.isShell() {
		script = proc.SystemShell().Parse(c.Script)
	} else {
		script.Words = []shell.Word{{Text: c.Script}}
	}
	for _, source := range c.Leads {
		more := shell.Parse(source)
		script.Words, script.Writes = append(script.Words, more.Words...), append(script.Writes, more.Writes...)
		script.Commands = append(script.Commands, slices.DeleteFunc(more.Commands, func(c shell.Command) bool { return c.Program() == "" })...)
	}
	return script
}

// Summary implements [Effect].
func (c Command) Summary() string {
	const maxCode = 500
	if c.About != "" {
		return text.VisibleLine("let `" + text.Clip(c.Title(), maxCode/5) + "` " + c.About)
	}
	switch c.Kind {
	case tool.Code:
		return text.VisibleLine("run in " + c.ReceiverName + ": " + text.Clip(c.Script, maxCode))
	case tool.Keys:
		return text.VisibleLine("type into " + c.ReceiverName + ": " + c.Script)
	default:
		return "run " + text.VisibleLine(c.Script)
	}
}

// Detail implements [Effect].
func (c Command) Detail() string {
	shown := "$ " + c.Script
	switch c.Kind {
	case tool.Code:
		shown = "In " + text.VisibleLine(c.ReceiverName) + ":\n" + strings.TrimSuffix(c.Script, "\n")
	case tool.Keys:
		shown = "Type into " + text.VisibleLine(c.ReceiverName) + ":\n" + c.Script
	default:
	}
	return shown + "\n" + c.Body + change.Preview{Warnings: c.Warnings, Notes: c.Notes}.Remarks()
}

func (p *Policy) decideCommand(t *tool.Tool, effect Command) Verdict {
	if !p.mode.CanRun() {
		return Verdict{Refusal: p.commandsClosed(t)}
	}
	reach := effect.reach()
	written := p.stop.resolveAll(reach, reach.Writes)
	if err := p.forbids(reach, written); err != nil {
		return Verdict{Refusal: err}
	}
	if effect.Unsandboxed {
		return needsPerson("Leaving the sandbox asks every time.")
	}
	if why := p.rules.whyAsk(t, reach, written); why != "" {
		return needsPerson(why)
	}
	if p.stop.personSaidNo {
		return needsPerson(effect.whyHeld())
	}
	if effect.Resumes && effect.Receiver != nil && effect.About == "" {
		return Verdict{Because: "its start was approved"}
	}
	because := p.approvesCommand(t, effect)
	undoable := because == "" && p.mode.Approve == Undoable
	switch {
	case effect.About != "" && because == "":
		return p.askAboutCommand(effect, effect.whyHeld())
	case effect.About != "":
		return Verdict{Because: because}
	case undoable && effect.Unholdable == "":
		return Verdict{Because: "--approve undoable"}
	case undoable:
		return p.askAboutCommand(effect, text.VisibleLine("tend cannot tell whether this could be undone, as "+effect.Unholdable+"."))
	case because != "" && effect.Loose() && effect.Confinable:
		return needsPerson("That process runs outside the sandbox, so it gets nothing unseen. One that is started anew can be confined.")
	case because != "":
		return Verdict{Because: because}
	}
	return p.askAboutCommand(effect, "")
}

// commandsClosed words the refusal of a command that a tool of another class proposed.
func (p *Policy) commandsClosed(t *tool.Tool) error {
	if p.mode.Plan || p.mode.Organize {
		return fault.New(fault.NotAllowed, "commands are switched off. Describe the command instead.")
	}
	const flag = "--allow-command"
	return &fault.Error{Code: fault.NotAllowed, Flag: flag, Message: fmt.Sprintf("%s has to start a program, and commands are switched off. The user must start tend with %s to allow it.", t.Name, flag)}
}

func (p *Policy) forbids(reach shell.Script, written []string) error {
	if path := p.stop.namedBy(reach); path != "" {
		return fault.New(fault.Denied, "the command names %s, which was just refused. Do not look for another way; tell the user.", path)
	}
	if rule, match := p.rules.deny.command(reach.Commands); match == shell.Yes {
		return deniedByRule("this command", rule)
	}
	if rule, _ := p.rules.deny.path(written); rule != "" {
		return deniedByRule("writing to that path", rule)
	}
	return nil
}

// whyAsk returns why the rules leave a command to a person, or "".
func (r Rules) whyAsk(t *tool.Tool, reach shell.Script, written []string) string {
	asking, asks := r.ask.command(reach.Commands)
	denying, denies := r.deny.command(reach.Commands)
	path, _ := r.ask.path(written)
	const unclear = "The rule `%s` may apply: part of the command is known only when it runs."
	switch other := cmp.Or(r.ask.tool(t), path); {
	case denies == shell.Maybe:
		return fmt.Sprintf(unclear, denying)
	case asks == shell.Yes:
		return askedByRule(asking)
	case other != "":
		return askedByRule(other)
	case asks == shell.Maybe:
		return fmt.Sprintf(unclear, asking)
	}
	return ""
}

// approvesCommand returns what lets a command pass without a question, or "".
func (p *Policy) approvesCommand(t *tool.Tool, effect Command) string {
	switch rule := p.rules.allow.tool(t); {
	case p.mode.Approve == All:
		return "--approve all"
	case p.allCommands:
		return "commands are allowed for this session"
	case rule != "":
		return "a rule allows " + rule
	}
	used, left, coverable := p.coverage(effect)
	if !coverable || len(left) > 0 || len(used) == 0 {
		return ""
	}
	if slices.ContainsFunc(used, func(phrase shell.Phrase) bool { return hasPhrase(p.prefixes, phrase) }) {
		return text.VisibleLine(quoted(used, "and") + " allowed for this session")
	}
	return text.VisibleLine("a rule allows " + quoted(used, "and"))
}

// coverage holds a command against the allow rules and the granted prefixes.
func (p *Policy) coverage(effect Command) (used []shell.Phrase, left []shell.Command, coverable bool) {
	if !effect.isShell() {
		return nil, nil, false
	}
	script := proc.SystemShell().Parse(effect.Script)
	used, left = cover(slices.Concat(p.rules.allowedCommands(), p.prefixes), script)
	if slices.ContainsFunc(left, changesFolder) && p.staysInRoots(effect, script) {
		left = slices.DeleteFunc(left, changesFolder)
	}
	return used, left, !script.Opaque
}

// offeredPrefixes returns what the answer p would grant.
func (p *Policy) offeredPrefixes(effect Command) []shell.Phrase {
	if _, left, coverable := p.coverage(effect); coverable {
		return prefixesFor(left)
	}
	return nil
}

func (p *Policy) askAboutCommand(effect Command, why string) Verdict {
	verdict := Verdict{Flag: "--yes", Choices: []Choice{once, no}, Why: why}
	if prefixes := p.offeredPrefixes(effect); prefixes != nil {
		shown := text.VisibleLine(quoted(prefixes, "or"))
		verdict.offer(Choice{Prefix, "allow commands that start with " + shown + " this session"})
		var rules []config.SavedRule
		for _, prefix := range prefixes {
			rules = append(rules, config.SavedRule{Command: prefix})
		}
		p.offerSaving(&verdict, shown, rules...)
	}
	later := "later ones run confined"
	if !effect.Confinable {
		later = "there is no sandbox, so they are NOT confined"
	} else if effect.TakesMore() {
		later = "this process and later ones run confined"
	}
	verdict.offer(Choice{Always, "allow ALL commands this session; " + later})
	if effect.Unholdable == "" && effect.About == "" {
		p.offerUndoable(&verdict)
	}
	return verdict
}
