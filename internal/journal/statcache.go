package journal

import (
	"bytes"
	"encoding/gob"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"tend/internal/base/volume"
)

// The stat cache spares a scan the reading of unchanged files. One that is lost,
// damaged or of another version only means that the project is read again. It lies
// among the blobs that it vouches for, so that it cannot outlive them.
const statCacheFile = "stat-cache-2"

type cachedStat struct {
	// Name is relative for a path in the project, so that it follows a move.
	Name, Hash              string
	Mode                    fs.FileMode
	Size, Modified, Changed int64
	Number                  uint64
	User, Group             int
	Attributes              []volume.Attribute
	Recent                  bool
}

func (j *Journal) statCachePath() string { return j.path(blobsDir, statCacheFile) }

// loadStatCache returns the files whose content an earlier command saved.
func (j *Journal) loadStatCache() snapshot {
	data, err := os.ReadFile(j.statCachePath())
	var cached []cachedStat
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&cached) != nil {
		return nil
	}
	known := make(snapshot, len(cached))
	observations := make([]observation, len(cached))
	for i, c := range cached {
		owner := volume.Owner{User: c.User, Group: c.Group}
		observations[i] = observation{stamp: stamp{c.Mode, c.Size, c.Modified, c.Changed, c.Number, owner}, hash: c.Hash, attributes: c.Attributes, recent: c.Recent}
		if !filepath.IsAbs(c.Name) {
			c.Name = j.absolute(c.Name)
		}
		known[c.Name] = &observations[i]
	}
	return known
}

func (j *Journal) storeStatCache(now snapshot) error {
	cached := make([]cachedStat, 0, len(now))
	inProject := j.absolute("")
	for path, o := range now {
		if o.hash != "" {
			name := strings.TrimPrefix(path, inProject)
			cached = append(cached, cachedStat{name, o.hash, o.mode, o.size, o.modified, o.changed, o.number, o.owner.User, o.owner.Group, o.attributes, o.recent})
		}
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(cached); err != nil {
		return err
	}
	return j.publish(j.statCachePath(), bytesWriter(data.Bytes()))
}
