package journal

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tend/internal/files/workspace"
	"tend/internal/format/gitdir"
	"tend/internal/search/walk"
)

const (
	// maxScanned is the most entries that a project may have for commands to be covered.
	maxScanned = 250_000
	// maxScannedIgnored is the most entries of one ignored folder that a scan lists.
	maxScannedIgnored = 50_000
)

var errTooMany = errors.New("too many files")

// temporaryName matches the files of a change that another tend is making.
var temporaryName = regexp.MustCompile(`^\.tend-[0-9a-f]{8}-\d+\.(tmp|new|old)$`)

func (j *Journal) absolute(name string) string {
	return strings.TrimSuffix(j.root, string(filepath.Separator)) + string(filepath.Separator) + filepath.FromSlash(name)
}

// scanner lists part of a project. Each goroutine of a scan has its own.
type scanner struct {
	*Journal
	began time.Time
	scanOptions
	found snapshot
}

type scanOptions struct {
	// known has the content of every file that is certain to be the same. It runs beside the walk.
	known func() snapshot
	// earlier is the snapshot before the command, in the scan after it.
	earlier snapshot
	// deep are the paths in which even caches and git's objects are listed.
	deep []string
}

// mustEnter reports whether a folder that is usually left closed is needed: a
// command may destroy it, or has made it, and then undo removes it whole.
func (s *scanner) mustEnter(folder string) bool {
	overlaps := func(path string) bool { return workspace.Within(path, folder) || workspace.Within(folder, path) }
	return s.earlier != nil && s.earlier[folder] == nil || slices.ContainsFunc(s.deep, overlaps)
}

// scan lists the project and its repository.
func (j *Journal) scan(ctx context.Context, options scanOptions) (snapshot, error) {
	known := sync.OnceValue(options.known)
	go known()
	if isGone(j.root) {
		return snapshot{}, nil
	}
	began := time.Now()
	var scanners []*scanner
	newScanner := func() *scanner {
		s := &scanner{Journal: j, began: began, scanOptions: options, found: snapshot{}}
		scanners = append(scanners, s)
		return s
	}
	var count atomic.Int64
	stats, err := walk.Walk(ctx, j.root, walk.Options{Project: j.root, VisitIgnored: true}, func() walk.Visitor {
		s := newScanner()
		return func(entry walk.Entry) error {
			if count.Add(1) > maxScanned {
				return errTooMany
			}
			return s.visit(entry)
		}
	})
	if err != nil {
		return nil, err
	}
	// The shared folder holds those of the linked work trees.
	if _, common := workspace.GitFolders(j.root); common != "" {
		newScanner().listRepository(workspace.Physical(common))
	} else {
		newScanner().listRepository(j.absolute(".git"))
	}
	var inheriting sync.WaitGroup
	for _, s := range scanners {
		inheriting.Go(func() { s.found.inherit(known()) })
	}
	inheriting.Wait()
	now := make(snapshot, count.Load())
	for _, s := range scanners {
		maps.Copy(now, s.found)
	}
	for _, name := range stats.Unreadable {
		if seen := now[j.absolute(strings.TrimSuffix(name, "/"))]; seen != nil {
			seen.closed = true
		}
	}
	return now, nil
}

func (s *scanner) visit(entry walk.Entry) error {
	path := s.absolute(entry.Path())
	isOwn := entry.Kind == walk.Dir && slices.Contains(s.ownFolders(), path)
	if isOwn || s.scope().skips(path) || strings.HasPrefix(entry.Name, ".tend-") && temporaryName.MatchString(entry.Name) {
		if entry.Kind == walk.Dir {
			return fs.SkipDir
		}
		return nil
	}
	info, _ := entry.Lstat("")
	seen := observationOf(info, path, s.began)
	if seen == nil {
		return nil
	}
	seen.ignored = entry.Ignored
	s.found[path] = seen
	switch {
	case entry.Kind != walk.Dir:
	case entry.Ignored:
		s.listIgnored(path, seen)
	default:
		// The walk leaves out a repository's own data, which must follow its folder.
		if _, err := entry.Lstat("/.git"); err == nil {
			s.listRepository(filepath.Join(path, ".git"))
		}
	}
	return nil
}

// listIgnored looks into an ignored folder without saving anything, so that
// undo at least knows what a command destroyed there.
func (s *scanner) listIgnored(top string, folder *observation) {
	isClosed := func(path string) bool {
		name := filepath.Base(path)
		wasClosed := s.earlier[path] != nil && s.earlier[path].closed
		return wasClosed || slices.Contains(s.ownFolders(), path) || (isCache(name) || name == ".git") && !s.mustEnter(path)
	}
	limit := maxScannedIgnored
	if s.mustEnter(top) {
		limit = maxScanned
	}
	if isClosed(top) {
		folder.closed = true
		return
	}
	found, complete := s.list(top, limit, isClosed)
	if !complete {
		folder.closed = true
		return
	}
	for path, seen := range found {
		if path != top {
			seen.statOnly = true
			s.found[path] = seen
		}
	}
}

// listRepository lists all but the objects, which are many and never change.
func (s *scanner) listRepository(top string) {
	found, _ := s.list(top, maxScanned, func(path string) bool {
		place, ok := gitdir.Locate(path)
		return !ok || place.Role() == gitdir.Object && !s.mustEnter(path)
	})
	for path, seen := range found {
		place, _ := gitdir.Locate(path)
		seen.statOnly = place.Role() == gitdir.Object
		s.found[path] = seen
	}
}

// list returns a tree without what its closed folders hold, unless it has more than limit entries.
func (s *scanner) list(top string, limit int, isClosed func(folder string) bool) (found snapshot, complete bool) {
	found = snapshot{}
	err := filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
		if len(found) > limit {
			return errTooMany
		}
		seen := observe(path, s.began)
		if seen == nil || s.scope().skips(path) {
			return nil
		}
		found[path] = seen
		if seen.mode.IsDir() && (err != nil || isClosed(path)) {
			seen.closed = true
			return fs.SkipDir
		}
		return nil
	})
	return found, err == nil
}

// inherit takes over the content of the files that have not changed since an earlier snapshot.
func (s snapshot) inherit(known snapshot) {
	for path, seen := range s {
		if was := known[path]; was != nil && was.stamp == seen.stamp && !was.recent && seen.mode.IsRegular() {
			seen.hash, seen.attributes = was.hash, was.attributes
		}
	}
}
