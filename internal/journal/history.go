package journal

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/files/change"
)

// Turn is a group of entries that is undone and redone as one.
type Turn struct {
	ID      string
	Journal *Journal
	names   []entryName
}

// Turns returns the project's turns, the one that was last done, undone or redone first.
func (j *Journal) Turns() ([]*Turn, error) {
	names, err := j.entryNames()
	byID := map[string]*Turn{}
	var turns []*Turn
	for _, name := range slices.Backward(names) {
		if byID[name.turn] == nil {
			byID[name.turn] = &Turn{ID: name.turn, Journal: j}
			turns = append(turns, byID[name.turn])
		}
		byID[name.turn].names = append(byID[name.turn].names, name)
	}
	for _, turn := range turns {
		slices.Reverse(turn.names)
	}
	slices.SortStableFunc(turns, func(a, b *Turn) int { return b.lastSequence() - a.lastSequence() })
	return turns, err
}

// lastSequence is when the turn was last done, undone or redone. What its jobs did later does not count.
func (t *Turn) lastSequence() int {
	for _, name := range slices.Backward(t.names) {
		if name.action != Job && name.action != Cache {
			return name.sequence
		}
	}
	return t.names[0].sequence
}

// Timeline returns the turns of several projects, the one that began last first.
func Timeline(journals []*Journal) ([]*Turn, error) {
	var all []*Turn
	began := map[*Turn]time.Time{}
	for _, j := range journals {
		turns, err := j.Turns()
		if err != nil {
			return nil, err
		}
		turns = slices.DeleteFunc(turns, (*Turn).changedNothing)
		for _, turn := range turns {
			if info, err := os.Lstat(j.path(entriesDir, turn.names[0].String())); err == nil && len(journals) > 1 {
				began[turn] = info.ModTime()
			}
		}
		all = append(all, turns...)
	}
	slices.SortFunc(all, func(a, b *Turn) int {
		return cmp.Or(began[b].Compare(began[a]), b.names[0].sequence-a.names[0].sequence)
	})
	return all, nil
}

// Find returns the turn, in any project, whose id starts with prefix.
func Find(o Options, prefix string) (*Turn, error) {
	journals, err := Projects(o)
	if err != nil {
		return nil, err
	}
	turns, err := Timeline(journals)
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(turns, func(turn *Turn) bool { return !strings.HasPrefix(turn.ID, prefix) })
	switch len(found) {
	case 0:
		return nil, fault.New(fault.NotFound, "there is no turn %q. `tend history --all` lists the ones that are kept.", prefix)
	case 1:
		return found[0], nil
	default:
		return nil, fault.New(fault.Ambiguous, "%d turns have an id that starts with %q. Give more of it.", len(found), prefix)
	}
}

// Undone reports whether the turn is taken back at present.
func (t *Turn) Undone() bool { return t.lastAction() == Undo }

// lastAction is Note only for a turn that changed nothing which undo covers.
func (t *Turn) lastAction() Action {
	for _, name := range slices.Backward(t.names) {
		if name.action != Note && name.action != Ran && name.action != Cache {
			return name.action
		}
	}
	return Note
}

// changedNothing reports whether the turn only ran commands that were seen to change nothing.
func (t *Turn) changedNothing() bool {
	return !slices.ContainsFunc(t.names, func(name entryName) bool { return name.action != Ran && name.action != Cache })
}

// Entries returns what the turn itself did, in order, without its undos and redos.
func (t *Turn) Entries() ([]*Entry, error) {
	return t.load(slices.DeleteFunc(slices.Clone(t.names), func(name entryName) bool {
		return name.action == Undo || name.action == UndoPart || name.action == Redo
	}))
}

// PartlyUndone reports whether some of the turn's paths are taken back at present, and others are not.
func (t *Turn) PartlyUndone() bool {
	names := withoutRedone(t.names)
	at := lastUndo(names)
	return at >= 0 && names[at].action == UndoPart
}

// standing returns what the turn itself did, without the parts that are taken back.
func (t *Turn) standing() ([]*Entry, error) {
	entries, err := t.load(slices.DeleteFunc(withoutRedone(t.names), func(name entryName) bool { return name.action == Undo }))
	return withoutParts(entries), err
}

// inEffect returns the entries whose reversal undoes the turn: all that was done
// since its last undo, without the parts that are taken back.
func (t *Turn) inEffect() ([]*Entry, error) {
	names := t.names
	for i, name := range t.names {
		if name.action == Undo {
			names = t.names[i+1:]
		}
	}
	entries, err := t.load(withoutRedone(names))
	return withoutParts(entries), err
}

// toReverse returns the entries that an undo or a redo of the turn reverts.
func (t *Turn) toReverse(action Action) ([]*Entry, error) {
	if action == Undo {
		return t.inEffect()
	}
	names := withoutRedone(t.names)
	at := lastUndo(names)
	return t.load(names[at : at+1])
}

func (t *Turn) load(names []entryName) ([]*Entry, error) {
	var entries []*Entry
	for _, name := range names {
		if name.action == Ran {
			continue
		}
		entry, err := readEntry(t.Journal.path(entriesDir, name.String()))
		if err != nil {
			return nil, err
		}
		entry.sequence = name.sequence
		entries = append(entries, entry)
	}
	return entries, nil
}

// Describe returns the preview of items that the journal recorded. With a
// showable function it has diffs, of the text files for which that is true.
func (j *Journal) Describe(items []change.Item, showable func(abs string) bool) change.Preview {
	hasContent := func(item change.Item) bool {
		return item.Before != nil && item.Before.Data != nil || item.After != nil && item.After.Data != nil
	}
	if showable == nil && !slices.ContainsFunc(items, hasContent) {
		return change.Describe(change.Plan{Items: items}, j.Name)
	}
	return j.describe(change.Plan{Items: items}, showable)
}

func (j *Journal) describe(plan change.Plan, showable func(abs string) bool) change.Preview {
	plan.Items = slices.Clone(plan.Items)
	for i := range plan.Items {
		item := &plan.Items[i]
		wanted := showable != nil && (item.Rewritten() || !item.Moved && !item.Altered()) &&
			(item.Created() || showable(item.From)) && (item.Removed() || showable(item.To))
		for _, side := range []**change.State{&item.Before, &item.After} {
			if *side == nil {
				continue
			}
			state := **side
			*side, state.Data = &state, nil
			// A copy and a held file have no blob, and get a row in place of a diff.
			if wanted && state.Kind == change.File && state.Hash != "" && state.Source+state.Held == "" && !state.Streamed && state.Size <= change.MaxEditable {
				var err error
				state.Data, err = j.read(&state)
				if err != nil {
					state.Data = nil
					plan.Warnings = append(plan.Warnings, j.Name(cmp.Or(item.To, item.From))+": "+err.Error())
				}
			}
		}
	}
	return change.Describe(plan, j.Name)
}
