package policy

import (
	"fmt"
	"sync"

	"tend/internal/fault"
	"tend/internal/tool"
)

// Approval is the setting of the second gate.
type Approval string

// The settings.
const (
	Ask   Approval = "ask"
	Edits Approval = "edits"
	All   Approval = "all"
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
	mu   sync.Mutex
	mode Mode
	// allFiles and allCommands last for the session, remainingFiles for the turn.
	allFiles, allCommands, remainingFiles bool
	stop                                  hardStop
}

// New returns a policy for a project. root and home resolve the paths that commands name.
func New(mode Mode, root, home string) *Policy {
	return &Policy{mode: mode, stop: hardStop{root: root, home: home}}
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

// Gate returns why the first gate keeps a tool out, or nil.
func (p *Policy) Gate(t *tool.Tool) error {
	mode := p.Mode()
	changes := t.Policy == tool.Write || t.Policy == tool.Command
	switch {
	case mode.Plan && changes:
		return fault.New(fault.NotAllowed, "plan mode is read-only, so %s cannot be used. Describe the change instead; only the user can leave plan mode.", t.Name)
	case mode.Organize && !t.Organize:
		return fault.New(fault.NotAllowed, "the organize profile only reads, moves, copies, renames and makes folders, so %s cannot be used. Tell the user.", t.Name)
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
}

var (
	once = Choice{Once, "yes, once"}
	no   = Choice{No, "no"}
)

// Decide applies the second gate.
func (p *Policy) Decide(effect Effect) Verdict {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch effect := effect.(type) {
	case FileChange:
		return p.decideFiles(effect)
	case Command:
		return p.decideCommand(effect)
	case OutsideRead:
		if p.stop.deniesReading(effect.Folder) {
			return Verdict{Refusal: alreadyDenied("reading there")}
		}
		return Verdict{Choices: []Choice{once, {Always, "read this folder for the rest of the session"}, no}}
	default:
		return Verdict{Choices: []Choice{once, no}}
	}
}

func (p *Policy) decideFiles(effect FileChange) Verdict {
	switch {
	case !p.mode.CanWrite():
		return Verdict{Refusal: fault.New(fault.NotAllowed, "file changes are switched off. Describe the change instead.")}
	case p.stop.deniesChanging(effect.Items):
		return Verdict{Refusal: alreadyDenied("a change to this path")}
	case effect.Irreversible:
		return Verdict{Choices: []Choice{once, no}}
	case p.mode.Approve != Ask:
		return Verdict{Because: "--approve " + string(p.mode.Approve)}
	case p.allFiles:
		return Verdict{Because: "file changes are allowed for this session"}
	case p.remainingFiles:
		return Verdict{Because: "file changes are allowed for this turn"}
	}
	return Verdict{Flag: "--yes", Choices: []Choice{
		once, {Remaining, "allow the remaining file changes of this turn"}, {Always, "allow all file changes this session"}, no,
	}}
}

func (p *Policy) decideCommand(effect Command) Verdict {
	if !p.mode.CanRun() {
		return Verdict{Refusal: fault.New(fault.NotAllowed, "commands are switched off. Describe the command instead.")}
	}
	if path := p.stop.namedBy(effect.Script); path != "" {
		return Verdict{Refusal: fault.New(fault.Denied, "the command names %s, which was just refused. Do not look for another way; tell the user.", path)}
	}
	switch {
	case p.stop.personSaidNo:
		return Verdict{Choices: []Choice{once, no}}
	case p.mode.Approve == All:
		return Verdict{Because: "--approve all"}
	case p.allCommands:
		return Verdict{Because: "commands are allowed for this session"}
	}
	return Verdict{Flag: "--yes", Choices: []Choice{once, {Always, "allow ALL commands this session"}, no}}
}

func alreadyDenied(what string) error {
	return fault.New(fault.Denied, "the user already said no to %s. Do not look for another way; stop and wait for their next message.", what)
}

// Answered records a person's answer, and returns an error unless it was a yes.
func (p *Policy) Answered(effect Effect, answer Answer) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, isFiles := effect.(FileChange)
	_, isCommand := effect.(Command)
	switch answer.Key {
	case Once:
	case Remaining:
		p.remainingFiles = p.remainingFiles || isFiles
	case Always:
		p.allFiles, p.allCommands = p.allFiles || isFiles, p.allCommands || isCommand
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

// TurnEnded ends the grant for the remaining changes.
func (p *Policy) TurnEnded() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.remainingFiles = false
}
