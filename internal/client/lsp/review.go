package lsp

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"tend/internal/base/text"
	"tend/internal/files/change"
)

// The bounds of one review.
const (
	reviewedFiles   = 30
	reviewedSymbols = 20
	reviewedErrors  = 10
	// maxLapses keeps a slow or hanging server from delaying every change.
	maxLapses = 3
)

// Review takes the errors around a change that is about to be made. The
// function that it returns, called afterwards, words those that are new. Both
// ask only servers that run already, and wait no longer than the setting.
func (p *Pool) Review(ctx context.Context, items []change.Item) func(context.Context) string {
	var reviews []*review
	for _, server := range p.Servers() {
		own := slices.DeleteFunc(slices.Clone(items), func(item change.Item) bool {
			return !server.handles(item.From) && !server.handles(item.To)
		})
		if len(own) > 0 && p.settings.Wait > 0 && server.lapses.Load() < maxLapses {
			reviews = append(reviews, &review{Server: server, items: own[:min(len(own), reviewedFiles)], partial: len(own) > reviewedFiles})
		}
	}
	each := func(ctx context.Context, step func(*review, context.Context) error) {
		ctx, cancel := context.WithTimeout(ctx, time.Duration(p.settings.Wait)*time.Second)
		defer cancel()
		var all sync.WaitGroup
		for _, r := range reviews {
			all.Go(func() { r.err = r.withTurn(ctx, func(ctx context.Context) error { return step(r, ctx) }) })
		}
		all.Wait()
	}
	each(ctx, (*review).before)
	return func(ctx context.Context) string {
		each(ctx, (*review).after)
		var out strings.Builder
		for _, r := range reviews {
			out.WriteString(r.String())
			if r.err == nil {
				r.lapses.Store(0)
			} else if r.lapses.Add(1) == maxLapses {
				out.WriteString("[" + r.Name + " is too slow for this, and checks no more changes until the lsp tool is used]\n")
			}
		}
		return out.String()
	}
}

// review is one server's part in judging a change.
type review struct {
	*Server
	items []change.Item
	// users are other files that refer to what changes.
	users []string
	// compared is set if old is known; partial if some files were left out.
	compared, partial bool
	old, added        []Diagnostic
	err               error
}

// errorsIn skips what is gone, private or too large.
func (r *review) errorsIn(ctx context.Context, paths []string) ([]Diagnostic, error) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || !r.handles(path) || !r.readable(path) {
			return true
		}
		_, err := r.open(path)
		return err != nil
	})
	found, err := r.Diagnose(ctx, paths)
	return slices.DeleteFunc(found, func(d Diagnostic) bool { return d.Severity != Error }), err
}

func (r *review) before(ctx context.Context) (err error) {
	var paths []string
	for _, item := range r.items {
		paths = append(paths, item.From)
	}
	r.old, err = r.errorsIn(ctx, paths)
	if err != nil {
		return err
	}
	r.compared = true
	users := slices.DeleteFunc(r.findUsers(ctx), func(path string) bool { return slices.Contains(paths, path) })
	r.partial = r.partial || len(users) > reviewedFiles
	users = users[:min(len(users), reviewedFiles)]
	theirs, err := r.errorsIn(ctx, users)
	if err != nil || ctx.Err() != nil {
		r.partial = true
		return err
	}
	r.users, r.old = users, append(r.old, theirs...)
	return nil
}

// findUsers returns the files that refer to the declarations which the change touches.
func (r *review) findUsers(ctx context.Context) []string {
	var touched []Symbol
	var users []string
	for _, item := range r.items {
		if isHeader(item.From) { // the server knows no file that is not open
			for path := range r.mentions(ctx, filepath.Base(item.From)) {
				users = append(users, path)
			}
			continue
		}
		file := r.opened[item.From]
		if file == nil || !r.offers("referencesProvider") {
			continue
		}
		symbols, _ := r.outline(ctx, item.From) // then the file is judged alone
		touches := touchesOf(item, file.Text)
		touched = append(touched, slices.DeleteFunc(symbols, func(symbol Symbol) bool { return symbol.Local || !touches(symbol.Extent) })...)
	}
	r.partial = r.partial || len(touched) > reviewedSymbols
	for _, symbol := range touched[:min(len(touched), reviewedSymbols)] {
		places, _ := r.references(ctx, symbol.Place) // not every symbol has any
		for _, place := range places {
			users = append(users, place.Path)
		}
	}
	slices.Sort(users)
	return slices.Compact(users)
}

// touchesOf returns a test of whether an item changes a part of its file.
func touchesOf(item change.Item, was *Text) func(Range) bool {
	if item.Leaves() || item.After == nil || item.After.Data == nil {
		return func(Range) bool { return true }
	}
	now, _ := text.Decode(item.After.Data, item.After.Encoding) // what is no text has lost every line
	edits := text.Diff(text.Lines(string(was.Body)), text.Lines(string(now.Body)))
	return func(extent Range) bool {
		for _, edit := range edits {
			if edit.Old.Start <= extent.End.Line && edit.Old.End > extent.Start.Line {
				return true
			}
		}
		return false
	}
}

func (r *review) after(ctx context.Context) error {
	var paths []string
	moved := map[string]string{}
	for _, item := range r.items {
		paths, moved[item.From] = append(paths, item.To), item.To
	}
	for i, d := range r.old {
		r.old[i].Path = cmp.Or(moved[d.Path], d.Path)
	}
	now, err := r.errorsIn(ctx, append(paths, r.users...))
	r.added = subtract(now, r.old)
	if !r.compared {
		r.added = slices.DeleteFunc(r.added, r.isOnOldLine)
	}
	return err
}

func (r *review) isOnOldLine(d Diagnostic) bool {
	return slices.ContainsFunc(r.items, func(item change.Item) bool {
		return item.To == d.Path && item.Before != nil && (item.Before.Data == nil || bytes.Contains(item.Before.Data, []byte(d.Source)))
	})
}

// subtract drops each old error once. Lines move, so an error is known by its
// message and, where several share that, by the text of its line.
func subtract(now, old []Diagnostic) []Diagnostic {
	type key struct{ path, message, line string }
	// A message may cite a line, as in "redeclared at a.go:12".
	cited := regexp.MustCompile(`:\d+`)
	byMessage := func(d Diagnostic) key { return key{d.Path, cited.ReplaceAllString(d.Text(), ""), ""} }
	byLine := func(d Diagnostic) key { return key{d.Path, byMessage(d).message, strings.TrimSpace(d.Source)} }
	unmatched := map[key]int{}
	for _, d := range old {
		unmatched[byMessage(d)]++
		if byLine(d) != byMessage(d) {
			unmatched[byLine(d)]++
		}
	}
	now = slices.DeleteFunc(now, func(d Diagnostic) bool {
		if byLine(d) == byMessage(d) || unmatched[byLine(d)] == 0 {
			return false
		}
		unmatched[byLine(d)]--
		unmatched[byMessage(d)]--
		return true
	})
	return slices.DeleteFunc(now, func(d Diagnostic) bool {
		unmatched[byMessage(d)]--
		return unmatched[byMessage(d)] >= 0
	})
}

func (r *review) String() string {
	var out strings.Builder
	what := text.Count(len(r.added), "new error")
	if !r.compared {
		what = text.Count(len(r.added), "error") + " in the new lines"
	}
	switch {
	case len(r.added) > 0:
		fmt.Fprintf(&out, "%s reports %s:\n", r.Name, what)
	case r.err != nil && !r.alive():
		return "[" + r.Name + " has ended, so this change was not checked]\n"
	case r.err != nil || r.unsettled || !r.compared:
		return "[" + r.Name + " has not checked this change yet; the lsp tool's diagnostics waits for it]\n"
	case r.partial:
		return "[" + r.Name + " reports no new errors, but did not check every file]\n"
	default:
		return "[" + r.Name + " reports no new errors]\n"
	}
	for _, d := range r.added[:min(len(r.added), reviewedErrors)] {
		fmt.Fprintf(&out, "%s:%d:%d: %s\n", text.VisibleLine(r.files.Name(d.Path)), d.Range.Start.Line+1, d.Column, d.Brief())
	}
	if more := len(r.added) - reviewedErrors; more > 0 {
		fmt.Fprintf(&out, "[and %d more; the lsp tool's diagnostics lists them]\n", more)
	}
	return out.String()
}
