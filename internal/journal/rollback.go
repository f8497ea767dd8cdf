package journal

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/files/change"
)

// rollBack reverses whatever part of the steps was carried out. It can itself
// be cut short and run again. It touches only paths that are as the change left
// them, and notes the others in t.left.
func (t *transaction) rollBack() error {
	t.ctx = nil
	for _, phase := range []func() error{t.uncommit, t.takeRowsBack, t.unplace, t.unvacate, t.flush, t.unrewrite, t.unstage, t.lockAsBefore, t.forget} {
		if err := phase(); err != nil {
			return err
		}
	}
	return nil
}

// uncommit withdraws an entry that could not be synced.
func (t *transaction) uncommit() error {
	if !exists(t.entryPath()) {
		return nil
	}
	if err := t.rename(t.entryPath(), t.placingPath()); err != nil {
		return err
	}
	return t.flush()
}

func (t *transaction) unplace() error {
	if !exists(t.placingPath()) {
		return nil
	}
	for _, s := range t.Steps[:t.placed] {
		if s.After != nil && s.After.Kind == change.Folder {
			if err := t.openUp(s.To); err != nil {
				return err
			}
		}
	}
	for _, s := range slices.Backward(t.Steps[:t.placed]) {
		if s.Arrives() {
			if err := t.unplaceOne(s); err != nil {
				return err
			}
		}
	}
	if err := t.flush(); err != nil {
		return err
	}
	if err := t.remove(t.placingPath()); err != nil {
		return err
	}
	return t.flush()
}

func (t *transaction) unplaceOne(s step) error {
	from := t.waiting(s)
	switch {
	case !exists(s.To):
		if s.Moved && !exists(from) && s.Staged == "" {
			t.leave(s.To, "was moved or deleted since")
		}
	case from == "":
		if names, err := readNames(s.To); err == nil && len(names) == 0 {
			return t.remove(s.To)
		}
		t.leave(s.To, "holds other files by now")
	case exists(from):
		t.leave(s.To, "exists beside "+t.Name(cmp.Or(s.From, s.To)))
	case t.isAsPlaced(s) && exists(change.Parent(from)):
		return t.rename(s.To, from)
	default:
		t.leave(s.To, "was changed since")
	}
	return nil
}

func (t *transaction) isAsPlaced(s step) bool {
	if s.Proof != "" {
		now, err := fingerprint(s.To, nil)
		return err == nil && now == s.Proof
	}
	return !t.recovering && s.Staged == "" || holds(s.To, s.Result())
}

func (t *transaction) unvacate() error {
	for _, s := range slices.Backward(t.vacating()) {
		if !exists(s.Aside) {
			continue
		}
		to := s.From
		if exists(to) || !volume.IsFolder(change.Parent(to)) {
			to = rescueName(s.From, t.name.turn)
			t.leave(s.From, "cannot get its name back, and is now "+t.Name(to))
		}
		if err := t.rename(s.Aside, to); err != nil {
			return err
		}
	}
	return nil
}

// rescueName returns a free, visible name as near to path as can be.
func rescueName(path, turn string) string {
	folder := change.Parent(path)
	for !volume.IsFolder(folder) {
		folder = change.Parent(folder)
	}
	const room = 200
	name := filepath.Join(folder, "recovered-"+turn+"-"+text.Tail(filepath.Base(path), room))
	if exists(name) {
		return rescueName(path, NewID())
	}
	return name
}

func (t *transaction) unrewrite() error {
	locked := t.lockedPaths()
	for _, s := range slices.Backward(t.Steps[:t.rewritten]) {
		if s.Altered() && !locked[s.From] {
			if err := t.restore(s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *transaction) restore(s step) error {
	now, err := change.Stat(s.From)
	switch {
	case err != nil || now.Kind != s.Before.Kind:
		t.leave(s.From, "was moved or deleted since")
		return nil //nolint:nilerr // reported, and the rest is still restored
	case !s.Rewritten():
		earlier := *now
		if now.Mode == s.After.Mode || now.Mode == s.After.Mode|privateFolder {
			earlier.Mode = s.Before.Mode
		}
		if now.Modified == s.After.Modified {
			earlier.Modified = s.Before.Modified
		}
		return t.dress(s.From, &earlier, false)
	case matches(s.From, now, s.Before):
		if s.Temp == "" && now.Modified != s.Before.Modified {
			return t.dress(s.From, s.Before, true)
		}
		return nil
	case !matches(s.From, now, s.After) && (s.Temp != "" || !t.isTorn(s)):
		t.leave(s.From, "was edited since")
		return nil
	}
	if s.Temp != "" {
		err = t.remove(s.Temp)
		if err == nil {
			err = t.stageFile(s.Temp, s.Before)
		}
		if err == nil {
			err = t.flush()
		}
	}
	if err == nil {
		err = t.alter(s.From, s.Temp, s.After, s.Before)
	}
	if fault.Is(err, fault.Failed) {
		t.leave(s.From, "cannot be restored: "+err.Error())
		return nil
	}
	return err
}

// isTorn reports whether a file that is rewritten in place holds only bytes of
// its two states, or the zeros of a block that never reached the disk.
func (t *transaction) isTorn(s step) bool {
	now, nowErr := t.read(&change.State{Source: s.From})
	before, beforeErr := t.read(s.Before)
	after, afterErr := t.read(s.After)
	if cmp.Or(nowErr, beforeErr, afterErr) != nil || len(now) < min(len(before), len(after)) || len(now) > max(len(before), len(after)) {
		return false
	}
	for i, b := range now {
		if b != 0 && (i >= len(before) || b != before[i]) && (i >= len(after) || b != after[i]) {
			return false
		}
	}
	return true
}

func (t *transaction) unstage() error {
	for _, s := range t.Steps {
		for _, temporary := range []string{s.Temp, s.Staged} {
			if temporary != "" {
				if err := t.removeTree(temporary); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (t *transaction) leave(path, why string) {
	t.left = append(t.left, fmt.Sprintf("%s %s", t.Name(path), why))
}

func (t *transaction) reportLeft() {
	for _, what := range t.left {
		t.Notify("Not rolled back: " + what + ".")
	}
}
