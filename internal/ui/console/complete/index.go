package complete

import (
	"context"
	"io/fs"
	"sync"
	"time"

	"tend/internal/search/walk"
)

// mostPaths bounds the index's memory.
const mostPaths = 1_000_000

// Index is the project's paths, gathered in the background from the first
// search on. A search takes what is there and never waits for the rest.
type Index struct {
	// Root is the project, and Home what ~ stands for.
	Root, Home string

	mu sync.Mutex
	// found only grows during a scan, so a slice of it can be read without the lock.
	// earlier is the last whole scan, which serves until the next is done.
	found, earlier []string
	scanning       bool
	freshUntil     time.Time
}

// Refresh starts a scan, unless one is running or has just ended.
func (x *Index) Refresh(ctx context.Context) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.scanning || time.Now().Before(x.freshUntil) {
		return
	}
	x.earlier = x.found
	x.found = nil
	x.scanning = true
	go x.scan(ctx)
}

func (x *Index) scan(ctx context.Context) {
	began := time.Now()
	// What cannot be listed is simply not offered.
	_, _ = walk.Walk(ctx, x.Root, walk.Options{Project: x.Root}, func() walk.Visitor { return x.add })
	x.mu.Lock()
	defer x.mu.Unlock()
	// A large tree is scanned again less often.
	x.earlier = nil
	x.scanning = false
	x.freshUntil = time.Now().Add(20 * time.Since(began))
}

func (x *Index) add(entry walk.Entry) error {
	path := entry.Path()
	if entry.Kind == walk.Dir {
		path += "/"
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.found = append(x.found, path)
	if len(x.found) >= mostPaths {
		return fs.SkipAll
	}
	return nil
}

func (x *Index) paths() (paths []string, partial bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if len(x.earlier) > len(x.found) {
		return x.earlier, x.scanning
	}
	return x.found, x.scanning
}
