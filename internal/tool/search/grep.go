package search

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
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
	Glob       string `json:"glob,omitempty"`
	Output     string `json:"output,omitempty" enum:"grouped,lines,files,count,matches"`
	Before     int    `json:"before,omitempty" min:"0"`
	After      int    `json:"after,omitempty" min:"0"`
	Context    int    `json:"context,omitempty" min:"0" jsonschema:"lines around" unlisted:""`
	Literal    bool   `json:"literal,omitempty" unlisted:""`
	IgnoreCase bool   `json:"ignore_case,omitempty" unlisted:""`
	NoIgnore   bool   `json:"no_ignore,omitempty" unlisted:""`
	Documents  *bool  `json:"documents,omitempty" unlisted:""`
	Encoding   string `json:"encoding,omitempty" unlisted:""`
	Offset     int    `json:"offset,omitempty" min:"0" unlisted:""`
	Limit      int    `json:"limit,omitempty" min:"0" unlisted:""`
}

func (in grepInput) output(env *tool.Env) string {
	if env.InConversation {
		return cmp.Or(in.Output, asGrouped)
	}
	return cmp.Or(in.Output, asLines)
}

func (in grepInput) wantsDocuments() bool { return in.Documents == nil || *in.Documents }

func (in grepInput) query(output string) engine.Query {
	query := engine.Query{
		Pattern: in.Pattern, Literal: in.Literal, IgnoreCase: in.IgnoreCase, Encoding: in.Encoding,
		PerFile: output == asFiles || output == asCount, Parts: output == asMatches,
	}
	if output == asLines || output == asGrouped {
		query.Context, query.Before, query.After = in.Context, in.Before, in.After
	}
	return query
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
	Count   int      `json:"count,omitempty" jsonschema:"the file's matching lines, where only its first is given"`
	Parts   []string `json:"parts,omitempty" jsonschema:"the matched text, for the output matches"`

	// abs is the file, unless the line is in a document's text.
	abs     string
	partial bool
}

func grepTool() *tool.Tool {
	return tool.Reader(tool.Spec{
		Name: "grep", Aliases: []string{"file_grep"}, Core: true, Organize: true,
		Description: "Search files and documents by RE2 regex; (?i) ignores case.",
	}, grep)
}

func grep(ctx context.Context, env *tool.Env, in grepInput) (answer tool.Answer[grepData], err error) {
	if max(in.Context, in.Before, in.After) > maxContext {
		return answer, fault.New(fault.TooLarge, "context is over the limit of %d lines. Use read for more of a file.", maxContext)
	}
	path, inside, isArchive, err := locate(env, in.Path)
	if err != nil {
		return answer, err
	}
	scope, err := scopeOf(env, path, workspace.Read, in.Glob, in.NoIgnore)
	if err != nil {
		return answer, err
	}
	output := in.output(env)
	query := in.query(output)
	query.Withhold = withhold(env, scope.path)
	if env.Redact != nil { // a piece of a secret would not be recognised in the result
		query.Indivisible = func(line string) bool { return env.Redact(line) != line }
	}
	extracted := &documents{env: env}
	defer extracted.trim()
	archived := &entries{documents: extracted, in: in, inside: inside}
	if isArchive {
		archived.keeps, err = scope.Filter()
		if err != nil {
			return answer, err
		}
		scope.Glob = ""
		query.Documents = archived
	} else if in.wantsDocuments() {
		query.Documents = extracted
	}
	found, err := engine.Grep(ctx, scope.Scope, query, asked(in.Offset, in.Limit, defaultMatches))
	if err != nil {
		return answer, err
	}
	page := grepPage{budget: env.Budget, output: output, separate: query.Context+query.Before+query.After > 0, matches: []grepMatch{}}
	left := found.Skipped
	left.Binary += archived.left.Binary
	left.Withheld += archived.left.Withheld
	for _, m := range found.Matches {
		if !m.Extracted && !utf8.ValidString(m.Text) && !slices.Contains(left.NotUTF8, m.Path) {
			left.NotUTF8 = append(left.NotUTF8, m.Path)
		}
		if !page.add(matchOf(env, found.Dir, m)) {
			break
		}
	}
	noun, total := "matching line", found.Total
	if query.PerFile {
		noun, total = "matching file", found.Files
	}
	paged := pageOf(in.Offset, len(page.matches), total)
	data := grepData{page.matches, found.Files, paged, countSkipped(left)}
	data.Total = found.Total
	notes := slices.Concat(skippedNotes(env, found.Dir, left, found.Total), extracted.notes(), scope.globNotes(ctx, found.Total))
	page.out.WriteString(footer(noun, in.Offset, paged, notes...))
	return tool.Answer[grepData]{Text: page.out.String(), Data: data}, nil
}

func matchOf(env *tool.Env, dir string, m engine.Match) grepMatch {
	abs := filepath.Join(dir, m.Path)
	match := grepMatch{
		Path: env.Files.Name(abs), Section: m.Section, Line: m.Line, Text: text.Valid(m.Text), At: selectorOf(m),
		Before: valid(m.Before), After: valid(m.After), Count: m.InFile, Parts: valid(m.Parts), partial: m.Partial,
	}
	if m.Entry != "" {
		match.Path += ":" + text.Valid(m.Entry)
	}
	if !m.Extracted {
		match.abs = abs
	}
	return match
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

func valid(lines []string) []string {
	for i, line := range lines {
		lines[i] = text.Valid(line)
	}
	return lines
}

// Documents returns what lets another tool see the words of documents as grep does.
func Documents(env *tool.Env) engine.Extractor { return &documents{env: env} }
