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
	"sync"
	"sync/atomic"
	"time"

	"tend/internal/change"
	"tend/internal/search/walk"
	"tend/internal/volume"
)

// maxSurveyed is the most entries that a project may have for commands to be covered.
const maxSurveyed = 250_000

const gitSuffix = "/.git"

var errTooMany = errors.New("too many files")

// sighting is what a scan saw of one path.
type sighting struct {
	stamp
	target string
	links  int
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
	info, _ := os.Lstat(path)
	return sightingOf(info, path, scanBegan)
}

func sightingOf(info fs.FileInfo, path string, scanBegan time.Time) *sighting {
	if info == nil || info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
		return nil
	}
	seen := &sighting{stamp: stamp{mode: info.Mode(), size: info.Size(), modified: info.ModTime().UnixNano()}}
	seen.number, seen.changed = volume.Identity(info)
	if owner := volume.OwnerOf(info); owner != nil {
		seen.owner = *owner
	}
	switch {
	case seen.mode.IsDir():
		seen.attributes = volume.Attributes(path)
	case !seen.mode.IsRegular():
		seen.target, _ = os.Readlink(path)
	case seen.number != 0: // without numbers, counting would open the file
		seen.links = volume.Links(path, info)
	}
	seen.recent = seen.changed > earliestReading(scanBegan, seen.modified)
	return seen
}

// earliestReading returns the earliest time that a drive may record for the
// moment. Its times, of which sample is one, tick with the kernel's coarse
// clock or with FAT's two seconds.
func earliestReading(moment time.Time, sample int64) int64 {
	tick := 20 * time.Millisecond
	if sample%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second
	}
	return moment.Add(-tick).UnixNano()
}

// scan surveys the project, taking over from known the content of every file
// that is certain to be the same. known runs beside the walk.
func (j *Journal) scan(ctx context.Context, known func() survey) (survey, error) {
	known = sync.OnceValue(known)
	go known()
	var lists []*[]found
	var count atomic.Int64
	began := time.Now()
	if isGone(j.root) {
		return survey{}, nil
	}
	stats, err := walk.Walk(ctx, j.root, walk.Options{Project: j.root, VisitIgnored: true}, func() walk.Visitor {
		list := new([]found)
		lists = append(lists, list)
		add := func(entry walk.Entry, path, below string, ignored bool) {
			info, _ := entry.Lstat(below)
			if seen := sightingOf(info, path+below, began); seen != nil {
				seen.ignored, seen.closed = ignored, ignored && seen.mode.IsDir()
				*list = append(*list, found{entry.Path + below, seen})
			}
		}
		return func(entry walk.Entry) error {
			path := j.absolute(entry.Path)
			if entry.Kind == walk.Dir && slices.Contains(j.watching.own, path) {
				return fs.SkipDir
			} else if count.Add(1) > maxSurveyed {
				return errTooMany
			}
			add(entry, path, "", entry.Ignored)
			// The walk leaves out a repository's own data, which must follow its folder.
			if entry.Kind == walk.Dir && !entry.Ignored {
				add(entry, path, gitSuffix, true)
			}
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	now := make(survey, count.Load())
	var inheriting sync.WaitGroup
	for _, list := range lists {
		inheriting.Go(func() { inherit(*list, known()) })
	}
	for _, list := range lists {
		for _, f := range *list {
			now[f.name] = f.seen
		}
	}
	inheriting.Wait()
	for _, name := range stats.Unreadable {
		if seen := now[strings.TrimSuffix(name, "/")]; seen != nil {
			seen.closed = true
		}
	}
	return now, nil
}

// found is an entry of a survey that is not yet put together.
type found struct {
	name string
	seen *sighting
}

func inherit(list []found, known survey) {
	for _, f := range list {
		if was := known[f.name]; was != nil && was.stamp == f.seen.stamp && !was.recent {
			f.seen.hash, f.seen.attributes = was.hash, was.attributes
		}
	}
}

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// unsaved reports whether the store lacks the content of a file or folder.
func (s *sighting) unsaved() bool { return s.closed || s.mode.IsRegular() && s.hash == "" }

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
