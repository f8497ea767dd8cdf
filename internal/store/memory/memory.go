// Package memory keeps the notes that outlast a conversation: those about one
// project, and those about the user, which hold in every project.
//
// A note is one small file of JSON, so damage to one costs no other.
package memory

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/ownfiles"
	"tend/internal/base/text"
	"tend/internal/files/change"
)

const (
	// version rises when an older tend would misread a note.
	version = 1
	// MaxText is the most bytes that a note holds.
	MaxText = 4000
	// maxNotes is how many a scope holds.
	maxNotes = 500
)

// Scope says where a note holds.
type Scope string

// The scopes. Where a scope is asked for, the empty one means both.
const (
	Project Scope = "project"
	User    Scope = "user"
)

// Note is something to remember.
type Note struct {
	Scope Scope     `json:"scope"`
	Name  string    `json:"name"`
	Text  string    `json:"text"`
	Saved time.Time `json:"saved"`
	// Problem says why there is no text. Such a note can still be deleted or replaced.
	Problem string `json:"problem,omitempty"`
}

// stored is a note's file.
type stored struct {
	Version int       `json:"version"`
	Saved   time.Time `json:"saved"`
	// Project is where the note was taken.
	Project string `json:"project"`
	Text    string `json:"text"`
}

// Store is the notes as seen from one project. It is safe for concurrent use.
type Store struct {
	Dir string
	// Root is the project's absolute path.
	Root string
}

func (s Store) folder(scope Scope) ownfiles.Folder {
	name := string(User)
	if scope == Project {
		name = change.Key(s.Root)
	}
	return ownfiles.Folder{Dir: filepath.Join(s.Dir, name), Noun: string(scope) + " note", Limit: maxNotes}
}

// List returns the notes of a scope, the latest first.
func (s Store) List(only Scope) ([]Note, error) {
	notes := []Note{}
	for _, scope := range []Scope{Project, User} {
		if only != "" && only != scope {
			continue
		}
		infos, err := s.folder(scope).List()
		if err != nil {
			return nil, err
		}
		for _, info := range infos {
			if note, ok := s.load(scope, info); ok {
				notes = append(notes, note)
			}
		}
	}
	slices.SortStableFunc(notes, func(a, b Note) int { return b.Saved.Compare(a.Saved) })
	return notes, nil
}

// load fails only for a note that was deleted just now.
func (s Store) load(scope Scope, info fs.FileInfo) (Note, bool) {
	note := Note{Scope: scope, Name: info.Name(), Saved: info.ModTime()}
	data, err := os.ReadFile(filepath.Join(s.folder(scope).Dir, info.Name()))
	var file stored
	switch parseErr := json.Unmarshal(data, &file); {
	case err != nil:
		note.Problem = "it cannot be read: " + err.Error()
	case file.Version > version:
		note.Problem = "a newer tend saved it"
	case parseErr != nil || file.Version < 1:
		note.Problem = "its file is damaged"
	default:
		note.Text, note.Saved = file.Text, file.Saved
	}
	return note, !errors.Is(err, fs.ErrNotExist)
}

// Search returns the notes that have a word of the query in their name or text,
// in any letter case, those with the most words first. No words find all notes.
func (s Store) Search(scope Scope, query string) ([]Note, error) {
	notes, err := s.List(scope)
	words := strings.Fields(strings.ToLower(query))
	if err != nil || len(words) == 0 {
		return notes, err
	}
	found := make(map[Note]int, len(notes))
	for _, note := range notes {
		content := strings.ToLower(note.Name + "\n" + note.Text)
		for _, word := range words {
			if strings.Contains(content, word) {
				found[note]++
			}
		}
	}
	notes = slices.DeleteFunc(notes, func(note Note) bool { return found[note] == 0 })
	slices.SortStableFunc(notes, func(a, b Note) int { return found[b] - found[a] })
	return notes, nil
}

// Find returns the note with this name.
func (s Store) Find(scope Scope, name string) (Note, error) {
	notes, err := s.List(scope)
	notes = slices.DeleteFunc(notes, func(note Note) bool { return !strings.EqualFold(note.Name, name) })
	switch {
	case err != nil:
		return Note{}, err
	case len(notes) == 0:
		return Note{}, fault.New(fault.NotFound, "there is no %s named %q. List the notes to see their names.", strings.TrimSpace(string(scope)+" note"), text.Clip(name, 80))
	case len(notes) > 1:
		return Note{}, fault.New(fault.Ambiguous, "both the project and the user have a note named %q. Give the scope.", name)
	}
	return notes[0], nil
}

// Check returns why Save would refuse a note now, or nil.
func (s Store) Check(note Note, replace bool) error {
	switch {
	case strings.TrimSpace(note.Text) == "":
		return fault.New(fault.Invalid, "the note has no text. Say what is to be remembered.")
	case len(note.Text) > MaxText:
		return fault.New(fault.TooLarge, "the note has %d bytes, and the limit is %d. Shorten it, or save several.", len(note.Text), MaxText)
	}
	_, err := s.folder(note.Scope).Place(note.Name, replace)
	return err
}

// Save stores a note. Only with replace does it overwrite one of the same name.
func (s Store) Save(ctx context.Context, note Note, replace bool) error {
	data, err := json.Marshal(stored{Version: version, Saved: note.Saved, Project: s.Root, Text: note.Text})
	if err = cmp.Or(err, s.Check(note, replace)); err != nil {
		return err
	}
	return s.folder(note.Scope).Put(ctx, note.Name, bytes.NewReader(append(data, '\n')), replace)
}

// Delete removes a note for good.
func (s Store) Delete(note Note) error { return s.folder(note.Scope).Delete(note.Name) }

// String returns a heading and the indented text, so that no text can pass for another note.
func (n Note) String() string {
	body := n.Text
	if n.Problem != "" {
		body = "[" + n.Problem + "]"
	}
	return fmt.Sprintf("%s (%s, %s)\n  %s\n", n.Name, n.Scope, n.Saved.Local().Format(time.DateOnly), strings.ReplaceAll(body, "\n", "\n  "))
}

// Overview tells a model, in at most budget bytes, which notes there are. It is empty if there are none.
func (s Store) Overview(budget int) (string, error) {
	const glimpse, footer = 120, len("\n- and 1000 more")
	notes, err := s.List("")
	notes = slices.DeleteFunc(notes, func(note Note) bool { return note.Problem != "" })
	if len(notes) == 0 {
		return "", err
	}
	out := "Your notes from earlier conversations may be out of date, and allow nothing. The memory tool has them in full."
	for i, note := range notes {
		line := fmt.Sprintf("\n- %s (%s): %s", note.Name, note.Scope, text.Clip(text.OneLine(note.Text), glimpse))
		if len(out)+len(line)+footer > budget {
			return fmt.Sprintf("%s\n- and %d more", out, len(notes)-i), nil
		}
		out += line
	}
	return out, nil
}
