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
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/ownfiles"
	"tend/internal/files/change"
)

const formatVersion = 1

// record is what was accepted for one project.
type record struct {
	Version int    `json:"version"`
	Root    string `json:"root"`
	// Files holds the SHA-256 of each file of the folder.
	Files map[string]string `json:"files"`
	// Scripts are those that the folder names. A record without the key covers the folder alone.
	Scripts map[string]string `json:"scripts"`
	// Shared is the set-up for other agents, with its scripts.
	Shared map[string]string `json:"shared,omitempty"`
}

// Store holds one project's record, in a folder of tend's own.
type Store struct {
	Dir, Root string
	// Main is the project in the main checkout, if Root is in a linked work tree. Its record holds until Root has one.
	Main string
}

func (s Store) folder() ownfiles.Folder {
	return ownfiles.Folder{Dir: s.Dir, Noun: "trusted project", Limit: math.MaxInt}
}

func (s Store) name() string { return change.Digest([]byte(s.Root))[:32] + ".json" }

// accepted returns nothing for a record that is missing, damaged or of a later version: the person is then asked again.
func (s Store) accepted() record {
	var r record
	if data, err := os.ReadFile(filepath.Join(s.Dir, s.name())); err != nil || json.Unmarshal(data, &r) != nil || r.Version != formatVersion || r.Root != s.Root {
		return record{}
	}
	return r
}

// inherited returns the main checkout's record, without the commands and skills
// that the content lacks: they may not be committed, and they start nothing.
func (s Store) inherited(content *Content) record {
	r := Store{Dir: s.Dir, Root: s.Main}.accepted()
	present := content.withScripts()
	isMissingText := func(name, _ string) bool {
		holds := func(folder string) bool { return strings.HasPrefix(name, folder+"/") }
		return present[name] == "" && (holds("commands") || holds("skills") || slices.ContainsFunc(sharedFolders, holds))
	}
	maps.DeleteFunc(r.Files, isMissingText)
	maps.DeleteFunc(r.Shared, isMissingText)
	return r
}

// LeftBehind reports whether the main checkout has trusted settings of a kind that this work tree has none of.
func (s Store) LeftBehind(content *Content) bool {
	if s.Main == "" || !content.Empty() {
		return false
	}
	r := s.inherited(content)
	if content.isShared() {
		return len(r.Shared) > 0
	}
	return len(r.Files) > 0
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

// And returns the standing of two contents together.
func (s Standing) And(other Standing) Standing {
	return Standing{s.Trusted && other.Trusted, slices.Concat(s.Added, other.Added), slices.Concat(s.Changed, other.Changed), slices.Concat(s.Removed, other.Removed)}
}

// Check compares content with the record. The folder and the shared set-up each stand by themselves.
func (s Store) Check(content *Content) Standing {
	accepted := s.accepted()
	if accepted.Version == 0 && s.Main != "" {
		accepted = s.inherited(content)
	}
	switch {
	case content.isShared() && len(accepted.Shared) > 0:
		return compare(accepted.Shared, content.withScripts())
	case content.isShared() || len(accepted.Files) == 0:
		return Standing{}
	case accepted.Scripts == nil && len(content.hooks()) == 0: // a hook runs no script that was not accepted
		return compare(accepted.Files, content.digests)
	}
	return compare(accepted.Files, content.digests).And(compare(accepted.Scripts, content.scripts))
}

func (c *Content) withScripts() map[string]string {
	all := map[string]string{}
	maps.Copy(all, c.digests)
	maps.Copy(all, c.scripts)
	return all
}

func compare(accepted, present map[string]string) Standing {
	var standing Standing
	for _, name := range slices.Sorted(maps.Keys(present)) {
		if digest, known := accepted[name]; !known {
			standing.Added = append(standing.Added, name)
		} else if digest != present[name] {
			standing.Changed = append(standing.Changed, name)
		}
	}
	standing.Removed = slices.DeleteFunc(slices.Sorted(maps.Keys(accepted)), func(name string) bool { return present[name] != "" })
	standing.Trusted = !standing.Lapsed()
	return standing
}

// Accept records the folder and the shared set-up, in place of whatever was accepted before.
func (s Store) Accept(ctx context.Context, folder, shared *Content) error {
	return s.write(ctx, record{formatVersion, s.Root, folder.digests, folder.scripts, shared.withScripts()})
}

func (s Store) write(ctx context.Context, r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return s.folder().Put(ctx, s.name(), bytes.NewReader(data), true)
}

// Revoke forgets what was accepted, if anything was.
func (s Store) Revoke(ctx context.Context) error {
	if s.Main != "" { // without a record, the main checkout's would hold
		return s.write(ctx, record{Version: formatVersion, Root: s.Root})
	}
	if err := s.folder().Delete(s.name()); !fault.Is(err, fault.NotFound) {
		return err
	}
	return nil
}
