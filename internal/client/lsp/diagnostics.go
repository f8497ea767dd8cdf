package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"tend/internal/base/text"
)

// Severity is how bad a diagnostic is.
type Severity int

// The severities, worst first.
const (
	Error Severity = iota + 1
	Warning
	Information
	Hint
)

func (s Severity) String() string {
	return [...]string{"error", "warning", "note", "hint"}[min(max(s, Error), Hint)-1]
}

// Diagnostic is a problem in a file.
type Diagnostic struct {
	Path     string `json:"-"`
	Range    Range
	Severity Severity
	Message  markup
	// Column counts characters from 1, and Source is the line.
	Column int    `json:"-"`
	Source string `json:"-"`
	// raw goes back to the server with a request for fixes.
	raw json.RawMessage
}

// Text returns the message.
func (d Diagnostic) Text() string { return string(d.Message) }

// Brief returns the message on one line of bounded length.
func (d Diagnostic) Brief() string {
	return text.VisibleLine(text.Clip(text.OneLine(d.Text()), 400))
}

// quietTime is how long a server that publishes in instalments must be silent to count as done.
const quietTime = 400 * time.Millisecond

// Diagnose returns the problems of these files as they are on disk, in order.
func (s *Server) Diagnose(ctx context.Context, paths []string) ([]Diagnostic, error) {
	for _, path := range paths {
		if _, err := s.open(path); err != nil {
			return nil, err
		}
	}
	s.settle(ctx)
	found, err := map[string][]json.RawMessage{}, error(nil)
	if s.inbox.holds(func() bool { return s.inbox.pulls }) {
		err = s.pull(ctx, paths, found)
	} else {
		err = s.awaitPublished(ctx, paths, found)
	}
	var all []Diagnostic
	for path, list := range found {
		for _, raw := range list {
			d := Diagnostic{Path: path, raw: raw}
			if json.Unmarshal(raw, &d) != nil {
				continue
			}
			content := s.opened[path]
			d.Severity, d.Message = max(d.Severity, Error), markup(s.withoutPrivate(strings.TrimSpace(d.Text())))
			d.Column, d.Source = content.Column(d.Range.Start), content.Line(d.Range.Start.Line)
			all = append(all, d)
		}
	}
	order := func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Range.Start.compare(b.Range.Start), cmp.Compare(a.Message, b.Message))
	}
	slices.SortFunc(all, order)
	return slices.CompactFunc(all, func(a, b Diagnostic) bool { return order(a, b) == 0 }), err
}

func (s *Server) pull(ctx context.Context, paths []string, found map[string][]json.RawMessage) error {
	for _, path := range paths {
		var report struct{ Items []json.RawMessage }
		err := s.call(ctx, "textDocument/diagnostic", about(path), &report)
		// One file that is in no build should not hide the others' problems.
		if refused, ok := errors.AsType[*refusal](err); ok {
			report.Items = []json.RawMessage{unchecked(refused.message)}
		} else if err != nil {
			return err
		}
		found[path] = report.Items
	}
	if !s.reportsStatus {
		return nil
	}
	// This kind publishes the compiler's findings apart from its own.
	s.inbox.update(func() { s.inbox.lastNews = time.Now() })
	if !s.inbox.await(ctx, s.conn.DisconnectNotify(), quietTime, s.inbox.idle) {
		return s.interrupted(ctx)
	}
	s.collectPublished(paths, found)
	return nil
}

func unchecked(reason string) json.RawMessage {
	raw, _ := json.Marshal(struct { // text and a number always encode
		Severity Severity `json:"severity"`
		Message  string   `json:"message"`
	}{Warning, "this file could not be checked: " + reason})
	return raw
}

// awaitPublished is for servers that cannot be asked. They owe a report only
// for a file that was just opened, so one that is older than the last change is opened anew.
func (s *Server) awaitPublished(ctx context.Context, paths []string, found map[string][]json.RawMessage) error {
	outdated := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return s.opened[path].openedAt > s.changedAt })
	for _, path := range outdated {
		s.close(path)
	}
	if len(outdated) > 0 {
		// The refusal of an unknown request comes after the empty reports for what was closed.
		_ = s.call(ctx, "$/ping", struct{}{}, nil)
	}
	for _, path := range outdated {
		if _, err := s.open(path); err != nil {
			return err
		}
	}
	reported := func() bool {
		return !slices.ContainsFunc(paths, func(path string) bool {
			report, ok := s.inbox.published[path]
			return !ok || report.Version != 0 && report.Version < s.opened[path].version
		})
	}
	if !s.inbox.holds(reported) && s.inbox.await(ctx, s.conn.DisconnectNotify(), 0, reported) {
		// A first report may be of the syntax alone. A server that is at work on the rest answers afterwards.
		_, _ = s.outline(ctx, paths[len(paths)-1])
		s.inbox.update(func() { s.inbox.lastNews = time.Now() })
	}
	if !s.inbox.await(ctx, s.conn.DisconnectNotify(), quietTime, reported) {
		return s.interrupted(ctx)
	}
	s.collectPublished(paths, found)
	return nil
}

func (s *Server) collectPublished(paths []string, found map[string][]json.RawMessage) {
	s.inbox.mu.Lock()
	defer s.inbox.mu.Unlock()
	for _, path := range paths {
		found[path] = append(found[path], s.inbox.published[path].Diagnostics...)
	}
}
