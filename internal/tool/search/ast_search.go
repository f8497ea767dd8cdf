package search

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/text"
	"tend/internal/files/workspace"
	"tend/internal/search/ast"
	"tend/internal/tool"
)

const defaultSyntaxMatches = 50

type astInput struct {
	Pattern  string `json:"pattern" min:"1" jsonschema:"valid code; $A is one node, $$$A any number"`
	Language string `json:"language,omitempty" jsonschema:"such as go or python; default: each file's own"`
	Selector string `json:"selector,omitempty" jsonschema:"a tree-sitter node kind: match only that part of the pattern"`
	Path     string `json:"path,omitempty"`
	Glob     string `json:"glob,omitempty" jsonschema:"files, as in find"`
	NoIgnore bool   `json:"no_ignore,omitempty"`
	Offset   int    `json:"offset,omitempty" min:"0"`
	Limit    int    `json:"limit,omitempty" min:"0"`
}

type astData struct {
	Matches []astMatch `json:"matches"`
	paging
	skipped
	TooLarge int      `json:"too_large,omitempty" jsonschema:"files skipped for their size"`
	Unparsed []string `json:"unparsed,omitempty" jsonschema:"languages in which the pattern is not valid"`
}

type astMatch struct {
	Path     string            `json:"path"`
	Line     int               `json:"line"`
	Column   int               `json:"column"`
	EndLine  int               `json:"end_line"`
	Text     string            `json:"text"`
	Captures map[string]string `json:"captures,omitempty"`
}

func astSearchTool() *tool.Tool {
	return tool.Reader(tool.Spec{
		Name:        "ast_search",
		Description: "Find code by its syntax, whatever the layout, never in comments or strings. Such as errors.New($A) or if $C { return $$$ }. Gives each match and what it captured.",
		Health:      tool.NeedsProgram(ast.Program, "Install it with `npm install -g @ast-grep/cli` or `brew install ast-grep`."),
	}, astSearch)
}

func astSearch(ctx context.Context, env *tool.Env, in astInput) (answer tool.Answer[astData], err error) {
	path, err := env.Files.Existing(in.Path, workspace.Read)
	if err != nil {
		return answer, err
	}
	scope, err := scopeOf(env, path, workspace.Read, in.Glob, in.NoIgnore)
	if err != nil {
		return answer, err
	}
	ctx, cancel := context.WithTimeout(ctx, programTimeout)
	defer cancel()
	query := ast.Query{Pattern: in.Pattern, Selector: in.Selector, Language: in.Language, Withhold: withhold(env, scope.path)}
	found, err := ast.Search(ctx, env.Programs, scope.Scope, query, asked(in.Offset, in.Limit, defaultSyntaxMatches))
	if err != nil {
		return answer, explainTimeout(err, ast.Program)
	}
	data := astData{Matches: []astMatch{}, skipped: countSkipped(found.Skipped), TooLarge: found.TooLarge, Unparsed: found.Unparsed}
	var out strings.Builder
	for _, m := range found.Matches {
		match := astMatch{env.Files.Name(filepath.Join(found.Dir, m.Path)), m.Line, m.Column, m.EndLine, m.Text, m.Captures}
		lines := match.format()
		if out.Len() > 0 && out.Len()+len(lines) > env.Budget {
			break
		}
		out.WriteString(lines)
		data.Matches = append(data.Matches, match)
	}
	notes := append(skippedNotes(env, found.Dir, found.Skipped, found.Total), scope.globNotes(ctx, found.Total)...)
	if found.TooLarge > 0 {
		notes = append(notes, fmt.Sprintf("%s over %s skipped", text.Count(found.TooLarge, "file"), text.Size(ast.MaxFileBytes)))
	}
	if len(found.DataLanguages) > 0 {
		notes = append(notes, "not searched unless given as language: "+strings.Join(found.DataLanguages, ", "))
	}
	if found.Total == 0 && found.OtherKinds > 0 {
		notes = append(notes, text.Count(found.OtherKinds, "file")+" of another kind skipped")
	}
	if len(found.Unparsed) > 0 {
		notes = append(notes, "the pattern is not valid "+strings.Join(found.Unparsed, " or "))
	}
	data.paging = pageOf(in.Offset, len(data.Matches), found.Total)
	out.WriteString(footer("result", in.Offset, data.paging, notes...))
	return tool.Answer[astData]{Text: out.String(), Data: data}, nil
}

func (m astMatch) format() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s:%d:%s\n", text.VisibleLine(m.Path), m.Line, strings.ReplaceAll(m.Text, "\n", "\n  "))
	for _, name := range slices.Sorted(maps.Keys(m.Captures)) {
		fmt.Fprintf(&out, "  $%s = %s\n", name, strings.ReplaceAll(m.Captures[name], "\n", "\n    "))
	}
	return out.String()
}
