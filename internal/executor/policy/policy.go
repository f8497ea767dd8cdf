package policy

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/config"
	"tend/internal/files/workspace"
	"tend/internal/process/shell"
	"tend/internal/tool"
)

// Approval is the setting of the second gate.
type Approval string

// The settings.
const (
	Ask   Approval = "ask"
	Edits Approval = "edits"
	// Undoable approves what can be taken back. A command is held before its first act that cannot.
	Undoable Approval = "undoable"
	All      Approval = "all"
)

// Mode is what the user has opened and approved.
type Mode struct {
	AllowWrite, AllowCommand bool
	Approve                  Approval
	// Plan closes both gates, whatever else is set.
	Plan     bool
	Organize bool
}

// CanWrite reports whether file changes are past the first gate.
func (m Mode) CanWrite() bool { return m.AllowWrite && !m.Plan }

// CanRun reports whether commands are past the first gate.
func (m Mode) CanRun() bool { return m.AllowCommand && !m.Plan && !m.Organize }

// Policy holds one conversation's mode, grants and denials. It is safe for concurrent use.
type Policy struct {
	mu    sync.Mutex
	mode  Mode
	rules Rules
	// prefixes are the starts of commands that were granted for the session.
	prefixes []shell.Phrase
	// scopes are the servers and hosts whose actions were granted for the session.
	scopes []string
	hosts  []hostGrant
	// allFiles and allCommands last for the session, remainingFiles for the turn.
	allFiles, allCommands, remainingFiles bool
	stop                                  hardStop
}

// New returns a policy for a project. root and home resolve the paths that commands name.
func New(mode Mode, root, home string) *Policy {
	return &Policy{mode: mode, stop: hardStop{root: root, home: home}}
}

// Fresh returns a policy with the same settings, and none of a person's grants or denials.
func (p *Policy) Fresh() *Policy {
	p.mu.Lock()
	defer p.mu.Unlock()
	fresh := New(p.mode, p.stop.root, p.stop.home)
	fresh.rules = p.rules
	return fresh
}

// Mode returns the present mode.
func (p *Policy) Mode() Mode {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.mode
}

// SetMode is for the person's own act. No tool can reach it.
func (p *Policy) SetMode(mode Mode) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.mode = mode
}

// SetRules is for the user's settings. No tool can reach it.
func (p *Policy) SetRules(rules Rules) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = rules
}

// AsksAbout reports whether a rule puts every call of the tool to a person.
func (p *Policy) AsksAbout(t *tool.Tool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.rules.ask.tool(t) != ""
}

// Gate returns why the first gate keeps a tool out, or nil.
func (p *Policy) Gate(t *tool.Tool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	mode, denying := p.mode, p.rules.deny.tool(t)
	changes := t.Policy == tool.Write || t.Policy == tool.Command
	switch {
	case mode.Plan && changes:
		return fault.New(fault.NotAllowed, "plan mode is read-only, so %s cannot be used. Describe the change instead; only the user can leave plan mode.", t.Name)
	case mode.Organize && !t.Organize:
		return fault.New(fault.NotAllowed, "the organize profile only reads, moves, copies, renames and makes folders, so %s cannot be used. Tell the user.", t.Name)
	case denying != "":
		return deniedByRule("the tool "+t.Name, denying)
	case t.Policy == tool.Write && !mode.AllowWrite:
		return closed(t, "--allow-write")
	case t.Policy == tool.Command && !mode.AllowCommand:
		return closed(t, "--allow-command")
	}
	return nil
}

func closed(t *tool.Tool, flag string) error {
	return &fault.Error{Code: fault.NotAllowed, Flag: flag, Message: fmt.Sprintf("%s is switched off. The user must start tend with %s to allow it.", t.Name, flag)}
}

// Verdict is the second gate's decision. Exactly one of Refusal, Because and Choices is set.
type Verdict struct {
	Refusal error
	// Because names what approved the effect without a question.
	Because string
	Choices []Choice
	// Flag would approve the effect where nobody can be asked. Some need a person.
	Flag string
	// Why is a sentence on what makes it need a person, where that is not plain from the effect.
	Why string
	// Saves are the rules that the answer s stands for.
	Saves []config.SavedRule
}

var (
	once = Choice{Once, "yes, once"}
	no   = Choice{No, "no"}
)

func needsPerson(why string) Verdict {
	return Verdict{Choices: []Choice{once, no}, Why: text.VisibleLine(why)}
}

// Decide applies the second gate to what a tool proposed.
func (p *Policy) Decide(t *tool.Tool, effect Effect) Verdict {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch effect := effect.(type) {
	case FileChange:
		return p.decideFiles(t, effect)
	case Command:
		return p.decideCommand(t, effect)
	case Action:
		return p.decideAction(t, effect)
	case Host:
		return p.decideHost(t, effect)
	case OutsideRead:
		if p.stop.deniesReading(effect.Folder) {
			return Verdict{Refusal: alreadyDenied("reading there")}
		}
		return Verdict{Choices: []Choice{once, {Always, "read this folder for the rest of the session"}, no}}
	case ToolUse:
		if slices.Contains(p.stop.unused, effect.Name) {
			return Verdict{Refusal: alreadyDenied("this tool")}
		}
		return needsPerson(askedByRule(p.rules.ask.tool(t)))
	default:
		return needsPerson("")
	}
}

func (p *Policy) decideFiles(t *tool.Tool, effect FileChange) Verdict {
	touched := p.rules.touched(effect.Items)
	denying, denied := p.rules.deny.path(touched)
	asking, _ := p.rules.ask.path(touched)
	asking = cmp.Or(asking, p.rules.ask.tool(t))
	switch {
	case !p.mode.CanWrite():
		return Verdict{Refusal: fault.New(fault.NotAllowed, "file changes are switched off. Describe the change instead.")}
	case p.stop.deniesChanging(effect.Items):
		return Verdict{Refusal: alreadyDenied("a change to this path")}
	case denying != "":
		p.stop.refused = append(p.stop.refused, refusedPath{abs: denied})
		return Verdict{Refusal: deniedByRule("changing "+workspace.Name(p.stop.root, denied), denying)}
	case effect.Irreversible:
		return needsPerson("It could not be undone.")
	case asking != "":
		return needsPerson(askedByRule(asking))
	case p.mode.Approve != Ask:
		return Verdict{Because: "--approve " + string(p.mode.Approve)}
	case p.allFiles:
		return Verdict{Because: "file changes are allowed for this session"}
	case p.remainingFiles:
		return Verdict{Because: "file changes are allowed for this turn"}
	case p.stop.personSaidNo:
		// What the user allowed in general does not stand against what they just said.
	case p.rules.allow.tool(t) != "":
		return Verdict{Because: "a rule allows " + t.Name}
	case p.rules.allow.allowsAll(effect.Items):
		return Verdict{Because: "a rule allows these paths"}
	}
	verdict := Verdict{Flag: "--yes", Choices: []Choice{
		once, {Remaining, "allow the remaining file changes of this turn"}, {Always, "allow all file changes this session"}, no,
	}}
	p.offerUndoable(&verdict)
	return verdict
}

func alreadyDenied(what string) error {
	return fault.New(fault.Denied, "the user already said no to %s. Do not look for another way; stop and wait for their next message.", what)
}

// Answered records a person's answer, and returns an error unless it was a yes.
func (p *Policy) Answered(effect Effect, answer Answer) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, isFiles := effect.(FileChange)
	command, isCommand := effect.(Command)
	switch answer.Key {
	case Once, Save:
	case GoUndoable:
		p.mode.Approve = Undoable
	case Remaining:
		p.remainingFiles = p.remainingFiles || isFiles
	case Prefix:
		p.prefixes = append(p.prefixes, p.offeredPrefixes(command)...)
	case Always:
		p.allFiles, p.allCommands = p.allFiles || isFiles, p.allCommands || isCommand
		if host, ok := effect.(Host); ok {
			p.hosts = append(p.hosts, hostGrant{host.String(), host.Private})
		}
		if action, ok := effect.(Action); ok {
			p.scopes = append(p.scopes, action.Proposed.Scope)
		}
	default:
		if answer.Reason != "" {
			p.userSpoke()
			return fault.New(fault.Denied, "the user said no, and nothing was done. Do not look for another way to do the same; follow what they wrote: %s", answer.Reason)
		}
		p.stop.deny(effect)
		return fault.New(fault.Denied, "the user said no, and nothing was done. Do not retry or look for another way; stop and ask what they want.")
	}
	return nil
}

// Refused records a path that was kept from a tool, so that no command names it instead.
func (p *Policy) Refused(abs string, private bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stop.refused = append(p.stop.refused, refusedPath{abs, private})
}

// UserSpoke lifts the hard stop and ends the grant for the remaining changes.
func (p *Policy) UserSpoke() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.userSpoke()
}

func (p *Policy) userSpoke() {
	p.remainingFiles, p.stop = false, hardStop{root: p.stop.root, home: p.stop.home}
}

// TurnEnded ends the grant for the remaining changes, and lifts no denial. A
// message that the model has not got yet does the same.
func (p *Policy) TurnEnded() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.remainingFiles = false
}
