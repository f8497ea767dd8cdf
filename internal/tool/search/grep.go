package search

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/workspace"
	engine "tend/internal/search"
	"tend/internal/tool"
)

const (
	defaultMatches = 100
	maxContext     = 1000
)

type grepInput struct {
	Pattern    string `json:"pattern" min:"1"`
	Path       string `json:"path,omitempty"`
	Glob       string `json:"glob,omitempty" jsonschema:"files, as in find"`
	Literal    bool   `json:"literal,omitempty"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	Context    int    `json:"context,omitempty" min:"0" jsonschema:"lines around"`
	NoIgnore   bool   `json:"no_ignore,omitempty"`
	Documents  *bool  `json:"documents,omitempty"`
	Encoding   string `json:"encoding,omitempty"`
	Offset     int    `json:"offset,omitempty" min:"0"`
	Limit      int    `json:"limit,omitempty" min:"0"`
}

type grepData struct {
	Matches []grepMatch `json:"matches"`
	Files   int         `json:"files" jsonschema:"all files that have a match"`
	paging
	skipped
}

type grepMatch struct {
	Path    string   `json:"path"`
	Section string   `json:"section,omitempty" jsonschema:"the selector of a document's page or sheet, in which line counts"`
	Line    int      `json:"line"`
	Text    string   `json:"text" jsonschema:"the line, or the part of a long one around the match"`
	At      string   `json:"at,omitempty" jsonschema:"the selector that reads that part"`
	Before  []string `json:"before,omitempty" jsonschema:"context that no earlier match shows"`
	After   []string `json:"after,omitempty"`
}

func grepTool() *tool.Tool {
	return tool.Reader(tool.Spec{
		Name: "grep", Aliases: []string{"file_grep"}, Core: true, Organize: true,
		Description: "Search files, PDF and Office too, for lines that match an RE2 regex. Gives path:line:text. Obeys .gitignore.",
	}, grep)
}

func grep(ctx context.Context, env *tool.Env, in grepInput) (answer tool.Answer[grepData], err error) {
	if in.Context > maxContext {
		return answer, fault.New(fault.TooLarge, "context is over the limit of %d lines. Use read for more of a file.", maxContext)
	}
	path, err := env.Files.Existing(in.Path, workspace.Read)
	if err != nil {
		return answer, explainSelector(env, in.Path, err)
	}
	scope, err := scopeOf(env, path, workspace.Read, in.Glob, in.NoIgnore)
	if err != nil {
		return answer, err
	}
	query := engine.Query{
		Pattern: in.Pattern, Literal: in.Literal, IgnoreCase: in.IgnoreCase, Context: in.Context,
		Encoding: in.Encoding, Withhold: withhold(env, scope.path),
	}
	extracted := &documents{env: env}
	if in.Documents == nil || *in.Documents {
		query.Documents = extracted
	}
	found, err := engine.Grep(ctx, scope.Scope, query, asked(in.Offset, in.Limit, defaultMatches))
	if err != nil {
		return answer, err
	}
	page := grepPage{budget: env.Budget, separate: in.Context > 0, matches: []grepMatch{}}
	left := found.Skipped
	for _, m := range found.Matches {
		if !m.Extracted && !utf8.ValidString(m.Text) && !slices.Contains(left.NotUTF8, m.Path) {
			left.NotUTF8 = append(left.NotUTF8, m.Path)
		}
		name := env.Files.Name(filepath.Join(found.Dir, m.Path))
		if !page.add(grepMatch{name, m.Section, m.Line, text.Valid(m.Text), selectorOf(m), valid(m.Before), valid(m.After)}) {
			break
		}
	}
	data := grepData{page.matches, found.Files, pageOf(in.Offset, len(page.matches), found.Total), countSkipped(left)}
	notes := slices.Concat(skippedNotes(env, found.Dir, left, found.Total), extracted.notes(), scope.globNotes(ctx, found.Total))
	page.out.WriteString(footer("matching line", in.Offset, data.paging, notes...))
	return tool.Answer[grepData]{Text: page.out.String(), Data: data}, nil
}

// selectorOf returns what read takes for the part that is shown of a long line.
func selectorOf(m engine.Match) string {
	switch {
	case m.Cut == text.Span{}:
		return ""
	case m.Extracted:
		return fmt.Sprintf("%d:bytes=%d-", m.Line, m.Cut.Start)
	default:
		return fmt.Sprintf("bytes=%d-%d", m.Cut.Start, m.Cut.End-1)
	}
}

// explainSelector keeps a path that read takes, such as a.zip:f.txt, from being called missing.
func explainSelector(env *tool.Env, typed string, err error) error {
	if name, selected, found := env.Split(typed); found && selected != "" && fault.Is(err, fault.NotFound) {
		return fault.New(fault.Unsupported, "grep takes whole files and folders, and does not enter archives. Name %s alone, or use read for a part of it.", text.VisibleLine(name))
	}
	return err
}

func valid(lines []string) []string {
	for i, line := range lines {
		lines[i] = text.Valid(line)
	}
	return lines
}

// grepPage lays matches out as grep does, within a budget.
type grepPage struct {
	budget   int
	separate bool // put -- between lines that are not neighbours
	matches  []grepMatch
	out      strings.Builder
}

// add reports whether there was room for all of m. The first match is always
// taken, with less context if need be, so that paging gets somewhere.
func (p *grepPage) add(m grepMatch) bool {
	lines := m.format()
	if p.separate && len(p.matches) > 0 {
		if last := p.matches[len(p.matches)-1]; last.Path != m.Path || last.Section != m.Section || last.Line+len(last.After)+1 < m.Line-len(m.Before) {
			lines = "--\n" + lines
		}
	}
	fits := p.out.Len()+len(lines) <= p.budget
	if !fits && len(p.matches) > 0 {
		return false
	}
	for len(lines) > p.budget && len(m.Before)+len(m.After) > 0 {
		keep := max(len(m.Before), len(m.After)) * 3 / 4
		m.Before, m.After = m.Before[max(len(m.Before)-keep, 0):], m.After[:min(len(m.After), keep)]
		lines = fmt.Sprintf("[context cut to %s to fit; use read for more]\n", text.Count(keep, "line")) + m.format()
	}
	p.matches = append(p.matches, m)
	p.out.WriteString(lines)
	return fits
}

func (m grepMatch) format() string {
	var out strings.Builder
	name := text.VisibleLine(m.Path)
	if m.Section != "" {
		name += ":" + text.VisibleLine(m.Section)
	}
	for i, line := range m.Before {
		fmt.Fprintf(&out, "%s-%d-%s\n", name, m.Line-len(m.Before)+i, line)
	}
	fmt.Fprintf(&out, "%s:%d:%s", name, m.Line, m.Text)
	if m.At != "" {
		fmt.Fprintf(&out, " [at :%s]", m.At)
	}
	out.WriteByte('\n')
	for i, line := range m.After {
		fmt.Fprintf(&out, "%s-%d-%s\n", name, m.Line+1+i, line)
	}
	return out.String()
}
