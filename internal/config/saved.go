package config

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/ownfiles"
)

const savedVersion = 1

// SavedRule is an answer that lasts. One of Command, Host and Undoable is set.
type SavedRule struct {
	// Command holds the first words of the commands that it allows.
	Command []string `json:"command,omitempty"`
	Host    string   `json:"host,omitempty"`
	// Private is set if Host was shown as a private address.
	Private bool `json:"private,omitempty"`
	// Undoable makes the console start in that mode.
	Undoable bool `json:"undoable,omitempty"`
}

func (r SavedRule) equal(other SavedRule) bool {
	return slices.Equal(r.Command, other.Command) && r.Host == other.Host && r.Private == other.Private && r.Undoable == other.Undoable
}

type savedFile struct {
	Version int `json:"version"`
	SavedRule
}

// Saved is the folder of one project's saved rules. Each has a file of its
// own, so two tends need no lock to keep each other's.
type Saved string

// SavedEntry is one file of that folder.
type SavedEntry struct {
	SavedRule
	Path string
	// Problem says why the file allows nothing.
	Problem error
}

// Entries reads the folder, in the order of the files' names.
func (s Saved) Entries() []SavedEntry {
	if s == "" {
		return nil
	}
	var entries []SavedEntry
	for _, name := range Own(s).List("") {
		if !strings.HasPrefix(name, ".") {
			rule, err := s.read(name)
			entries = append(entries, SavedEntry{SavedRule: rule, Path: Own(s).Path(name), Problem: err})
		}
	}
	return entries
}

func (s Saved) read(name string) (SavedRule, error) {
	data, err := Own(s).File(name)
	if err != nil {
		return SavedRule{}, err
	}
	var file savedFile
	err = json.Unmarshal(plain(data), &file)
	switch {
	case file.Version > savedVersion:
		return SavedRule{}, errors.New("a newer tend wrote it")
	case err != nil || file.Version != savedVersion || file.equal(SavedRule{}):
		return SavedRule{}, errors.New("it is damaged")
	}
	return file.SavedRule, nil
}

// Has reports whether the rule is saved.
func (s Saved) Has(rule SavedRule) bool {
	return slices.ContainsFunc(s.Entries(), func(entry SavedEntry) bool { return entry.equal(rule) })
}

// Add saves rules. One that is there already stays as it is.
func (s Saved) Add(rules ...SavedRule) error {
	for _, rule := range rules {
		data, err := json.Marshal(savedFile{savedVersion, rule})
		if err != nil {
			return err
		}
		sum := sha256.Sum256(data)
		path := filepath.Join(string(s), fmt.Sprintf("%x.json", sum[:8]))
		if err := ownfiles.Write(path, bytes.NewReader(append(data, '\n'))); err != nil {
			return err
		}
	}
	return nil
}

// Remove deletes each file that holds the rule. A moved project can bring a second.
func (s Saved) Remove(rule SavedRule) error {
	for _, entry := range s.Entries() {
		if entry.Problem != nil || !entry.equal(rule) {
			continue
		}
		if err := os.Remove(entry.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
