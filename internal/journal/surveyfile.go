package journal

import (
	"bytes"
	"encoding/gob"
	"io/fs"
	"os"

	"tend/internal/volume"
)

// The survey file is a cache: one that is lost, damaged or of another version
// only means that the project is read again. It lies among the blobs that it
// vouches for, so that it cannot outlive them.
const surveyFile = "survey-1"

type storedSighting struct {
	Name, Hash              string
	Mode                    fs.FileMode
	Size, Modified, Changed int64
	Number                  uint64
	User, Group             int
	Attributes              []volume.Attribute
	Recent                  bool
}

func (j *Journal) surveyPath() string { return j.path(blobsDir, surveyFile) }

// loadSurvey returns the files whose content an earlier command saved.
func (j *Journal) loadSurvey() survey {
	var stored []storedSighting
	if data, err := os.ReadFile(j.surveyPath()); err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&stored) != nil {
		return nil
	}
	known, sightings := make(survey, len(stored)), make([]sighting, len(stored))
	for i, s := range stored {
		owner := volume.Owner{User: s.User, Group: s.Group}
		sightings[i] = sighting{stamp: stamp{s.Mode, s.Size, s.Modified, s.Changed, s.Number, owner}, hash: s.Hash, attributes: s.Attributes, recent: s.Recent}
		known[s.Name] = &sightings[i]
	}
	return known
}

func (j *Journal) storeSurvey(now survey) error {
	stored := make([]storedSighting, 0, len(now))
	for name, s := range now {
		if s.hash != "" {
			stored = append(stored, storedSighting{name, s.hash, s.mode, s.size, s.modified, s.changed, s.number, s.owner.User, s.owner.Group, s.attributes, s.recent})
		}
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(stored); err != nil {
		return err
	}
	return j.publish(j.surveyPath(), data.Bytes())
}
