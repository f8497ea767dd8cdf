package journal

import (
	"tend/internal/base/volume"
	"tend/internal/files/change"
)

// lostMetadata is what a move to another drive could not take along, as exFAT keeps no
// modes and only coarse times. Undo gives it back.
type lostMetadata struct {
	// Path is the name on the other drive.
	Path string   `json:"path"`
	Had  metadata `json:"had"`
	Got  metadata `json:"got"`
}

// metadata is a state of which only the mode, time, owner and attributes count.
type metadata = change.State

func metadataOf(s *change.State) metadata {
	return metadata{Kind: s.Kind, Mode: s.Mode, Modified: s.Modified, Owner: s.Owner, Attributes: s.Attributes}
}

func sameOwner(a, b *volume.Owner) bool { return a == nil || b == nil || *a == *b }

// noteLostMetadata records what the copy at path lacks of its original.
func (t *transaction) noteLostMetadata(path, final string, had *change.State) error {
	got, err := change.Stat(path)
	if err != nil {
		return err
	}
	if got.Mode != had.Mode || got.Modified != had.Modified || !sameOwner(got.Owner, had.Owner) || len(volume.Attributes(path)) < len(had.Attributes) {
		t.LostMetadata = append(t.LostMetadata, lostMetadata{final, metadataOf(had), metadataOf(got)})
	}
	return nil
}

// restore gives a state back the metadata that were not changed since. A nil lostMetadata has none.
func (s *lostMetadata) restore(now *change.State) {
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

// lostMetadataByPath indexes the metadata that the entries' moves lost.
func lostMetadataByPath(entries []*Entry) map[string]*lostMetadata {
	all := map[string]*lostMetadata{}
	for _, entry := range entries {
		for i, s := range entry.LostMetadata {
			all[s.Path] = &entry.LostMetadata[i]
		}
	}
	return all
}
