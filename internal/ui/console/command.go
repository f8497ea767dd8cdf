package console

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"tend/internal/base/fault"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/show"
)

// Command is a slash command.
type Command struct {
	// Name has no slash. Usage shows the argument, as in "[ID]".
	Name, Usage, Summary string
	// Anytime is set if the command may run during a turn. It then must leave the agent alone.
	Anytime bool
	// Run has a goroutine of its own, and may ask questions.
	Run func(ctx context.Context, argument string) (Reply, error)

	// instant acts on the screen, in place of Run. It gets the argument as a message.
	instant func(s *screen, rest outgoing)
}

// Reply is what comes of a command.
type Reply struct {
	// Text is printed.
	Text string
	// Send goes to the model as a message, in which an @ means nothing.
	Send string

	lines []look.Line
}

// Add adds commands.
func (c *Console) Add(commands ...Command) {
	const closing = 2 // help and quit stay last
	c.commands = slices.Insert(c.commands, len(c.commands)-closing, commands...)
}

func (c *Console) listed(ctx context.Context) []Command {
	if c.Agent() == nil { // the wiring is still setting the project up
		return nil
	}
	return c.Listed(ctx)
}

func (c Command) term() look.Line {
	return look.Join(look.Plain.Of("/"+c.Name), look.Faint.Of(strings.TrimRight(" "+c.Usage, " ")))
}

func splitCommand(line string) (name, argument string) {
	line = strings.TrimSpace(line)[1:]
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		return line[:end], strings.TrimSpace(line[end:])
	}
	return line, ""
}

// isCommand tells a command from a message that starts with a path or a comment.
func isCommand(line string) bool {
	if !strings.HasPrefix(line, "/") {
		return false
	}
	name, _ := splitCommand(line)
	return name != "" && !strings.ContainsAny(name, "/*")
}

func find(commands []Command, name string) (Command, bool) {
	if name == "exit" {
		name = "quit"
	}
	at := slices.IndexFunc(commands, func(command Command) bool { return strings.EqualFold(command.Name, name) })
	if at < 0 {
		return Command{}, false
	}
	return commands[at], true
}

func (s *screen) runCommand(o outgoing) {
	name, argument := splitCommand(o.draft.Text)
	command, known := find(s.commands, name)
	if !known {
		command.Run = func(ctx context.Context, argument string) (Reply, error) {
			if command, known := find(s.listed(ctx), name); known {
				return command.Run(ctx, argument)
			}
			return Reply{}, fault.New(fault.NotFound, "there is no command /%s. /help lists them, and a space before the / makes it a message.", name)
		}
	}
	switch {
	case s.job != nil && (!s.job.isTurn || !command.Anytime):
		s.waiting = append(s.waiting, o)
	case command.instant != nil:
		command.instant(s, outgoing{draft: o.draft.Rewritten(argument)})
	case s.job != nil:
		s.beside(func() {
			reply, err := command.Run(s.ctx, argument)
			s.post(func(s *screen) {
				s.echo(o)
				s.replied(reply, err)
			})
		})
	default:
		s.echo(o)
		s.launch("/"+name, func(ctx context.Context) func() {
			reply, err := command.Run(ctx, argument)
			return func() { s.replied(reply, err) }
		})
	}
}

func (s *screen) replied(reply Reply, err error) {
	s.out.add(block, reply.lines)
	s.out.add(block, show.Remark(reply.Text, s.width))
	s.report(err)
	if err == nil && strings.TrimSpace(reply.Send) != "" {
		s.send(outgoing{draft: literal(reply.Send)})
	}
}
