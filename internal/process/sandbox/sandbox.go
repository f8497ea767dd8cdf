// Package sandbox confines commands that nobody has read, so that they can write
// only to the roots, the repository's git folder, the temporary folder and tool caches.
//
// It is a guard against mistakes and not a jail: a confined command still reads
// what the user can read, and talks to the programs that the user runs. Linux
// enforces it with Landlock and macOS with sandbox-exec.
package sandbox

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"tend/internal/base/fault"
	"tend/internal/files/workspace"
)

// Mode says which commands are confined.
type Mode string

// The modes.
const (
	// Auto confines what passed without a question, where the system can.
	Auto Mode = "auto"
	// On confines every command, and refuses it where the system cannot.
	On  Mode = "on"
	Off Mode = "off"
)

// Options describe a sandbox. All paths are absolute.
type Options struct {
	Mode Mode
	// Offline takes the network from confined commands.
	Offline bool
	// Roots start with the project.
	Roots []string
	// Writable are more folders, which the user named.
	Writable []string
	// Own are tend's own folders, which no cache or temporary folder may open up.
	Own    []string
	Home   string
	Getenv func(string) string
}

// support is what this system can enforce.
type support struct {
	// mechanism names what confines. If it is empty, missing says why nothing does.
	mechanism, missing string
	// network is set if connections can be refused.
	network bool
	// gaps are what the mechanism here leaves open or gets wrong.
	gaps []string
}

// Sandbox confines commands. It looks at nothing until it is first needed, and a nil one is off.
type Sandbox struct {
	options Options
	support func() support
	places  func() places

	mentioned atomic.Bool

	mu sync.Mutex
	// scratch replaces a temporary folder that holds tend's own.
	scratch string
}

// New returns a sandbox.
func New(options Options) *Sandbox {
	s := &Sandbox{options: options, support: sync.OnceValue(func() support { return probe(options.Offline) })}
	// Once, so that a confined command cannot widen the next one's reach by planting a link.
	s.places = sync.OnceValue(func() places { return findPlaces(options) })
	return s
}

// Mode returns which commands are confined.
func (s *Sandbox) Mode() Mode {
	if s == nil {
		return Off
	}
	return s.options.Mode
}

// Works reports whether commands can be confined.
func (s *Sandbox) Works() bool { return s.Mode() != Off && s.support().mechanism != "" }

// Shortfall says what the settings ask for and the system cannot give, or is "".
func (s *Sandbox) Shortfall() string {
	switch {
	case s.Mode() == Off:
		return ""
	case !s.Works():
		return "commands cannot be confined here: " + s.support().missing
	case s.options.Offline && !s.support().network:
		return "confined commands keep the network here: cutting it needs Linux 6.7"
	}
	return ""
}

// FirstShortfall is true once, so that the person is told of a shortfall only once.
func (s *Sandbox) FirstShortfall() bool { return !s.mentioned.Swap(true) }

// Refusal returns why no command may run, or nil.
func (s *Sandbox) Refusal() error {
	if shortfall := s.Shortfall(); s.Mode() == On && shortfall != "" {
		return fault.New(fault.Unavailable, "the sandbox is set to on, but %s. The user can pass --sandbox auto to run them anyway.", shortfall)
	}
	return nil
}

// Describe says what is really enforced, and whether that is all that was asked for.
func (s *Sandbox) Describe() (detail string, whole bool) {
	if s.Mode() == Off {
		return "the sandbox is off, so no command is confined.", true
	} else if !s.Works() {
		return s.Shortfall() + ". They run with all of the user's rights.", false
	}
	which := "commands that pass without a question"
	if s.Mode() == On {
		which = "all commands"
	}
	detail = s.support().mechanism + " lets " + which + " write only to " + reach
	gaps := slices.Clone(s.support().gaps)
	if shortfall := s.Shortfall(); shortfall != "" {
		gaps = append(gaps, shortfall)
	} else if s.options.Offline {
		detail += ", and cuts their network"
	} else {
		detail += "; their network is open"
	}
	if slices.ContainsFunc(s.options.Roots, func(root string) bool { return holdsAny(root, physical(s.options.Own)) }) {
		gaps = append(gaps, "a root holds tend's own folders, so commands can write to those too")
	}
	if len(gaps) > 0 {
		detail += ". But " + strings.Join(gaps, "; ")
	}
	return detail + ".", len(gaps) == 0
}

const reach = "the roots, git's folder, the temporary folder and tool caches"

// Start calls start, which must start cmd, so that cmd and all that it starts are confined.
func (s *Sandbox) Start(cmd *exec.Cmd, start func() error) error {
	places := s.places()
	writable := places.writable
	if places.sharedTemp != "" {
		scratch, err := s.scratchIn(places.sharedTemp)
		if err != nil {
			return err
		}
		writable, cmd.Env = append(slices.Clip(writable), scratch), append(cmd.Env, "TMPDIR="+scratch)
	}
	return confine(cmd, start, writable, s.options.Offline && s.support().network)
}

func (s *Sandbox) scratchIn(folder string) (scratch string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scratch == "" {
		s.scratch, err = os.MkdirTemp(folder, "tend-")
	}
	return s.scratch, err
}

// Close removes the temporary folder, if the sandbox had to make one.
func (s *Sandbox) Close() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scratch != "" {
		_ = os.RemoveAll(s.scratch) // the system clears what is left
	}
}

// Explain returns a line for a confined command whose output looks as if it was
// blocked, or "". The system does not tell a parent what it refused, so the words decide.
func (s *Sandbox) Explain(output string) string {
	output = strings.ReplaceAll(output, "\n", "") // a terminal breaks lines anywhere
	lower := strings.ToLower(output)
	says := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(lower, sign) || strings.Contains(output, sign) })
	}
	blocked := says("permission denied", "operation not permitted", "EACCES", "EPERM", "no new privileges", "not writable", "not writeable")
	limits := "can write only to " + reach
	if s.options.Offline && s.support().network {
		limits += ", and has no network"
		blocked = blocked || says("resolve host", "name resolution", "EAI_AGAIN", "ENOTFOUND", "failed to connect", "couldn't connect", "could not connect")
	}
	if says("failed to sign", "signing failed", "failed to write commit object") {
		return "[the sandbox may have blocked the signing: GnuPG writes to its own folder, and a confined command " + limits +
			". Run it with `unsandboxed`, which asks the user. Do not turn signing off.]\n"
	}
	if !blocked {
		return ""
	}
	return "[the sandbox may have blocked this: a confined command " + limits + ". If it must do more, run it with `unsandboxed`, which asks the user.]\n"
}

func physical(paths []string) []string {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		resolved[i] = workspace.Physical(path)
	}
	return resolved
}

func holdsAny(folder string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return workspace.Within(folder, path) })
}
