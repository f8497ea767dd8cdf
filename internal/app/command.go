package app

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// commands is the one table of slash commands, in the order in which they are listed.
// It is a function because /help and /context read it.
func commands() []Command {
	return []Command{
		planCommand,
		goalCommand,
		diffCommand,
		reviewCommand,
		undoCommand,
		redoCommand,
		historyCommand,
		rewindCommand,
		contextCommand(),
		compactCommand,
		resumeCommand,
		newCommand,
		copyCommand,
		initCommand,
		toolsCommand,
		mcpCommand,
		rulesCommand,
		jobsCommand,
		shareCommand,
		modelCommand,
		effortCommand,
		helpCommand(),
		quitCommand,
	}
}

// Command is a slash command.
type Command struct {
	// Name and Aliases have no slash.
	Name    string
	Aliases []string
	// Usage shows the argument, as in "[ID]". Without one, an argument is refused.
	Usage   string
	Summary string
	// Anytime is set if the command may run during a turn. It then must leave the history alone.
	Anytime bool
	// Instant is set if it never waits, so that a front end may run it between two keys.
	Instant bool
	// Offered says which front ends have it. Without it, all do.
	Offered func(FrontEnd) bool
	// Run may ask through the front end's dialog, if there is one. A nil reply says nothing.
	Run func(ctx context.Context, c *Conversation, argument string) (Reply, error)

	// anyArgument is set if Run judges an argument also where there is no Usage.
	anyArgument bool
}

// Reply is what comes of a command. A front end renders the types that it knows, and the text of any other.
type Reply interface{ String() string }

// Text is a reply of plain words.
type Text string

func (t Text) String() string { return string(t) }

// Prompt is a reply that the front end sends to the model as a message, in which an @ means nothing.
type Prompt string

func (p Prompt) String() string { return string(p) }

// Message returns it as it is sent.
func (p Prompt) Message() agent.Message {
	return agent.Message{Text: string(p), Literal: []text.Span{{End: len(p)}}}
}

// ErrNoCommand is the error for a name that no command has. The line may then be a message.
var ErrNoCommand = errors.New("there is no such command")

// SplitCommand tells a command from a message, which may start with a path or a comment.
func SplitCommand(line string) (name, argument string, ok bool) {
	name, ok = strings.CutPrefix(line, "/")
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		argument = strings.TrimSpace(name[end:])
		name = name[:end]
	}
	return name, argument, ok && name != "" && !strings.ContainsAny(name, "/*")
}

// SplitTyped returns the shell command of a line that starts with "!". A Markdown image is none.
func SplitTyped(line string) (script string, ok bool) {
	script, ok = strings.CutPrefix(line, "!")
	isImage := strings.HasPrefix(script, "[") && strings.Contains(script, "](")
	script = strings.TrimSpace(script)
	return script, ok && script != "" && !isImage
}

// FindCommand returns the command with this name or alias.
func FindCommand(among []Command, name string) (Command, bool) {
	matches := func(other string) bool { return strings.EqualFold(other, name) }
	for _, command := range among {
		if matches(command.Name) || slices.ContainsFunc(command.Aliases, matches) {
			return command, true
		}
	}
	return Command{}, false
}

// Commands returns tend's own commands, as far as the front end has them.
func (p *Project) Commands() []Command {
	return slices.DeleteFunc(commands(), func(command Command) bool { return !p.offers(command) })
}

// DiscoverCommands returns the commands that take work to find. It may start servers.
func (p *Project) DiscoverCommands(ctx context.Context) []Command {
	return slices.Concat(p.CustomCommands(), p.promptCommands(ctx))
}

func (p *Project) offers(command Command) bool {
	return command.Offered == nil || command.Offered(p.front)
}

// outsideEditors is for the commands that would leave an editor showing another conversation than tend has.
func outsideEditors(front FrontEnd) bool { return !front.KeepsConversations }

// RunCommand runs a slash command. Afterwards [Project.Conversation] may be another one.
func (p *Project) RunCommand(ctx context.Context, name, argument string) (Reply, error) {
	command, found := FindCommand(commands(), name)
	if !found {
		command, found = FindCommand(p.CustomCommands(), name)
	}
	if !found {
		command, found = FindCommand(p.promptCommands(ctx), name)
	}
	switch {
	case !found:
		return nil, ErrNoCommand
	case !p.offers(command):
		return nil, fault.New(fault.Unsupported, "/%s is not available here. /help lists what is.", command.Name)
	case argument != "" && command.Usage == "" && !command.anyArgument:
		return nil, fault.New(fault.Invalid, "/%s takes no argument, so nothing was done. Type its name alone.", command.Name)
	}
	return command.Run(ctx, p.Conversation(), argument)
}
