package artifact

import (
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/ownfiles"
)

// maxNamed is how many artifacts a project keeps under names of a model's choice.
const maxNamed = 100

// Named returns the artifacts that were saved under a name. Unlike cut
// outputs, they stay until they are deleted.
func (s *Store) Named() ownfiles.Folder {
	return ownfiles.Folder{Dir: s.dir, Noun: "artifact", Limit: maxNamed, Foreign: outputPrefix}
}

// Place returns the name under which an artifact would be saved now, or why it would not be.
func (s *Store) Place(name string, replace bool) (string, error) {
	if strings.EqualFold(name, latest) {
		return "", fault.New(fault.Invalid, "%s stands for the latest result that was cut. Choose another name.", latest)
	}
	return s.Named().Place(name, replace)
}

// Entry describes an artifact.
type Entry struct {
	Address string `json:"address"`
	Size    int64  `json:"size"`
	// Output is set for a cut result, which is dropped in time.
	Output bool `json:"output,omitempty"`
}

// List returns the named artifacts by name, then the cut outputs, the newest first.
func (s *Store) List() ([]Entry, error) {
	named, err := s.Named().List()
	entries := []Entry{}
	for i, info := range append(named, s.outputs()...) {
		entries = append(entries, Entry{Address: Scheme + "://" + info.Name(), Size: info.Size(), Output: i >= len(named)})
	}
	return entries, err
}
