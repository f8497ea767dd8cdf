package trust

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/ownfiles"
	"tend/internal/files/change"
)

const formatVersion = 1

// record is what was accepted for one project.
type record struct {
	Version int    `json:"version"`
	Root    string `json:"root"`
	// Files holds the SHA-256 of each file.
	Files map[string]string `json:"files"`
}

// Store holds one project's record, in a folder of tend's own.
type Store struct{ Dir, Root string }

func (s Store) folder() ownfiles.Folder {
	return ownfiles.Folder{Dir: s.Dir, Noun: "trusted project", Limit: math.MaxInt}
}

func (s Store) name() string { return change.Digest([]byte(s.Root))[:32] + ".json" }

// accepted returns nil for a record that is missing, damaged or of a later version: the person is then asked again.
func (s Store) accepted() map[string]string {
	var r record
	if data, err := os.ReadFile(filepath.Join(s.Dir, s.name())); err != nil || json.Unmarshal(data, &r) != nil || r.Version != formatVersion || r.Root != s.Root {
		return nil
	}
	return r.Files
}

// Standing is how some content compares with what was accepted.
type Standing struct {
	Trusted bool `json:"trusted"`
	// Added, Changed and Removed name files, if other content was accepted before.
	Added   []string `json:"added,omitempty"`
	Changed []string `json:"changed,omitempty"`
	Removed []string `json:"removed,omitempty"`
}

// Lapsed reports whether the folder was trusted until it changed.
func (s Standing) Lapsed() bool { return len(s.Added)+len(s.Changed)+len(s.Removed) > 0 }

// Check compares content with the record.
func (s Store) Check(content *Content) Standing {
	accepted := s.accepted()
	if accepted == nil {
		return Standing{}
	}
	var standing Standing
	for _, name := range content.Names() {
		if digest, known := accepted[name]; !known {
			standing.Added = append(standing.Added, name)
		} else if digest != content.digests[name] {
			standing.Changed = append(standing.Changed, name)
		}
	}
	standing.Removed = slices.DeleteFunc(slices.Sorted(maps.Keys(accepted)), func(name string) bool { return content.digests[name] != "" })
	standing.Trusted = !standing.Lapsed()
	return standing
}

// Accept records content, in place of whatever was accepted before.
func (s Store) Accept(ctx context.Context, content *Content) error {
	data, err := json.Marshal(record{formatVersion, s.Root, content.digests})
	if err != nil {
		return err
	}
	return s.folder().Put(ctx, s.name(), bytes.NewReader(data), true)
}

// Revoke forgets what was accepted, if anything was.
func (s Store) Revoke() error {
	if err := s.folder().Delete(s.name()); !fault.Is(err, fault.NotFound) {
		return err
	}
	return nil
}
