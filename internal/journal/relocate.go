package journal

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

// Mover carries history to the new root of a project whose folder was moved. It
// touches only the store, and each of its steps can be repeated after a kill.
// It recovers nothing: that must wait until the records name the right folder.
type Mover struct{ Options }

// rewrittenDir holds, in a transit folder, the records with their new paths and numbers.
const rewrittenDir = "rewritten"

// item names an entry without its number, which a move changes.
func (n entryName) item() string { return n.turn + "-" + string(n.action) + "-" + n.session }

// parseRecordName splits the name of an entry or of a pending record.
func parseRecordName(file string) (name entryName, suffix string, ok bool) {
	stem, suffix, _ := strings.Cut(file, entrySuffix)
	name, ok = parseEntryName(stem + entrySuffix)
	return name, suffix, ok && file == name.String()+suffix
}

// Items names a project's entries and unfinished changes.
func (m Mover) Items(root string) ([]string, error) {
	j := Open(root, m.Options)
	entries, err := readNames(j.path(entriesDir))
	pending, pendingErr := readNames(j.path(pendingDir))
	items := slices.Concat(entries, pending)
	for i, file := range items {
		items[i] = itemOf(file)
	}
	return slices.Compact(items), errors.Join(err, pendingErr)
}

func itemOf(file string) string {
	if name, _, ok := parseRecordName(file); ok {
		return name.item()
	}
	return file
}

// Take moves the wanted records, or all if that is nil, into a transit folder, with their content.
func (m Mover) Take(ctx context.Context, root, transit string, wanted func(item string) bool) error {
	j := Open(root, m.Options)
	if !exists(j.dir) {
		return nil
	}
	transit = filepath.Join(j.Store, transit)
	return j.lockedWithoutRecovery(ctx, func() error {
		if err := os.MkdirAll(transit, privateFolder); err != nil {
			return err
		}
		idle := !slices.ContainsFunc(j.commandLogs(), func(log string) bool { return !isAbandoned(log) })
		if wanted != nil || !idle {
			return j.takeSome(transit, idle, wanted)
		}
		// Content goes first, as pruning would sweep up what no entry names.
		for _, folder := range []string{blobsDir, heldDir, entriesDir, pendingDir} {
			if err := j.mergeFolder(j.path(folder), filepath.Join(transit, folder)); err != nil {
				return err
			}
		}
		return nil
	})
}

// takeSome leaves what the other entries, or a command that is running, still need.
func (j *Journal) takeSome(transit string, idle bool, wanted func(string) bool) error {
	for _, folder := range []string{blobsDir, heldDir, entriesDir, pendingDir} {
		if err := os.MkdirAll(filepath.Join(transit, folder), privateFolder); err != nil {
			return err
		}
	}
	if err := j.shareBlobs(filepath.Join(transit, blobsDir)); err != nil {
		return err
	}
	if err := j.splitTurns(wanted); err != nil {
		return err
	}
	for _, folder := range []string{entriesDir, pendingDir} {
		files, err := readNames(j.path(folder))
		if err != nil {
			return err
		}
		for _, file := range files {
			if wanted != nil && !wanted(itemOf(file)) || !idle && !isRecord(file) {
				continue
			}
			if err := j.takeRecord(transit, folder, file); err != nil {
				return err
			}
		}
	}
	return j.FS.Sync(filepath.Join(transit, blobsDir), filepath.Join(transit, heldDir), filepath.Join(transit, entriesDir), filepath.Join(transit, pendingDir))
}

// splitTurns makes a turn of its own of the undos and redos that a later folder
// made of a turn that leaves, as no two projects may share an id.
func (j *Journal) splitTurns(wanted func(string) bool) error {
	names, err := j.entryNames()
	if err != nil || wanted == nil {
		return err
	}
	leaving := map[string]bool{}
	for _, name := range names {
		if wanted(name.item()) {
			leaving[name.turn] = true
			continue
		}
		if !leaving[name.turn] {
			continue
		}
		old := j.path(entriesDir, name.String())
		entry, err := readEntry(old)
		if err != nil {
			return err
		}
		name.turn = change.Key(name.turn)[:len(NewID())]
		if name.action == Undo || name.action == Redo {
			name.action = Do
		}
		entry.Turn, entry.Action = name.turn, name.action
		if err := j.publish(j.path(entriesDir, name.String()), entry.encode); err != nil {
			return err
		}
		if err := os.Remove(old); err != nil {
			return err
		}
	}
	return nil
}

func isRecord(file string) bool {
	_, suffix, ok := parseRecordName(file)
	return ok && !strings.HasSuffix(suffix, tempSuffix)
}

func (j *Journal) shareBlobs(to string) error {
	blobs, err := readNames(j.path(blobsDir))
	if err != nil {
		return err
	}
	for _, blob := range blobs {
		source, shared := j.path(blobsDir, blob), filepath.Join(to, blob)
		if len(blob) != hex.EncodedLen(sha256.Size) || exists(shared) || os.Link(source, shared) == nil {
			continue
		}
		// Not every drive has hard links.
		data, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		if err := j.publish(shared, bytesWriter(data)); err != nil {
			return err
		}
	}
	return nil
}

// takeRecord moves a record, and the files that the store holds for it.
func (j *Journal) takeRecord(transit, folder, file string) error {
	if entry, err := readEntry(j.path(folder, file)); err == nil {
		for _, s := range entry.Steps {
			for _, state := range []*change.State{s.Before, s.After} {
				if state == nil || state.Held == "" {
					continue
				}
				err := os.Rename(j.path(heldDir, state.Held), filepath.Join(transit, heldDir, state.Held))
				if err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
			}
		}
	}
	return os.Rename(j.path(folder, file), filepath.Join(transit, folder, file))
}

// mergeFolder moves all that one folder of the store holds into another.
func (j *Journal) mergeFolder(from, to string) error {
	names, err := readNames(from)
	if err != nil || len(names) == 0 {
		return err
	}
	if !exists(to) || os.Remove(to) == nil {
		if err := os.Rename(from, to); err != nil {
			return err
		}
		return j.FS.Sync(filepath.Dir(from), filepath.Dir(to))
	}
	for _, name := range names {
		if err := os.Rename(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return j.FS.Sync(from, to)
}

// Put makes what Take took the latest history of the new root.
func (m Mover) Put(ctx context.Context, transit, from, to string) error {
	j := Open(to, m.Options)
	transit = filepath.Join(j.Store, transit)
	if !exists(transit) {
		return nil
	}
	return j.lockedWithoutRecovery(ctx, func() error {
		if err := j.rewriteRecords(transit, from); err != nil {
			return err
		}
		// Records go first, as pruning would sweep up what no entry names.
		for _, folder := range []string{filepath.Join(rewrittenDir, entriesDir), filepath.Join(rewrittenDir, pendingDir), blobsDir, heldDir} {
			if err := j.mergeFolder(filepath.Join(transit, folder), j.path(filepath.Base(folder))); err != nil {
				return err
			}
		}
		// While the old records are there, so must be the folder that says they are done with.
		for _, folder := range []string{entriesDir, pendingDir} {
			if err := os.RemoveAll(filepath.Join(transit, folder)); err != nil {
				return err
			}
		}
		return os.RemoveAll(transit)
	})
}

// rewriteRecords fills the transit folder's rewrittenDir, wholly or not at all.
func (j *Journal) rewriteRecords(transit, from string) error {
	done := filepath.Join(transit, rewrittenDir)
	if exists(done) {
		return nil
	}
	draft := done + tempSuffix
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	present, err := j.entryNames()
	if err != nil {
		return err
	}
	offset := 0
	if len(present) > 0 {
		offset = present[len(present)-1].sequence
	}
	var written []string
	for _, folder := range []string{entriesDir, pendingDir} {
		files, err := readNames(filepath.Join(transit, folder))
		if err = errors.Join(err, os.MkdirAll(filepath.Join(draft, folder), privateFolder)); err != nil {
			return err
		}
		for _, file := range files {
			target := filepath.Join(draft, folder, renumbered(file, offset))
			if err := j.rewriteRecord(filepath.Join(transit, folder, file), target, from); err != nil {
				return err
			}
			written = append(written, target)
		}
		written = append(written, filepath.Join(draft, folder))
	}
	if err := j.FS.Sync(append(written, draft)...); err != nil {
		return err
	}
	if err := os.Rename(draft, done); err != nil {
		return err
	}
	return j.FS.Sync(transit)
}

func renumbered(file string, offset int) string {
	name, suffix, ok := parseRecordName(file)
	if !ok {
		return file
	}
	name.sequence += offset
	return name.String() + suffix
}

// rewriteRecord keeps a record's time, by which it is listed and pruned. A damaged one is copied as it is.
func (j *Journal) rewriteRecord(source, target, from string) error {
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	if isRecord(filepath.Base(source)) {
		entry, err := readEntry(source)
		if fault.Is(err, fault.Unsupported) {
			return err
		} else if err == nil {
			entry.rebase(from, j.root)
			var rewritten bytes.Buffer
			if err := entry.encode(&rewritten); err != nil {
				return err
			}
			data = rewritten.Bytes()
		}
	}
	if err := os.WriteFile(target, data, privateFile); err != nil {
		return err
	}
	return os.Chtimes(target, info.ModTime(), info.ModTime())
}

// rebase makes the paths in one root those in another.
func (e *Entry) rebase(from, to string) {
	// The drive may be mounted elsewhere.
	mount := to
	for !isMountPoint(mount) {
		mount = change.Parent(mount)
	}
	needs := slices.Clone(e.Needs)
	steps := slices.Clone(e.Steps)
	e.mapPaths(func(path string) string {
		if rest, err := filepath.Rel(from, path); err == nil && workspace.Within(from, path) {
			return filepath.Join(to, rest)
		}
		return path
	})
	for i, need := range needs {
		if need.Mounted && workspace.Within(need.Path, from) {
			e.Needs[i].Path = mount
		}
	}
	// A link's target is its content, which the move did not change.
	for i, old := range steps {
		if old.Before != nil {
			e.Steps[i].Before.Target = old.Before.Target
		}
		if old.After != nil {
			e.Steps[i].After.Target = old.After.Target
		}
	}
}

// MayHaveDeletedRoot reports whether the turn is the project's latest, and has a
// command that removed things and left nothing new or changed.
func (t *Turn) MayHaveDeletedRoot() bool {
	turns, err := t.Journal.Turns()
	if err != nil || t.Undone() {
		return false
	}
	latest := slices.IndexFunc(turns, func(turn *Turn) bool { return turn.lastAction() != Note })
	entries, err := t.inEffect()
	return err == nil && latest >= 0 && turns[latest].ID == t.ID && slices.ContainsFunc(entries, func(e *Entry) bool {
		return e.Command != nil && len(e.Steps) > 0 && !slices.ContainsFunc(e.Steps, func(s step) bool { return !s.Removed() })
	})
}
