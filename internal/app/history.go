package app

import (
	"context"
	"errors"

	"tend/internal/executor/event"
	"tend/internal/journal"
)

// Turns returns this project's turns or, with all, every project's, the latest first.
func (p *Project) Turns(ctx context.Context, all bool) ([]*journal.Turn, error) {
	if !all {
		return journal.Timeline([]*journal.Journal{p.Journal})
	}
	journals, err := p.allJournals(ctx)
	if err != nil {
		return nil, err
	}
	return journal.Timeline(journals)
}

// Pruned is what was dropped from the undo store.
type Pruned struct {
	Turns int   `json:"turns"`
	Freed int64 `json:"freed"`
}

// Prune drops from the undo store the turn whose id starts so or, without one, all of this project or of every project.
func (p *Project) Prune(ctx context.Context, id string, all bool) (Pruned, error) {
	journals := []*journal.Journal{p.Journal}
	var only *journal.Turn
	var err error
	if id != "" {
		only, err = p.FindTurn(ctx, id)
	} else if all {
		journals, err = journal.Projects(p.journalOptions())
	}
	if err != nil {
		return Pruned{}, err
	}
	if only != nil {
		journals = []*journal.Journal{only.Journal}
	}
	var pruned Pruned
	for _, j := range journals {
		turns, freed, err := j.Forget(ctx, only)
		if err := errors.Join(err, j.Close()); err != nil {
			return pruned, err
		}
		pruned.Turns += turns
		pruned.Freed += freed
	}
	return pruned, nil
}

// Showable reports whether a diff may show a file's content.
func (p *Project) Showable(abs string) bool { return !p.Workspace.IsPrivate(abs) }

// Reverse undoes or redoes a turn outside any conversation. reverse.Turn may be the start of an id, of any project.
func (p *Project) Reverse(ctx context.Context, reverse journal.Reverse) (Reversed, error) {
	history := p.Journal
	if reverse.Turn != "" {
		turn, err := p.FindTurn(ctx, reverse.Turn)
		if err != nil {
			return Reversed{}, err
		}
		if err := p.checkFolder(turn); err != nil {
			return Reversed{}, err
		}
		reverse.Turn = turn.ID
		history = turn.Journal
		defer history.Close()
		// The folder may be another than the turn's, and the undo may make it anew.
		p.follow(ctx, history.Root())
		defer p.follow(ctx, history.Root())
	}
	reverse.Only = p.undoPaths(history, reverse.Only)
	reverse.Progress = func(done, total int64) { p.front.Emit(event.Progress{Done: done, Total: total}) }
	reversed, err := history.Reverse(ctx, reverse)
	return Reversed{reversed, history}, err
}
