package journal

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"tend/internal/change"
	"tend/internal/fault"
	"tend/internal/text"
	"tend/internal/volume"
)

// Flip asks to undo or redo a turn.
type Flip struct {
	// Action is Undo or Redo.
	Action Action
	// Turn is a whole id, or empty for the latest turn that the action fits.
	Turn string
	By   string
	// Force overrides conflicts. What it replaces is saved, and the opposite action brings it back.
	Force bool
	// DryRun only reports.
	DryRun   bool
	Progress func(done, total int64)
}

// Flip takes a turn back, or puts it back, wholly or not at all.
func (j *Journal) Flip(ctx context.Context, flip Flip) (Flipped, error) {
	if flip.DryRun || !exists(j.dir) {
		return j.planFlip(ctx, flip)
	}
	var done Flipped
	err := j.locked(ctx, func() (err error) {
		if done, err = j.planFlip(ctx, flip); err != nil {
			return err
		}
		rows, err := j.replay(ctx, done.Rows)
		if err != nil {
			return err
		}
		defer rows.close()
		author := Author{Turn: done.Of.Turn, By: flip.By}
		return j.apply(ctx, flip.Action, Request{Author: author, Items: done.Items, Progress: flip.Progress, regain: done.regain, rows: rows})
	})
	if fault.Is(err, fault.Failed) {
		// The store may be damaged. Without the survey, the next command checks and mends what it relies on.
		_ = os.Remove(j.surveyPath())
	}
	return done, err
}

func (j *Journal) choose(flip Flip) (*Turn, error) {
	turns, err := j.Turns()
	if err != nil {
		return nil, err
	}
	for _, turn := range turns {
		if turn.lastAction() == Note && flip.Turn == turn.ID {
			return nil, fault.New(fault.Invalid, "turn %s changed nothing that undo covers. `tend history %[1]s` says what it did.", turn.ID)
		}
		fits := turn.lastAction() != Note && turn.Undone() == (flip.Action == Redo)
		if fits && (flip.Turn == "" || flip.Turn == turn.ID) {
			return turn, nil
		}
		if flip.Turn == turn.ID && turn.Undone() {
			return nil, fault.New(fault.Invalid, "turn %s is undone already. `tend redo %[1]s` puts it back.", turn.ID)
		} else if flip.Turn == turn.ID {
			return nil, fault.New(fault.Invalid, "turn %s is not undone, so there is nothing to redo.", turn.ID)
		}
	}
	if flip.Action == Undo && len(turns) > 0 && turns[0].lastAction() == Note {
		return nil, fault.New(fault.NotFound, "there is nothing to undo in %s: undo does not cover what the latest turn changed. `tend history %s` says what that was.", j.root, turns[0].ID)
	}
	return nil, fault.New(fault.NotFound, "there is nothing to %s in %s. `tend history --all` lists the turns of every project.", flip.Action, j.root)
}

func (j *Journal) planFlip(ctx context.Context, flip Flip) (Flipped, error) {
	turn, err := j.choose(flip)
	if err != nil {
		return Flipped{}, err
	}
	entries, err := turn.inEffect()
	if err != nil {
		return Flipped{}, err
	}
	first := entries
	if entries[0].Action == Undo || entries[0].Action == Redo {
		if first, err = turn.load(turn.names[:1]); err != nil {
			return Flipped{}, err
		}
	}
	entries = chooseStandbys(entries)
	reversal := &change.Reversal{Draft: change.NewDraft(j.Name)}
	reversal.Saved = j.open
	if flip.Action == Undo && flip.Turn == "" {
		reversal.Notes = j.passedOver()
	}
	for _, entry := range slices.Backward(entries) {
		if err := j.revert(reversal, entry); err != nil {
			return Flipped{}, fmt.Errorf("nothing was changed: %w", err)
		}
	}
	rows, err := j.revertRows(ctx, reversal, entries)
	if err != nil {
		return Flipped{}, fmt.Errorf("nothing was changed: %w", err)
	}
	if len(reversal.Conflicts) > 0 && !flip.Force {
		return Flipped{}, conflictError(flip.Action, turn.ID, reversal.Conflicts)
	}
	for _, conflict := range reversal.Conflicts {
		reversal.Notes = append(reversal.Notes, "overrode: "+conflict)
	}
	items, err := reversal.Items()
	if err == nil {
		err = change.NewLayout(items).Check(j.Name)
	}
	return Flipped{Action: flip.Action, DryRun: flip.DryRun, Of: first[0], Items: items, Rows: rows, Notes: reversal.Notes, Observed: observedPaths(entries), regain: shedByPath(entries)}, err
}

// passedOver warns someone who means to undo the latest turn that an earlier one is taken instead.
func (j *Journal) passedOver() []string {
	turns, _ := j.Turns()
	if len(turns) == 0 || turns[0].lastAction() != Note {
		return nil
	}
	return []string{fmt.Sprintf("the later turn %s stays, as undo covers nothing of it. `tend history %[1]s` says what it did", turns[0].ID)}
}

func observedPaths(entries []*Entry) map[string]bool {
	paths := map[string]bool{}
	for _, entry := range entries {
		if entry.Command != nil {
			for _, s := range entry.Steps {
				paths[s.From], paths[s.To] = true, true
			}
		}
	}
	delete(paths, "")
	return paths
}

func (j *Journal) revert(reversal *change.Reversal, entry *Entry) error {
	for _, need := range entry.Needs {
		if need.Mounted && (!volume.IsFolder(need.Path) || !isMountPoint(need.Path)) {
			reversal.Conflicts = append(reversal.Conflicts, "the drive at "+need.Path+" is not connected")
		}
	}
	if entry.Command != nil {
		entry.Command.warn(reversal, j.root)
	}
	var items []change.Item
	for _, s := range entry.Steps {
		if s.Lost {
			reversal.Notes = append(reversal.Notes, j.Name(s.From)+" was deleted for good")
		} else {
			items = append(items, s.Item)
		}
	}
	return reversal.Revert(items)
}

func conflictError(action Action, turn string, conflicts []string) error {
	const listed = 20
	return fault.New(fault.Conflict, "turn %s overlaps with later work, so nothing was changed:\n  %s\nRun `tend %s --force %[1]s` to override it; what that replaces is saved.",
		turn, strings.Join(text.Shortened(conflicts, listed), "\n  "), action)
}
