package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/config"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/files/workspace"
	"tend/internal/tool"
	"tend/internal/ui/console"
	"tend/internal/ui/headless"
	"tend/internal/ui/share"
)

func shareFolder(folders config.Folders) string { return filepath.Join(folders.State, "share") }

func (in *invocation) joinCommand() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use: "join [ID or SOCKET]", Short: "Watch a conversation that /share has opened and, if its host allows, send messages", Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, stop := interruptible(command.Context())
			defer stop()
			path, err := share.Find(ctx, shareFolder(config.FindFolders(os.Getenv)), append(args, "")[0], workspace.Physical(in.cwd))
			if err != nil {
				return err
			}
			guest, err := share.Dial(ctx, path)
			if err != nil {
				return err
			}
			if account, err := user.Current(); err == nil {
				name = cmp.Or(name, account.Username)
			}
			err = guest.Watch(ctx, name, share.Terminal{In: in.streams.In, Out: in.streams.Out, Err: in.streams.Err, Typing: in.streams.InTerminal, JSON: in.json})
			if ctx.Err() != nil {
				in.status, err = headless.ExitInterrupted, nil // the usual way to leave needs no message
			}
			return err
		},
	}
	command.Flags().StringVar(&name, "name", "", "what the others call you (default: your account's name)")
	return command
}

// sharing is /share for one front end. It does nothing until that is typed.
type sharing struct {
	project *project
	agent   func() *agent.Agent
	deliver func(guest, message string)

	// changing keeps one /share from another, as the console runs them beside a turn.
	changing sync.Mutex
	host     atomic.Pointer[share.Host]
}

// startSharing puts the sharing in the way of the front end's questions, so that guests see what the host is asked.
func (p *project) startSharing(conversation func() *agent.Agent, deliver func(guest, message string)) *sharing {
	s := &sharing{project: p, agent: conversation, deliver: deliver}
	p.sharing = s
	if approve := p.Approver; approve != nil {
		p.Approver = func(ctx context.Context, question policy.Question) (policy.Answer, error) {
			s.tell(func(h *share.Host) {
				h.Asked(p.Secrets.Text(event.Labelled(question.Agent, question.Effect.Summary()) + "\n" + question.Effect.Detail()))
			})
			return approve(ctx, question)
		}
	}
	if inquire := p.Inquirer; inquire != nil {
		p.Inquirer = func(ctx context.Context, inquiry tool.Inquiry) (string, error) {
			s.tell(func(h *share.Host) { h.Asked(event.Labelled(inquiry.Agent, inquiry.Question)) })
			return inquire(ctx, inquiry)
		}
	}
	return s
}

func (p *project) shareConsole(c *console.Console) {
	s := p.startSharing(c.Agent, c.Inject)
	c.Observer = console.Observer{Event: s.emit, TurnEnded: s.turnEnded}
	c.Add(console.Command{
		Name: "share", Usage: "[send|watch|off]", Summary: "let other terminals watch, or send messages too", Anytime: true,
		Run: func(ctx context.Context, argument string) (console.Reply, error) {
			said, err := s.command(ctx, argument)
			return console.Reply{Text: said}, err
		},
	})
}

// sharePlainly is for the plain conversation, in which a guest's message waits for the turn to end.
func (p *project) sharePlainly(a *agent.Agent) headless.Guests {
	const mostWaiting = 32
	messages := make(chan agent.Message, mostWaiting)
	s := p.startSharing(func() *agent.Agent { return a }, func(guest, message string) {
		select {
		case messages <- agent.Message{Text: message, Guest: guest}:
		default:
			p.notify("A message from " + guest + " was not sent, as too many are waiting.")
		}
	})
	emit := p.Emit
	p.Emit = func(e event.Event) {
		s.emit(e) // first, as the printer is held while a question is open
		emit(e)
	}
	return headless.Guests{Share: s.command, Messages: messages, Tell: s.emit, TurnEnded: s.turnEnded}
}

func (s *sharing) tell(publish func(*share.Host)) {
	if host := s.host.Load(); host != nil {
		publish(host)
	}
}

func (s *sharing) emit(e event.Event) { s.tell(func(h *share.Host) { h.Emit(e) }) }

func (s *sharing) turnEnded(outcome agent.Outcome) {
	s.tell(func(h *share.Host) { h.TurnEnded(outcome.Err) })
}

// close may be called on nil.
func (s *sharing) close() {
	if s == nil {
		return
	}
	if host := s.host.Swap(nil); host != nil {
		host.Close()
	}
}

func (s *sharing) command(ctx context.Context, argument string) (string, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	argument = strings.ToLower(argument)
	switch argument {
	case "off":
		s.close()
		return "This conversation is not shared now.", nil
	case "", "send", "watch":
	default:
		return "", fault.New(fault.Invalid, "/share takes send, watch or off, not %q.", argument)
	}
	if s.host.Load() == nil {
		if err := s.open(ctx); err != nil {
			return "", err
		}
	}
	host := s.host.Load()
	if argument != "" {
		host.AllowSending(argument == "send")
	}
	access := "Guests can only watch; /share send lets them send messages."
	if host.MaySend() {
		access = "Guests may send messages, and what you approve without a question holds for those too; /share watch ends that."
	}
	if guests := host.Guests(); len(guests) > 0 {
		access += "\nHere now: " + strings.Join(guests, ", ")
	}
	return fmt.Sprintf("Shared from its start, until /share off. In another terminal: tend join %s\n%s\nThe socket is %s", host.ID, access, host.Path()), nil
}

func (s *sharing) open(ctx context.Context) error {
	p, a := s.project, s.agent()
	host, err := share.Start(ctx, share.Options{
		Folder: shareFolder(p.folders), Project: p.Workspace.Root, Model: a.Info.Model, Deliver: s.deliver, Notify: p.notify,
	})
	if err != nil {
		return err
	}
	// The log, unlike the history, may be read during a turn. Before the first message there is none.
	if info, err := a.Store.Find(a.Session); err == nil {
		transcript, _ := info.Transcript() // guests get what can be read
		host.Recall(transcript, p.Toolset)
	}
	s.host.Store(host)
	return nil
}
