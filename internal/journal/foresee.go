package journal

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"tend/internal/base/text"
)

// scanState is what one command's scans leave for the next.
type scanState struct {
	mu sync.Mutex
	// latest is the last snapshot, foreseen when it was taken if no command has used it yet.
	latest   snapshot
	foreseen time.Time
	tooMany  bool
}

// scanNow scans the project. reuse accepts a snapshot that Foresee has only just taken.
func (j *Journal) scanNow(ctx context.Context, reuse bool) (snapshot, error) {
	const fresh = 100 * time.Millisecond
	s := &j.scans
	s.mu.Lock()
	defer s.mu.Unlock()
	isFresh := time.Since(s.foreseen) < fresh
	s.foreseen = time.Time{}
	if s.tooMany {
		return nil, errTooMany
	}
	if reuse && isFresh {
		return s.latest, nil
	}
	// Another process may have pruned since, so only the cache on disk vouches for blobs.
	now, err := j.scan(ctx, scanOptions{known: j.loadStatCache})
	s.latest = now
	s.tooMany = errors.Is(err, errTooMany)
	return now, err
}

// Foresee returns warnings about what undo would not cover of a command that was
// scanned now. cover is as in a [WatchRequest].
func (j *Journal) Foresee(ctx context.Context, cover []string) []string {
	now, err := j.scanNow(ctx, false)
	if err != nil {
		return []string{"undo will not cover this command: " + whyUnwatched(err)}
	}
	past := j.budget(now).pastLimit
	j.scans.mu.Lock()
	defer j.scans.mu.Unlock()
	j.scans.foreseen = time.Now()
	if len(past) == 0 || cover != nil {
		return nil
	}
	return []string{"undo will not cover the content of " + j.describeFiles(now, past) + ", past its size budget"}
}

func (j *Journal) describeFiles(now snapshot, paths []string) string {
	var size int64
	for _, path := range paths {
		size += now[path].size
	}
	return fmt.Sprintf("%s (%s: %s)", text.Count(len(paths), "file"), text.Size(size), text.SomeOf(j.names(paths), 3))
}

func whyUnwatched(err error) string {
	if errors.Is(err, errTooMany) {
		return fmt.Sprintf("the project has more than %d files and folders that are not ignored", maxScanned)
	}
	return err.Error()
}
