package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"tend/internal/base/fault"
	"tend/internal/files/change"
)

// formatVersion covers entries, intent records and the layout of the store.
const formatVersion = 2

// Action is why an entry was made.
type Action string

// The actions.
const (
	Do   Action = "do"
	Undo Action = "undo"
	Redo Action = "redo"
	// UndoPart takes back some of a turn's paths, and leaves the rest in effect.
	UndoPart Action = "part"
	// Note is for a command that changed only what undo does not cover.
	Note Action = "note"
	// Ran is for commands that were seen to change nothing. History leaves them
	// out, and undo says when it passes over them.
	Ran Action = "ran"
	// Job is for what a command changed after its call. It does not make its turn the latest.
	Job Action = "job"
	// Cache is for a command that only filled caches. That is undone with its turn, and alone counts as no change.
	Cache Action = "cache"
)

// Author says whose change an entry is.
type Author struct {
	// Turn groups the entries that are undone together.
	Turn string `json:"turn"`
	// By names the front end, and the model if there is one.
	By string `json:"by"`
	// Title is the start of the user's message, or the tool's name.
	Title   string `json:"title,omitempty"`
	Session string `json:"session,omitempty"`
}

// Entry records one applied list of items. Before the commit, the same record
// is the intent.
type Entry struct {
	Version int `json:"version"`
	Author
	Action Action    `json:"action"`
	Time   time.Time `json:"time"`
	Steps  []step    `json:"items,omitempty"`
	// Rows are the changes to databases, which the entry commits with its items.
	Rows []change.Transaction `json:"rows,omitempty"`
	// FileImage marks a database's file around the entry before, which changed its rows.
	FileImage bool `json:"standby,omitempty"`
	// Parts are the changed entries of archives, for history to show.
	Parts []part `json:"parts,omitempty"`
	// Command is set if the items were not made by the journal, but seen after a command.
	Command *Command `json:"command,omitempty"`
	// Ignored are the topmost paths of the items that ignore rules cover.
	Ignored []string `json:"ignored,omitempty"`
	// Only are the paths that a partial undo took back, with all in them.
	Only []string `json:"only,omitempty"`
	// Locked are the read-only folders that are writable until the change ends.
	Locked []change.LockedFolder `json:"locked,omitempty"`
	// Needs are the folders without which recovery must wait.
	Needs        []need         `json:"needs,omitempty"`
	LostMetadata []lostMetadata `json:"shed,omitempty"`

	// sequence is its place in the history, once it was loaded from there.
	sequence int
}

// step is an item with the temporary names that carry it out.
type step struct {
	change.Item
	// Temp holds an existing file's new content. Without it, the file is rewritten in place.
	Temp string `json:"temp,omitempty"`
	// Staged holds what will be at To: something new, or a copy from another drive.
	Staged string `json:"staged,omitempty"`
	// Aside is where From waits while other steps need its name.
	Aside string `json:"aside,omitempty"`
	// Proof is the fingerprint of a staged copy from another drive.
	Proof string `json:"proof,omitempty"`
	// Lost marks a removal that the store could not keep.
	Lost bool `json:"lost,omitempty"`
}

// need is a folder outside the project, or the top of a mounted drive.
type need struct {
	Path    string `json:"path"`
	Mounted bool   `json:"mounted,omitempty"`
}

// Items returns what the entry did, without what its command's summary stands for.
func (e *Entry) Items() []change.Item {
	if e.FileImage {
		return nil
	}
	return listed(e.allItems(), newPathSet(e.Ignored))
}

func (e *Entry) allItems() []change.Item {
	items := make([]change.Item, len(e.Steps))
	for i, s := range e.Steps {
		items[i] = s.Item
	}
	return items
}

// entryName is what an entry's file name tells, so that finding a turn reads no entries.
type entryName struct {
	sequence int
	turn     string
	action   Action
	session  string
}

const entrySuffix = ".json"

func (n entryName) String() string {
	return fmt.Sprintf("%010d-%s-%s-%s%s", n.sequence, n.turn, n.action, n.session, entrySuffix)
}

// doneAt is the sequence of an entry that a turn made itself, and 0 for one that came after it.
func (n entryName) doneAt() int {
	if n.action == Undo || n.action == UndoPart || n.action == Redo || n.action == Job {
		return 0
	}
	return n.sequence
}

func parseEntryName(file string) (entryName, bool) {
	stem, isEntry := strings.CutSuffix(file, entrySuffix)
	parts := strings.Split(stem, "-")
	if !isEntry || len(parts) != 4 {
		return entryName{}, false
	}
	sequence, err := strconv.Atoi(parts[0])
	return entryName{sequence, parts[1], Action(parts[2]), parts[3]}, err == nil
}

func (j *Journal) entryNames() ([]entryName, error) {
	files, err := readNames(j.path(entriesDir))
	var names []entryName
	for _, file := range files {
		if name, ok := parseEntryName(file); ok {
			names = append(names, name)
		}
	}
	return names, err
}

// nextName names the entry that comes next. The lock is held.
func (j *Journal) nextName(turn string, action Action) (entryName, error) {
	names, err := j.entryNames()
	next := entryName{1, turn, action, j.session}
	if len(names) > 0 {
		next.sequence = names[len(names)-1].sequence + 1
	}
	return next, err
}

// encode writes the entry as JSON. Its items go one by one, as there may be a million.
func (e *Entry) encode(to io.Writer) error {
	stored := *e
	stored.Steps = nil
	stored.Locked = slices.Clone(e.Locked)
	stored.Needs = slices.Clone(e.Needs)
	stored.LostMetadata = slices.Clone(e.LostMetadata)
	stored.Rows = slices.Clone(e.Rows)
	stored.Ignored = slices.Clone(e.Ignored)
	stored.Only = slices.Clone(e.Only)
	stored.mapPaths(quoteIfBroken)
	head, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	// The writer keeps its first error for Flush.
	w := bufio.NewWriterSize(to, 64<<10)
	_, _ = w.Write(bytes.TrimSuffix(head, []byte("}")))
	_, _ = w.WriteString(`,"items":[`)
	encoder := json.NewEncoder(w)
	for i, s := range e.Steps {
		if i > 0 {
			_ = w.WriteByte(',')
		}
		s.mapPaths(quoteIfBroken)
		if err := encoder.Encode(&s); err != nil {
			return err
		}
	}
	_, _ = w.WriteString("]}")
	return w.Flush()
}

func readEntry(path string) (*Entry, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var e Entry
	err = json.Unmarshal(data, &e)
	if e.Version > formatVersion {
		return nil, fault.New(fault.Unsupported, "the record %s was written by a newer tend. Upgrade to use it.", path)
	}
	if err != nil || e.Version == 0 || slices.ContainsFunc(e.Steps, step.malformed) || slices.ContainsFunc(e.Rows, change.Transaction.Malformed) {
		return nil, fault.New(fault.Failed, "the record %s is damaged, so its change cannot be shown or taken back. Delete that file to get past it.", path)
	}
	e.mapPaths(unquote)
	if e.Version == 1 && e.Command != nil {
		e.Command.migrateFromVersion1()
	}
	e.Version = formatVersion
	return &e, nil
}

func (s step) malformed() bool {
	return s.Created() != (s.Before == nil) || s.Created() && (s.Removed() || s.After == nil) || !s.Leaves() && s.After == nil
}

// mapPaths converts every path, copying a state before it changes one.
func (e *Entry) mapPaths(convert func(string) string) {
	for i := range e.Steps {
		e.Steps[i].mapPaths(convert)
	}
	for i := range e.Rows {
		e.Rows[i].Database = convert(e.Rows[i].Database)
	}
	for i := range e.Ignored {
		e.Ignored[i] = convert(e.Ignored[i])
	}
	for i := range e.Only {
		e.Only[i] = convert(e.Only[i])
	}
	for i := range e.LostMetadata {
		e.LostMetadata[i].Path = convert(e.LostMetadata[i].Path)
	}
	for i := range e.Locked {
		e.Locked[i].From = convert(e.Locked[i].From)
		e.Locked[i].To = convert(e.Locked[i].To)
	}
	for i := range e.Needs {
		e.Needs[i].Path = convert(e.Needs[i].Path)
	}
}

func (s *step) mapPaths(convert func(string) string) {
	for _, path := range []*string{&s.From, &s.To, &s.Temp, &s.Staged, &s.Aside} {
		*path = convert(*path)
	}
	for _, state := range []**change.State{&s.Before, &s.After} {
		if *state != nil && (*state).Source+(*state).Target != "" {
			converted := **state
			converted.Source, converted.Target = convert(converted.Source), convert(converted.Target)
			*state = &converted
		}
	}
}

// quoteIfBroken keeps names that are not UTF-8, which JSON would alter.
func quoteIfBroken(path string) string {
	if !utf8.ValidString(path) || strings.HasPrefix(path, `"`) {
		return strconv.Quote(path)
	}
	return path
}

func unquote(path string) string {
	if strings.HasPrefix(path, `"`) {
		if plain, err := strconv.Unquote(path); err == nil {
			return plain
		}
	}
	return path
}
