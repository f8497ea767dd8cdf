package journal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"tend/internal/change"
	"tend/internal/search/walk"
	"tend/internal/volume"
)

// maxSurveyed is the most entries that a project may have for commands to be covered.
const maxSurveyed = 250_000

var errTooMany = errors.New("too many files")

// sighting is what a scan saw of one path.
type sighting struct {
	stamp
	target string
	// hash names the blob that holds a file's content. It is empty if there is none.
	hash string
	// attributes are read along with the content.
	attributes []volume.Attribute
	// ignored is set by ignore rules, closed for a folder that was not entered.
	ignored, closed bool
	// recent marks a stamp so new that a later write could leave it the same.
	recent bool
}

// stamp is equal for two sightings of a file that nothing touched between them.
type stamp struct {
	mode              fs.FileMode
	size              int64
	modified, changed int64
	number            uint64
	owner             volume.Owner
}

// survey maps paths, relative to the root and with "/", to what was seen there.
type survey map[string]*sighting

func (j *Journal) absolute(name string) string {
	return strings.TrimSuffix(j.root, string(filepath.Separator)) + string(filepath.Separator) + filepath.FromSlash(name)
}

// sight looks at one path. It returns nil for what is gone or special.
func sight(path string, scanBegan time.Time) *sighting {
	info, err := os.Lstat(path)
	if err != nil || info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
		return nil
	}
	seen := &sighting{stamp: stamp{mode: info.Mode(), size: info.Size(), modified: info.ModTime().UnixNano()}}
	seen.number, seen.changed = volume.Identity(info)
	if owner := volume.OwnerOf(info); owner != nil {
		seen.owner = *owner
	}
	if seen.mode&fs.ModeSymlink != 0 {
		seen.target, _ = os.Readlink(path)
	}
	// File times tick with the kernel's coarse clock, or with FAT's two seconds.
	tick := 20 * time.Millisecond
	if seen.modified%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second
	}
	seen.recent = seen.changed > scanBegan.Add(-tick).UnixNano()
	return seen
}

// scan surveys the project, taking over from known the content of every file
// that is certain to be the same.
func (j *Journal) scan(ctx context.Context, known survey) (survey, error) {
	type found struct {
		name string
		seen *sighting
	}
	var lists []*[]found
	var count atomic.Int64
	began := time.Now()
	stats, err := walk.Walk(ctx, j.root, walk.Options{Project: j.root, VisitIgnored: true}, func() walk.Visitor {
		list := new(make([]found, 0, len(known)/walk.Workers()))
		lists = append(lists, list)
		return func(entry walk.Entry) error {
			path := j.absolute(entry.Path)
			if entry.Kind == walk.Dir && slices.Contains(j.watching.own, path) {
				return fs.SkipDir
			} else if count.Add(1) > maxSurveyed {
				return errTooMany
			}
			if seen := sight(path, began); seen != nil {
				seen.ignored, seen.closed = entry.Ignored, entry.Ignored && seen.mode.IsDir()
				if was := known[entry.Path]; was != nil && was.stamp == seen.stamp && !was.recent {
					seen.hash, seen.attributes = was.hash, was.attributes
				}
				*list = append(*list, found{entry.Path, seen})
			}
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	now := make(survey, count.Load())
	for _, list := range lists {
		for _, f := range *list {
			now[f.name] = f.seen
		}
	}
	for _, name := range stats.Unreadable {
		if seen := now[strings.TrimSuffix(name, "/")]; seen != nil {
			seen.closed = true
		}
	}
	return now, nil
}

func (s *sighting) state() *change.State {
	state := &change.State{Kind: change.File, Mode: s.mode & change.ModeBits, Modified: s.modified, Target: s.target, Attributes: s.attributes}
	if runtime.GOOS != "windows" {
		state.Owner = &s.owner
	}
	switch {
	case s.mode.IsDir():
		state.Kind = change.Folder
	case s.mode&fs.ModeSymlink != 0:
		state.Kind = change.Link
	default:
		state.Size, state.Hash = s.size, s.hash
	}
	return state
}
