package journal

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"tend/internal/base/volume"
	"tend/internal/files/change"
)

// Recover finishes or rolls back the changes that a crash cut short, and tells
// Notify. With reportOnly it changes nothing.
func (j *Journal) Recover(ctx context.Context, reportOnly bool) error {
	if reportOnly {
		for _, script := range j.unsettledCommands() {
			j.Notify(fmt.Sprintf("`%s` is not in the history yet, as tend was cut short while it ran or could not record it. A tend command that may change files, such as `tend history`, will add it.", script))
		}
	} else if slices.ContainsFunc(j.commandLogs(), isAbandoned) || len(j.unrecordedCommands()) > 0 {
		return j.locked(ctx, func() error { return nil })
	}
	if pending, err := j.pending(); err != nil || len(pending) == 0 {
		return err
	}
	// A change whose process holds the lock is under way, not cut short.
	lock := flock.New(j.path(lockFile))
	if free, err := lock.TryLock(); err != nil || !free {
		return err
	}
	pending, err := j.pending()
	if err := cmp.Or(err, lock.Close()); err != nil || len(pending) == 0 {
		return err
	}
	if reportOnly {
		j.Notify(fmt.Sprintf("A change of turn %s was cut short and may be half applied. A tend command that may change files, such as `tend history`, will recover it.", pending[0].turn))
		return nil
	}
	return j.locked(ctx, func() error { return nil })
}

// unsettledCommands names the commands that have ended and have no entry yet.
func (j *Journal) unsettledCommands() []string {
	var scripts []string
	for _, log := range j.commandLogs() {
		if header, err := readCommandLog(log, nil); err == nil && isAbandoned(log) && exists(log) && !j.wasRecorded(header) {
			scripts = append(scripts, shortScript(header.Script))
		}
	}
	for _, u := range j.unrecordedCommands() {
		scripts = append(scripts, shortScript(u.script))
	}
	return scripts
}

func (j *Journal) pending() ([]entryName, error) {
	files, err := readNames(j.path(pendingDir))
	var names []entryName
	for _, file := range files {
		if stem, isIntent := strings.CutSuffix(file, intentSuffix); isIntent {
			if name, ok := parseEntryName(stem); ok {
				names = append(names, name)
			}
		}
	}
	return names, err
}

// settlePending recovers every unfinished change, latest first. The lock is held.
func (j *Journal) settlePending() error {
	names, err := j.pending()
	if err != nil {
		return err
	}
	for _, name := range slices.Backward(names) {
		if err := j.settle(name); err != nil {
			return fmt.Errorf("recovering the unfinished change of turn %s: %w", name.turn, err)
		}
	}
	return nil
}

func (j *Journal) settle(name entryName) error {
	t := &transaction{Journal: j, name: name, dirty: unsynced{}, recovering: true}
	record := t.intentPath()
	if exists(t.placingPath()) {
		record = t.placingPath()
	}
	var err error
	t.Entry, err = readEntry(record)
	if err != nil {
		return err
	}
	for _, need := range t.Needs {
		if !volume.IsFolder(need.Path) || need.Mounted && !isMountPoint(need.Path) {
			j.Notify(fmt.Sprintf("A change of turn %s was cut short, and recovery waits for %s. Connect that drive and run tend here again.", name.turn, need.Path))
			return nil
		}
	}
	// A killed process may have left changes that are visible and not yet on the disk.
	t.markAllDirty()
	if err := t.flush(); err != nil {
		return err
	}
	if exists(t.entryPath()) {
		// Leftovers harm nothing, so those that will not go must not block later changes.
		if err := t.cleanUp(); err != nil {
			t.reportLeftovers(err)
		} else {
			j.Notify(fmt.Sprintf("Recovered: a change of turn %s was cut short, and is now finished.", name.turn))
		}
		return nil
	}
	t.rewritten, t.placed = len(t.Steps), len(t.Steps)
	err = t.rollBack()
	if err == nil {
		j.Notify(fmt.Sprintf("Recovered: a change of turn %s was cut short, and is now rolled back.", name.turn))
		t.reportLeft()
	}
	return err
}

func (t *transaction) markAllDirty() {
	t.dirty.mark(t.path(entriesDir), t.path(pendingDir))
	for _, s := range t.Steps {
		for _, path := range []string{s.From, s.To, s.Staged, s.Aside} {
			if path != "" {
				t.dirty.mark(change.Parent(path))
			}
		}
		if s.Altered() {
			t.dirty.mark(s.From)
		}
	}
	for _, folder := range t.Locked {
		t.dirty.mark(folder.From, cmp.Or(folder.To, folder.From))
	}
}
