package lsp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
)

// keptOpen is how many files stay open between pieces of work.
const keptOpen = 40

// openFile is a file whose text the server has from tend.
type openFile struct {
	*Text
	// These are readings of the server's clock.
	openedAt, version, used int
}

// sync tells the server what has changed on disk, and reports whether anything has.
func (s *Server) sync(ctx context.Context) (bool, error) {
	stamps, events, err := s.scan(ctx)
	if err != nil {
		return false, err
	}
	before := s.changedAt
	if s.stamps != nil && len(events) > 0 {
		s.changedAt = s.tick()
		s.notify("workspace/didChangeWatchedFiles", struct {
			Changes []fileEvent `json:"changes"`
		}{events})
	}
	if s.stamps == nil || len(events) > 0 {
		s.private = slices.DeleteFunc(slices.Collect(maps.Keys(stamps)), func(path string) bool { return !s.files.IsPrivate(path) })
	}
	s.stamps = stamps
	for path, file := range s.opened {
		now, err := ReadText(path)
		if err != nil {
			s.close(path)
		} else if !bytes.Equal(now.Body, file.Body) {
			s.changedAt = s.tick()
			s.change(path, now)
		} else {
			file.Text = now
		}
	}
	return s.changedAt != before, nil
}

func (s *Server) tick() int {
	s.clock++
	return s.clock
}

func (s *Server) change(path string, now *Text) {
	type whole struct {
		Text string `json:"text"`
	}
	file := s.opened[path]
	file.Text, file.version = now, s.tick()
	s.forgetPublished(path)
	s.notify("textDocument/didChange", struct {
		Document document `json:"textDocument"`
		Changes  []whole  `json:"contentChanges"`
	}{document{URI: uriOf(path), Version: file.version}, []whole{{now.sent()}}})
	// Some servers run the compiler only for a save.
	var wanted struct{ Save json.RawMessage }
	if json.Unmarshal(s.capabilities["textDocumentSync"], &wanted) == nil && wanted.Save != nil && string(wanted.Save) != "false" {
		s.notify("textDocument/didSave", about(path))
	}
}

// open gives the server a file whose path has passed the rules.
func (s *Server) open(path string) (*Text, error) {
	if file := s.opened[path]; file != nil {
		file.used = s.tick()
		return file.Text, nil
	}
	content, err := ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.files.Name(path), err)
	}
	now := s.tick()
	s.opened[path] = &openFile{Text: content, openedAt: now, version: now, used: now}
	s.forgetPublished(path)
	s.notify("textDocument/didOpen", documentParams{document{uriOf(path), now, s.languageOf(path), new(content.sent())}})
	return content, nil
}

// forgetPublished makes way for the diagnostics of a new version. Where there
// are also diagnostics on request, these are a compiler's, which may not run again.
func (s *Server) forgetPublished(path string) {
	s.inbox.update(func() {
		if !s.inbox.pulls {
			delete(s.inbox.published, path)
		}
	})
}

func (s *Server) close(path string) {
	delete(s.opened, path)
	s.notify("textDocument/didClose", about(path))
}

func (s *Server) closeUnused() {
	paths := slices.SortedFunc(maps.Keys(s.opened), func(a, b string) int { return cmp.Compare(s.opened[b].used, s.opened[a].used) })
	for _, path := range paths[min(keptOpen, len(paths)):] {
		s.close(path)
	}
}

// mentions yields the server's files that have a word, in order.
func (s *Server) mentions(ctx context.Context, word string) iter.Seq2[string, *Text] {
	return func(yield func(string, *Text) bool) {
		for _, path := range slices.Sorted(maps.Keys(s.stamps)) {
			if ctx.Err() != nil || !s.handles(path) || s.files.IsPrivate(path) {
				continue
			}
			if content, err := ReadText(path); err == nil && len(occurrences(content.Body, word)) > 0 && !yield(path, content) {
				return
			}
		}
	}
}

// prepareFor comes before a question about the whole project. It opens the files
// that have a word, where the server might otherwise overlook or misread them.
func (s *Server) prepareFor(ctx context.Context, word string) {
	const most = 200
	var opened []string
	s.unopened = 0
	for path, content := range s.mentions(ctx, word) {
		if s.indexes && content.isPlain() {
			continue
		}
		if len(opened) == most {
			s.unopened++
		} else if _, err := s.open(path); err == nil {
			opened = append(opened, path)
		}
	}
	// An answer about a file means that the server has taken it in.
	for _, path := range opened {
		_, _ = s.outline(ctx, path) // the request that follows reports any trouble
	}
	s.settle(ctx)
}
