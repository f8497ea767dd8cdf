package console

import (
	"context"
	"errors"
	"strings"

	"tend/internal/app"
	"tend/internal/base/fault"
	"tend/internal/ui/console/editor"
	"tend/internal/ui/console/look"
)

// listed returns the commands that take work to find.
func (c *Console) listed(ctx context.Context) []app.Command {
	if c.conversation() == nil { // the project is still being set up
		return nil
	}
	return c.project.DiscoverCommands(ctx)
}

func term(command app.Command) look.Line {
	return look.Join(look.Plain.Of("/"+command.Name), look.Faint.Of(strings.TrimRight(" "+command.Usage, " ")))
}

func (s *screen) runCommand(o outgoing) {
	if script, ok := app.SplitTyped(o.draft.Text); ok {
		s.runTyped(o, script)
		return
	}
	name, _, _ := app.SplitCommand(o.draft.Text)
	command, _ := app.FindCommand(s.project.Commands(), name) // any other waits for the turn
	switch {
	case s.job != nil && (!s.job.isTurn || !command.Anytime):
		s.waiting = append(s.waiting, o)
	case command.Instant:
		finish := s.execute(s.ctx, o)
		finish(s)
	case s.job != nil:
		s.beside(func() {
			finish := s.execute(s.ctx, o)
			s.post(func(s *screen) {
				s.echo(o)
				finish(s)
			})
		})
	default:
		s.echo(o)
		s.launch("/"+name, func(ctx context.Context) func() {
			finish := s.execute(ctx, o)
			return func() { finish(s) }
		})
	}
}

// execute runs a command and lays its reply out. It returns what is left for the screen to do.
func (c *Console) execute(ctx context.Context, o outgoing) func(*screen) {
	name, argument, _ := app.SplitCommand(o.draft.Text)
	reply, err := c.project.RunCommand(ctx, name, argument)
	if errors.Is(err, app.ErrNoCommand) {
		err = fault.New(fault.NotFound, "there is no command /%s. /help lists them, and a space before the / makes it a message.", name)
	}
	if _, resumed := reply.(app.Resumed); resumed {
		c.post((*screen).forget)
		c.replay(c.conversation())
	}
	lines := render(reply, c.columns())
	return func(s *screen) {
		s.out.add(block, lines)
		s.report(err)
		s.follow(o, reply)
	}
}

// follow does what a reply leaves to the front end.
func (s *screen) follow(o outgoing, reply app.Reply) {
	switch reply := reply.(type) {
	case app.Prompt:
		s.send(outgoing{draft: literal(string(reply))})
	case app.ModeChanged:
		s.status.mode = reply.Mode
		if reply.Task != "" {
			s.send(outgoing{draft: o.draft.Rewritten(reply.Task)})
		}
	case app.Spent:
		s.status.settle(reply.Usage)
	case app.Copy:
		s.copyText(reply.Text)
	case app.Renewed:
		s.forget()
	case app.Rewound:
		draft := editor.Draft{Text: reply.Message.Text, Pasted: reply.Message.Literal}
		s.input.Set(draft.Then(s.input.Draft()))
	case app.Quit:
		s.leave()
	}
}
