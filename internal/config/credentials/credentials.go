// Package credentials keeps model keys in the system's keyring or, where there
// is none, in files that only their owner can read.
//
// Every saved key has such a file, if only to say that the keyring holds it. So
// the keyring, which may be slow or ask for a password, is never opened in vain.
package credentials

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zalando/go-keyring"

	"tend/internal/base/fault"
	"tend/internal/base/ownfiles"
	"tend/internal/files/change"
)

const version = 1

// Store is a folder of keys.
type Store struct{ Dir string }

type record struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	// Key is empty if the keyring has it.
	Key string `json:"key,omitempty"`
}

// fileName has an ending that makes the file private to tools.
func fileName(name string) string { return change.Key(name) + ".key" }

// account keeps apart the keys of installations with different folders.
func (s Store) account(name string) string { return name + " (" + s.Dir + ")" }

// Set saves a key, and says where it went.
func (s Store) Set(ctx context.Context, name, key string) (place string, err error) {
	saved, place := record{Version: version, Name: name}, "the system's keyring"
	if keyring.Set("tend", s.account(name), key) != nil {
		saved.Key, place = key, filepath.Join(s.Dir, fileName(name))+", which only you can read, as no keyring took it"
	}
	data, err := json.Marshal(saved)
	if err != nil {
		return "", err
	}
	return place, ownfiles.Folder{Dir: s.Dir, Noun: "key", Limit: 1000}.Put(ctx, fileName(name), bytes.NewReader(data), true)
}

// Get returns a key, or "" if none was saved under the name.
func (s Store) Get(name string) (string, error) {
	path := filepath.Join(s.Dir, fileName(name))
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", fault.New(fault.Failed, "the saved %s cannot be read: %v. `tend setup` saves it anew.", name, err)
	}
	var saved record
	if json.Unmarshal(data, &saved) != nil || saved.Version != version {
		return "", fault.New(fault.Failed, "%s is damaged, or from a later tend. `tend setup` saves the key anew.", path)
	} else if saved.Key != "" {
		return saved.Key, nil
	}
	key, err := keyring.Get("tend", s.account(name))
	if err != nil {
		return "", fault.New(fault.Unavailable, "the keyring did not give up %s: %v. Unlock it, or run `tend setup` again.", name, err)
	}
	return key, nil
}
