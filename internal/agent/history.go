package agent

import (
	"context"
	"slices"
	"time"

	"tend/internal/base/text"
	"tend/internal/model"
	"tend/internal/store/session"
)

// History returns what the model is sent. After a compaction it starts with a digest.
func (a *Agent) History() []session.Message { return slices.Clone(a.history) }

// add appends messages to the history and the log. What they taught the
// conversation is saved with the last, so that after a kill no file counts as
// read unless its text is there.
func (a *Agent) add(messages ...session.Message) {
	for i, message := range messages {
		if message.Role == model.ToolResult && !message.IsError && a.answersLoading(message.Message) {
			message.Tools = a.untoldTools()
		}
		a.history = append(a.history, message)
		a.gauge.add(a.Info, message)
		a.save(session.Entry{Message: &message}, i == len(messages)-1)
	}
}

// rewrite replaces the history, here and in the log.
func (a *Agent) rewrite(history []session.Message) {
	a.setHistory(history)
	a.save(session.Entry{Checkpoint: &session.Checkpoint{History: history}}, true)
}

func (a *Agent) setHistory(history []session.Message) {
	a.history = history
	a.stuckAt = 0
	a.sent = nil
	a.gauge.recount(a.Info, history)
}

// save never stops the work: a full disk is said once, and the first entry that
// can be written again holds all that was missed.
func (a *Agent) save(entry session.Entry, withState bool) {
	if a.Store == nil {
		return
	}
	if a.unsaved {
		entry.Checkpoint = &session.Checkpoint{History: a.history}
	}
	if entry.Checkpoint != nil {
		a.saved = session.State{}
	}
	if withState {
		entry.State = a.stateSince(a.saved)
		a.saved.Apply(entry.State)
	}
	var err error
	if a.log == nil {
		title := text.Clip(text.OneLine(text.Head(a.history[0].Typed, 1000)), 100)
		a.log, err = a.Store.Create(session.Header{ID: a.Session, Title: title, Model: a.Info.Model})
	}
	if err == nil {
		err = a.log.Append(entry)
	}
	if err != nil && !a.unsaved {
		a.notify("The conversation cannot be saved, so it may not resume: %v", err)
	}
	a.unsaved = err != nil
}

func (a *Agent) stateSince(saved session.State) session.State {
	var change session.State
	if files := a.Executor.Revisions.Since(saved.Files); len(files) > 0 {
		change.Files = files
	}
	var loaded []string
	for _, offered := range a.Executor.Toolset.Offered() {
		if t, err := a.Executor.Toolset.Find(offered.Name); err == nil && !t.Core {
			loaded = append(loaded, t.Name)
		}
	}
	if !slices.Equal(loaded, saved.Tools) {
		change.Tools = loaded
	}
	if a.Pinned != pinnedIn(saved) {
		change.Pinned = new(a.Pinned)
	}
	if a.told != saved.Rights {
		change.Rights = a.told
	}
	if a.prefix != saved.Prefix {
		change.Prefix = a.prefix
	}
	return change
}

func pinnedIn(state session.State) string {
	if state.Pinned == nil {
		return ""
	}
	return *state.Pinned
}

// restore takes up a conversation, which may be the empty one.
func (a *Agent) restore(c session.Conversation) {
	a.position = position{history: c.History, saved: c.State, told: c.State.Rights, prefix: c.State.Prefix, restored: true, awaited: a.load(c.State.Tools)}
	a.Pinned = pinnedIn(c.State)
	a.gauge.recount(a.Info, c.History)
	a.Executor.Revisions.Restore(c.State.Files)
	if c.Lost > 0 {
		a.notify("The log of this conversation is damaged in %s. It goes on without the messages that were there.", text.Count(c.Lost, "place"))
	}
}

// load offers the tools with these names, and returns those that are not known.
func (a *Agent) load(names []string) (unknown []string) {
	for _, name := range names {
		if t, err := a.Executor.Toolset.Find(name); err == nil {
			a.Executor.Toolset.Load(t)
		} else {
			unknown = append(unknown, name)
		}
	}
	return unknown
}

// loadAwaited starts the servers whose tools a resumed conversation had loaded.
// It does not wait long, as the model can load them again.
func (a *Agent) loadAwaited(ctx context.Context) {
	const patience = 10 * time.Second
	if len(a.awaited) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	a.Executor.Toolset.DiscoverFor(ctx, a.awaited)
	a.load(a.awaited)
	a.awaited = nil
}
