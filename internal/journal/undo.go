package journal

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// Reverse asks to undo or redo a turn.
type Reverse struct {
	// Action is Undo or Redo.
	Action Action
	// Turn is a whole id, or empty for the latest turn that the action fits.
	Turn string
	By   string
	// Only limits an undo to these absolute paths, and all in them.
	Only []string
	// Force overrides conflicts. What it replaces is saved, and the opposite action brings it back.
	Force bool
	// DryRun only reports.
	DryRun   bool
	Progress func(done, total int64)
}

// Reverse takes a turn back, or puts it back, wholly or not at all.
func (j *Journal) Reverse(ctx context.Context, reverse Reverse) (Reversed, error) {
	j.eachJob(func(w *Watch) { w.recordJob(everything) })
	if reverse.DryRun || !exists(j.dir) {
		return j.planReverse(ctx, reverse)
	}
	var done Reversed
	err := j.locked(ctx, func() (err error) {
		done, err = j.planReverse(ctx, reverse)
		if err != nil {
			return err
		}
		rows, err := j.replay(ctx, done.Rows)
		if err != nil {
			return err
		}
		defer rows.close()
		author := Author{Turn: done.Of.Turn, By: reverse.By}
		action := reverse.Action
		if done.Partial && action == Undo {
			action = UndoPart
		}
		return j.apply(ctx, action, Request{Author: author, only: done.only.sorted(), Items: done.Items, Progress: reverse.Progress, metadata: done.metadata, ignored: done.ignored.sorted(), rows: rows, unlock: true})
	})
	if fault.Is(err, fault.Failed) {
		// The store may be damaged. Without the stat cache, the next command checks and mends what it relies on.
		_ = os.Remove(j.statCachePath())
	}
	return done, err
}

func (j *Journal) choose(turns []*Turn, reverse Reverse) (*Turn, error) {
	for _, turn := range turns {
		if turn.lastAction() == Note && reverse.Turn == turn.ID {
			return nil, fault.New(fault.Invalid, "turn %s changed nothing that undo covers. `tend history %[1]s` says what it did.", turn.ID)
		}
		fits := turn.lastAction() != Note && turn.Undone() == (reverse.Action == Redo) || reverse.Action == Redo && turn.PartlyUndone()
		if fits && (reverse.Turn == "" || reverse.Turn == turn.ID) {
			return turn, nil
		}
		if reverse.Turn == turn.ID && turn.Undone() {
			return nil, fault.New(fault.Invalid, "turn %s is undone already. `tend redo %[1]s` puts it back.", turn.ID)
		} else if reverse.Turn == turn.ID {
			return nil, fault.New(fault.Invalid, "turn %s is not undone, so there is nothing to redo.", turn.ID)
		}
	}
	if reverse.Action == Undo && len(turns) > 0 && turns[0].lastAction() == Note && !turns[0].changedNothing() {
		return nil, fault.New(fault.NotFound, "there is nothing to undo in %s: undo does not cover what the latest turn changed. `tend history %s` says what that was.", j.root, turns[0].ID)
	}
	return nil, fault.New(fault.NotFound, "there is nothing to %s in %s. `tend history --all` lists the turns of every project.", reverse.Action, j.root)
}

func (j *Journal) planReverse(ctx context.Context, reverse Reverse) (Reversed, error) {
	turns, err := j.Turns()
	if err != nil {
		return Reversed{}, err
	}
	turn, err := j.choose(turns, reverse)
	if err != nil {
		return Reversed{}, err
	}
	entries, err := turn.toReverse(reverse.Action)
	if err != nil {
		return Reversed{}, err
	}
	own, err := turn.Entries()
	if err != nil {
		return Reversed{}, err
	}
	entries, only, err := j.limit(turn, chooseFileImages(entries), reverse.Only)
	if err != nil {
		return Reversed{}, err
	}
	u := j.newUndoing(entries, reverse.Force)
	if reverse.Action == Undo {
		u.later = j.laterLoss(turns, entries[0])
	}
	if reverse.Action == Undo && reverse.Turn == "" {
		u.Notes = j.passedOver(turns, turn)
	}
	for i := range slices.Backward(entries) {
		if err := u.revert(entries[i:]); err != nil {
			return Reversed{}, fmt.Errorf("nothing was changed: %w", err)
		}
	}
	rows, err := j.revertRows(ctx, u.Reversal, entries)
	if err != nil {
		return Reversed{}, fmt.Errorf("nothing was changed: %w", err)
	}
	if len(u.Conflicts) > 0 && !reverse.Force {
		return Reversed{}, conflictError(reverse.Action, turn.ID, u.Conflicts)
	}
	for _, conflict := range u.Conflicts {
		u.note("overrode: " + conflict)
	}
	items, err := u.Items()
	if err != nil {
		return Reversed{}, err
	}
	if len(items)+len(rows) == 0 && len(u.reasons) > 0 {
		return Reversed{}, fault.New(fault.Conflict, "nothing of turn %s was taken back, as %s leaves %s. `tend %[2]s --force %[1]s` overrides what it can; what that replaces is saved.",
			turn.ID, reverse.Action, strings.Join(u.reasons, "; and "))
	}
	reversed := Reversed{
		Action: reverse.Action, DryRun: reverse.DryRun, Of: slices.Concat(own, entries)[0], Items: items, Rows: rows, Notes: u.Notes,
		Partial: only != nil || entries[0].Action == UndoPart, only: only,
		Summarised: j.summarise(items, u.ignored, false), Observed: observedPaths(entries), ignored: u.ignored, metadata: lostMetadataByPath(entries),
	}
	return reversed, j.checkReversal(items)
}

// passedOver tells someone who means to undo the latest turn of the commands that came after the one that is taken.
func (j *Journal) passedOver(turns []*Turn, taken *Turn) []string {
	const listed = 5
	var notes []string
	for _, log := range j.commandLogs() {
		if header, err := readCommandLog(log, nil); err == nil && !isAbandoned(log) {
			notes = append(notes, fmt.Sprintf("`%s` is still running, and undo does not stop it", shortScript(header.Script)))
		}
	}
	for _, script := range j.unsettledCommands() {
		notes = append(notes, fmt.Sprintf("passed over `%s`, which is not in the history yet", script))
	}
	// An undo or a redo puts a turn first, so its own entries tell what came later.
	done := slices.MaxFunc(taken.names, func(a, b entryName) int { return cmp.Compare(a.doneAt(), b.doneAt()) })
	for _, turn := range turns {
		last := turn.names[len(turn.names)-1]
		if turn.lastAction() != Note || last.sequence < done.sequence {
			continue
		}
		script := "its commands"
		if entry, err := readEntry(j.path(entriesDir, last.String())); err == nil && entry.Command != nil {
			script = "`" + entry.Command.shortScript() + "`"
		}
		if turn.changedNothing() {
			notes = append(notes, fmt.Sprintf("passed over the later turn %s, as undo saw no change by %s", turn.ID, script))
		} else {
			notes = append(notes, fmt.Sprintf("passed over the later turn %s, as undo covers nothing of %s. `tend history %[1]s` says what it did", turn.ID, script))
		}
	}
	return text.Shortened(notes, listed)
}

func observedPaths(entries []*Entry) map[string]bool {
	paths := map[string]bool{}
	for _, entry := range entries {
		if entry.Command != nil && !entry.Command.Watched {
			for _, s := range entry.Steps {
				paths[s.From], paths[s.To] = true, true
			}
		}
	}
	delete(paths, "")
	return paths
}

func conflictError(action Action, turn string, conflicts []string) error {
	const listed = 20
	return fault.New(fault.Conflict, "turn %s overlaps with later work, so nothing was changed:\n  %s\nRun `tend %s --force %[1]s` to override it; what that replaces is saved.",
		turn, strings.Join(text.Shortened(conflicts, listed), "\n  "), action)
}
