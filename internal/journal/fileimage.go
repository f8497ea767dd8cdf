package journal

import (
	"bytes"
	"io"
	"slices"
	"time"

	"tend/internal/base/volume"
	"tend/internal/files/change"
)

// A turn may change a database both by row and as a file, as when a command
// makes it or runs tests on it. Rows and files cannot be taken back in one step,
// so a change by row is followed by a file image entry, which has the file before
// and after. Undo uses that, in place of the rows, only in such a turn.

// maxFileImage is the size of the largest database that gets file image entries.
const maxFileImage = 8 << 20

// imageOf returns a database with its content, or nil if it is large or its file is not all of it.
func imageOf(database string) *change.State {
	state, err := change.Stat(database)
	if err != nil || state.Size > maxFileImage || exists(database+"-wal") || exists(database+"-journal") {
		return nil
	}
	file, err := volume.Open(database)
	if err != nil {
		return nil
	}
	defer file.Close()
	state.Data, err = io.ReadAll(io.LimitReader(file, state.Size))
	if err != nil {
		return nil
	}
	state.Hash = change.Digest(state.Data)
	return state
}

// recordFileImage follows a committed entry of rows. The lock is held.
func (j *Journal) recordFileImage(author Author, database string, before *change.State) error {
	after := imageOf(database)
	if before == nil || after == nil {
		return nil
	}
	blobs := j.newBlobBatch()
	defer blobs.discard()
	for _, state := range []*change.State{before, after} {
		if _, err := blobs.add(bytes.NewReader(state.Data), state.Size, state.Hash); err != nil {
			return err
		}
	}
	if err := blobs.finish(); err != nil {
		return err
	}
	name, err := j.nextName(author.Turn, Do)
	if err != nil {
		return err
	}
	item := change.Item{From: database, To: database, Before: before, After: after}
	entry := &Entry{Version: formatVersion, Author: author, Action: Do, Time: time.Now(), FileImage: true, Steps: []step{{Item: item}}}
	if err := j.publish(j.path(entriesDir, name.String()), entry.encode); err != nil {
		return err
	}
	j.pruneIfDue(entry.weight())
	return nil
}

// chooseFileImages drops, of each entry of rows and its file image, the one that undo does not use.
func chooseFileImages(entries []*Entry) []*Entry {
	var chosen []*Entry
	own := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.FileImage })
	for _, entry := range entries {
		if !entry.FileImage {
			chosen = append(chosen, entry)
		} else if last := len(chosen) - 1; last >= 0 && len(entry.Steps) == 1 && chosen[last].Rows != nil && touches(own, entry.Steps[0].From) {
			chosen[last] = entry
		}
	}
	return chosen
}
