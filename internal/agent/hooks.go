package agent

import (
	"cmp"
	"context"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/hook"
	"tend/internal/model"
	"tend/internal/store/session"
)

// mostRounds is how often Stop hooks may keep one turn going, and how often in a row a model may answer a goal with words alone.
const mostRounds = 8

// rounds counts how often a turn was kept from ending.
type rounds struct {
	hooks, checks int
	// idle counts the checks since the model's last call.
	idle int
}

// admit runs the hooks that see a message before the model does. An error means that it must not be sent.
func (a *Agent) admit(ctx context.Context, message Message) error {
	if source := a.Began; source != "" {
		a.Began = ""
		a.hear(a.Executor.RunHooks(ctx, hook.Input{Event: hook.SessionStart, Source: source, Names: []string{source}}))
	}
	answer := a.Executor.RunHooks(ctx, hook.Input{Event: hook.UserPromptSubmit, Prompt: message.Text})
	if reason := cmp.Or(answer.Block, answer.Halt); reason != "" {
		return fault.New(fault.Denied, "a hook refused the message, so it was not sent: %s", reason)
	}
	if answer.Interrupted {
		return ctx.Err()
	}
	a.hear(answer)
	return nil
}

func (a *Agent) hear(answer hook.Answer) {
	if answer.Context != "" {
		a.news = append(a.news, "From a hook: "+answer.Context)
	}
}

// mayEnd reports whether the model's answer ends the turn. If not, the model has been told why.
func (a *Agent) mayEnd(ctx context.Context, said string, count *rounds) (bool, error) {
	if a.isChild {
		return true, nil
	}
	if met, err := a.goalMet(ctx, count); !met {
		return false, err
	}
	answer := a.Executor.RunHooks(ctx, hook.Input{Event: hook.Stop, StopHookActive: new(count.hooks > 0), LastMessage: said})
	switch {
	case answer.Interrupted:
		return false, ctx.Err()
	case answer.Block == "" || answer.Halt != "":
		return true, nil
	case count.hooks == mostRounds:
		a.notify("The turn ends, though a Stop hook still objects after %d rounds: %s", mostRounds, text.Clip(answer.Block, 300))
		return true, nil
	}
	count.hooks++
	a.notify("A Stop hook keeps the turn going: %s", text.Clip(answer.Block, 300))
	a.addAside("[A hook of the user's says that you are not done.]\n" + answer.Block)
	return false, nil
}

func (a *Agent) addAside(note string) {
	a.add(session.Message{Message: model.Message{Role: model.User, Text: note}, Aside: true})
}
