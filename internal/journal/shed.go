package journal

import (
	"tend/internal/base/volume"
	"tend/internal/files/change"
)

// shed is what a move to another drive could not take along, as exFAT keeps no
// modes and only coarse times. Undo gives it back.
type shed struct {
	// Path is the name on the other drive.
	Path string `json:"path"`
	Had  traits `json:"had"`
	Got  traits `json:"got"`
}

// traits is a state of which only the mode, time, owner and attributes count.
type traits = change.State

func traitsOf(s *change.State) traits {
	return traits{Kind: s.Kind, Mode: s.Mode, Modified: s.Modified, Owner: s.Owner, Attributes: s.Attributes}
}

func sameOwner(a, b *volume.Owner) bool { return a == nil || b == nil || *a == *b }

// noteShed records what the copy at path lacks of its original.
func (t *transaction) noteShed(path, final string, had *change.State) error {
	got, err := change.Stat(path)
	if err != nil {
		return err
	}
	if got.Mode != had.Mode || got.Modified != had.Modified || !sameOwner(got.Owner, had.Owner) || len(volume.Attributes(path)) < len(had.Attributes) {
		t.Shed = append(t.Shed, shed{final, traitsOf(had), traitsOf(got)})
	}
	return nil
}

// restore gives a state back the traits that were not changed since. A nil shed has none.
func (s *shed) restore(now *change.State) {
	if s == nil || now.Kind != s.Had.Kind {
		return
	}
	if now.Mode == s.Got.Mode {
		now.Mode = s.Had.Mode
	}
	if now.Modified == s.Got.Modified || now.Kind == change.Folder {
		now.Modified = s.Had.Modified
	}
	if sameOwner(now.Owner, s.Got.Owner) {
		now.Owner = s.Had.Owner
	}
	now.Attributes = withMissing(now.Attributes, s.Had.Attributes)
}

// shedByPath indexes what the entries' moves shed.
func shedByPath(entries []*Entry) map[string]*shed {
	all := map[string]*shed{}
	for _, entry := range entries {
		for i, s := range entry.Shed {
			all[s.Path] = &entry.Shed[i]
		}
	}
	return all
}
