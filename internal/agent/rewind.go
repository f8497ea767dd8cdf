package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tend/internal/base/fault"
	"tend/internal/journal"
	"tend/internal/store/session"
)

// Prompts returns the messages that began the conversation's turns, the oldest
// first, compacted ones too. [Agent.Rewind] takes the id of one.
func (a *Agent) Prompts() ([]session.Entry, error) {
	if a.log == nil {
		return nil, nil
	}
	transcript, err := a.log.Transcript()
	return slices.Clone(slices.DeleteFunc(transcript, func(entry session.Entry) bool { return !entry.Message.Opens })), err
}

// Rewound is what a rewind did.
type Rewound struct {
	// Message is the one that was taken back, to be edited and sent again.
	Message Message
	// Reversed are the turns whose changes were undone, the latest first.
	Reversed []journal.Reversed
}

// Rewind takes the conversation back to just before a prompt and, if files is
// set, undoes what it changed from there on. It does all of that or nothing.
func (a *Agent) Rewind(ctx context.Context, id int, files bool) (Rewound, error) {
	prompts, err := a.Prompts()
	found := slices.IndexFunc(prompts, func(entry session.Entry) bool { return entry.ID == id })
	if err != nil {
		return Rewound{}, err
	} else if found < 0 {
		return Rewound{}, fault.New(fault.NotFound, "this conversation has no such message to go back to. /rewind lists them.")
	}
	prompt := prompts[found]
	conversation, err := a.log.Load(prompt.Parent)
	if err != nil {
		return Rewound{}, err
	}
	turns, err := a.turnsSince(prompt.Time)
	if err != nil {
		return Rewound{}, err
	}
	rewound := Rewound{Message: Message{Text: prompt.Message.Typed, Literal: prompt.Message.Literal}}
	if files {
		rewound.Reversed, err = a.undoAll(ctx, turns)
	}
	if err == nil {
		err = a.log.RewindTo(prompt.Parent)
	}
	if err != nil {
		return Rewound{}, errors.Join(err, a.redoAll(context.WithoutCancel(ctx), rewound.Reversed))
	}
	a.restore(conversation)
	if !files && len(turns) > 0 {
		a.news = append(a.news, "The user took back later messages but kept the file changes that came of them. Read files again before changing them.")
	}
	return rewound, nil
}

// ownTurn is a turn of this conversation whose changes are in effect.
type ownTurn struct {
	id      string
	entries []*journal.Entry
}

// Owns reports whether what a conversation did at a time is part of this one, which may be its copy.
func (a *Agent) Owns(id string, at time.Time) bool {
	return id == a.Session || a.log != nil && a.log.Owns(id, at)
}

// turnsSince returns those that began no earlier than a moment, the latest first.
// The journal knows them best: it also has what a killed turn did.
func (a *Agent) turnsSince(moment time.Time) ([]ownTurn, error) {
	all, err := journal.Timeline([]*journal.Journal{a.Executor.Journal})
	var turns []ownTurn
	for _, turn := range all {
		entries, err := turn.Entries()
		if err != nil || len(entries) == 0 {
			continue // pruned meanwhile or damaged, and nobody's to undo
		}
		if first := entries[0]; first.Time.Before(moment) {
			break
		} else if !turn.Undone() && a.Owns(first.Session, first.Time) {
			turns = append(turns, ownTurn{turn.ID, entries})
		}
	}
	return turns, err
}

func (a *Agent) undoAll(ctx context.Context, turns []ownTurn) ([]journal.Reversed, error) {
	if len(turns) > 0 && a.Executor.Policy.Mode().Plan {
		return nil, fault.New(fault.NotAllowed, "plan mode changes no files. Leave it, or rewind the conversation alone.")
	}
	var done []journal.Reversed
	for _, turn := range turns {
		reversed, err := a.reverse(ctx, journal.Reverse{Action: journal.Undo, Turn: turn.id})
		if err != nil {
			return done, err
		}
		done = append(done, reversed)
	}
	return done, nil
}

func (a *Agent) redoAll(ctx context.Context, undone []journal.Reversed) error {
	for _, reversed := range slices.Backward(undone) {
		if _, err := a.reverse(ctx, journal.Reverse{Action: journal.Redo, Turn: reversed.Of.Turn}); err != nil {
			return fmt.Errorf("turn %s and those after it stay undone: %w", reversed.Of.Turn, err)
		}
	}
	return nil
}
