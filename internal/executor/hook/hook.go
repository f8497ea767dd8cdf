// Package hook knows the format of hooks: how they are set up, what they are
// told and how they answer. The executor runs them.
package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"tend/internal/base/text"
)

// Event is a moment at which hooks run.
type Event string

// The events.
const (
	SessionStart     Event = "SessionStart"
	UserPromptSubmit Event = "UserPromptSubmit"
	PreToolUse       Event = "PreToolUse"
	PostToolUse      Event = "PostToolUse"
	Stop             Event = "Stop"
	Notification     Event = "Notification"
)

var events = []Event{SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, Stop, Notification}

// In seconds.
const defaultTimeout, longestTimeout = 60, 3600

// Hook is a command that runs at an event.
type Hook struct {
	Event   Event
	Command string
	Timeout time.Duration
	// Path is the file that sets it up.
	Path string
	// Check, if set, returns why it may not run now.
	Check func() error

	// matcher is nil where everything matches.
	matcher *regexp.Regexp
}

func (h Hook) String() string {
	return fmt.Sprintf("the %s hook `%s`", h.Event, text.VisibleLine(text.Clip(h.Command, 80)))
}

// Match returns the first of the names that the hook is for.
func (h Hook) Match(names []string) (string, bool) {
	if len(names) == 0 {
		return "", true
	}
	for _, name := range names {
		if h.matcher == nil || h.matcher.MatchString(name) {
			return name, true
		}
	}
	return "", false
}

type group struct {
	Matcher string `json:"matcher"`
	Hooks   []struct {
		Type    string   `json:"type"`
		Command string   `json:"command"`
		Args    []string `json:"args"`
		Timeout float64  `json:"timeout"`
	} `json:"hooks"`
}

// parser gathers the hooks of one file, and what is wrong with it.
type parser struct {
	path    string
	content []byte
	hooks   []Hook
	faults  []string
}

// Parse returns the hooks of a JSON file that can be used. The error names the others, by line.
func Parse(path string, content []byte) ([]Hook, error) {
	p := &parser{path: path, content: content}
	var file struct {
		Hooks    map[Event]json.RawMessage `json:"hooks"`
		Disabled bool                      `json:"disableAllHooks"`
	}
	err := json.Unmarshal(content, &file)
	if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		p.fault(int(broken.Offset)-1, "%v", broken)
	} else if err != nil {
		p.fault(p.find(0, `"hooks"`), `write {"hooks": {EVENT: [...]}}`)
	}
	if file.Disabled {
		return nil, nil
	}
	for _, event := range slices.Sorted(maps.Keys(file.Hooks)) {
		p.event(event, file.Hooks[event])
	}
	if len(p.faults) > 0 {
		return p.hooks, fmt.Errorf("%s, %s", path, strings.Join(p.faults, "; "))
	}
	return p.hooks, nil
}

// find returns where a piece of the file next is, or from.
func (p *parser) find(from int, piece string) int {
	return from + max(bytes.Index(p.content[from:], []byte(piece)), 0)
}

func (p *parser) fault(offset int, format string, args ...any) {
	line := text.LineAt(p.content, max(offset, 0))
	p.faults = append(p.faults, fmt.Sprintf("line %d: ", line)+fmt.Sprintf(format, args...))
}

func (p *parser) event(event Event, raw json.RawMessage) {
	at := p.find(0, `"`+string(event)+`"`)
	if !slices.Contains(events, event) {
		p.fault(at, "tend has no event %q", event)
		return
	}
	var groups []json.RawMessage
	if json.Unmarshal(raw, &groups) != nil {
		p.fault(at, "%s takes a list", event)
	}
	for _, raw := range groups {
		at = p.find(at, string(raw))
		p.group(event, raw, at)
	}
}

func (p *parser) group(event Event, raw json.RawMessage, at int) {
	var g group
	if json.Unmarshal(raw, &g) != nil || g.Hooks == nil {
		p.fault(at, `write {"matcher": TEXT, "hooks": [{"type": "command", "command": TEXT, "timeout": SECONDS}]}`)
		return
	}
	matcher, err := compile(g.Matcher)
	if err != nil {
		p.fault(at, "the matcher is not RE2: %v", err)
		return
	}
	for _, entry := range g.Hooks {
		switch {
		case cmp.Or(entry.Type, "command") != "command":
			p.fault(at, `tend runs hooks of the type "command", not %q`, entry.Type)
		case strings.TrimSpace(entry.Command) == "" || len(entry.Args) > 0:
			p.fault(at, `give the whole command line as "command"`)
		case entry.Timeout < 0:
			p.fault(at, "a timeout is a number of seconds above 0")
		default:
			seconds := min(cmp.Or(entry.Timeout, defaultTimeout), longestTimeout)
			p.hooks = append(p.hooks, Hook{Event: event, Command: entry.Command, Timeout: time.Duration(seconds * float64(time.Second)), Path: p.path, matcher: matcher})
		}
	}
}

// compile takes a list of plain names for whole names, and anything else for a pattern.
func compile(matcher string) (*regexp.Regexp, error) {
	names := strings.FieldsFunc(matcher, func(r rune) bool { return strings.ContainsRune("|, ", r) })
	switch {
	case len(names) == 0 || matcher == "*":
		return nil, nil
	case strings.ContainsAny(matcher, `\.+*?()[]{}^$`):
		return regexp.Compile(matcher)
	}
	return regexp.Compile("^(" + strings.Join(names, "|") + ")$")
}
