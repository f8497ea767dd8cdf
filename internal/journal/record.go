package journal

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"tend/internal/base/text"
	"tend/internal/files/change"
)

const maxScript = 1000

// NoteUnwatched records a command, such as a background job, that undo does not cover.
func (j *Journal) NoteUnwatched(ctx context.Context, author Author, script string) error {
	return j.noteUncovered(ctx, author, script, "all that it changed, as it ran in the background")
}

// NoteAction records something done outside the project, which undo does not cover.
func (j *Journal) NoteAction(ctx context.Context, author Author, summary string) error {
	return j.noteUncovered(ctx, author, summary, "what it did outside the project")
}

func (j *Journal) noteUncovered(ctx context.Context, author Author, script, what string) error {
	err := j.locked(ctx, func() error { return j.note(author, &Command{Script: script, Uncovered: []string{what}}) })
	if err != nil {
		j.markUnrecorded(unrecorded{Author: author, script: script})
	}
	return err
}

// note writes the entry of something that undo does not cover. The lock is held.
func (j *Journal) note(author Author, command *Command) error {
	return j.record(author, Note, command, nil, nil)
}

// record writes the entry of a command. action applies if it has items. The lock is held.
func (j *Journal) record(author Author, action Action, command *Command, items []change.Item, ignored pathSet) error {
	const maxUncovered = 100
	command.Script = text.Clip(command.Script, maxScript)
	if more := len(command.Uncovered) - maxUncovered; more > 0 {
		command.Uncovered = append(slices.Clone(command.Uncovered[:maxUncovered]), fmt.Sprintf("%d more", more))
	}
	entry := &Entry{Version: formatVersion, Author: author, Action: action, Time: time.Now(), Command: command, Steps: make([]step, len(items)), Ignored: ignored.sorted()}
	for i, item := range items {
		entry.Steps[i].Item = item
	}
	if len(items) == 0 && len(command.Uncovered) == 0 && !command.HeadMoved {
		return j.recordRan(entry)
	}
	if len(items) == 0 {
		entry.Action = Note
	}
	name, err := j.nextName(author.Turn, entry.Action)
	if err != nil {
		return err
	}
	return j.publish(j.path(entriesDir, name.String()), entry.encode)
}

// recordRan notes a command that changed nothing. Most do, so a run of them in
// one turn shares an entry, and that is not worth a sync.
func (j *Journal) recordRan(entry *Entry) error {
	names, err := j.entryNames()
	if err != nil {
		return err
	}
	entry.Action = Ran
	name := entryName{1, entry.Turn, Ran, j.session}
	if len(names) > 0 {
		last := names[len(names)-1]
		name.sequence = last.sequence + 1
		if last.action == Ran && last.turn == entry.Turn {
			name = last
		}
	}
	path := j.path(entriesDir, name.String())
	if earlier, err := readEntry(path); err == nil && earlier.Command != nil {
		entry.Command.Script = text.Clip(earlier.Command.Script+"; "+entry.Command.Script, maxScript)
	}
	var data bytes.Buffer
	if err := entry.encode(&data); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), privateFile)
}
