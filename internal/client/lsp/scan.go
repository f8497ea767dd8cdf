package lsp

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"tend/internal/base/volume"
	"tend/internal/files/change"
	"tend/internal/search/walk"
)

// stamp tells whether a file has changed.
type stamp struct {
	size, modified, changed int64
	// digest is set for a file so new that a second write could keep its times.
	digest string
}

// eachFile visits the files below a folder that are not ignored, one at a time.
func eachFile(ctx context.Context, project, folder string, visit func(abs string)) error {
	var mu sync.Mutex
	_, err := walk.Walk(ctx, folder, walk.Options{Project: project}, func() walk.Visitor {
		return func(entry walk.Entry) error {
			switch {
			// Outside a repository, nothing else ignores these.
			case entry.Kind == walk.Dir && slices.Contains([]string{"node_modules", "site-packages"}, entry.Name):
				return filepath.SkipDir
			case entry.Kind == walk.Regular:
				mu.Lock()
				defer mu.Unlock()
				visit(entry.Folder() + entry.Name)
			}
			return nil
		}
	})
	return err
}

type fileEvent struct {
	URI  uri `json:"uri"`
	Type int `json:"type"`
}

// scan returns the stamps of the server's files, and what happened since the last ones.
func (s *Server) scan(ctx context.Context) (map[string]stamp, []fileEvent, error) {
	const created, changed, deleted, coarsestClock = 1, 2, 3, 2 * time.Second
	stamps, recent := map[string]stamp{}, time.Now().Add(-coarsestClock)
	var events []fileEvent
	look := func(path string) {
		if _, seen := stamps[path]; seen || !s.watches(path) {
			return
		}
		info, err := os.Lstat(path)
		if err != nil {
			return
		}
		was, known := s.stamps[path]
		now, digest := stamp{size: info.Size(), modified: info.ModTime().UnixNano()}, ""
		_, now.changed = volume.Identity(info)
		isNew := info.ModTime().After(recent)
		if (isNew || was.digest != "") && now.size <= maxFileSize {
			digest, _ = change.DigestFile(path) // an unreadable file has only its times
		}
		if was.digest != "" {
			now.digest = digest
		}
		if !known {
			events = append(events, fileEvent{uriOf(path), created})
		} else if now != was {
			events = append(events, fileEvent{uriOf(path), changed})
		}
		now.digest = ""
		if isNew {
			now.digest = digest
		}
		stamps[path] = now
	}
	for _, root := range s.files.Roots() {
		if err := eachFile(ctx, s.files.Root, root, look); err != nil {
			return nil, nil, err
		}
	}
	for path := range s.stamps {
		look(path)
		if stamps[path] == (stamp{}) { // it may only be ignored now
			events = append(events, fileEvent{uriOf(path), deleted})
		}
	}
	return stamps, events, nil
}
