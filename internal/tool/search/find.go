package search

import (
	"context"
	"path/filepath"
	"strings"

	"tend/internal/base/text"
	"tend/internal/files/workspace"
	engine "tend/internal/search"
	"tend/internal/tool"
)

const defaultPaths = 1000

type findInput struct {
	Pattern    string `json:"pattern" min:"1"`
	Path       string `json:"path,omitempty"`
	NoIgnore   bool   `json:"no_ignore,omitempty" unlisted:""`
	Duplicates bool   `json:"duplicates,omitempty" unlisted:"" jsonschema:"list only files of equal content, in groups"`
	Offset     int    `json:"offset,omitempty" min:"0" unlisted:""`
	Limit      int    `json:"limit,omitempty" min:"0" unlisted:""`
}

type findData struct {
	Paths  []string   `json:"paths"`
	Groups [][]string `json:"groups,omitzero" jsonschema:"with duplicates: files of equal content, those that waste most room first"`
	paging
	skipped
}

func findTool() *tool.Tool {
	return tool.Reader(tool.Spec{
		Name: "find", Aliases: []string{"file_glob"}, Core: true, Organize: true,
		Description: "Find files by glob: *.go (any depth), src/**/*.{ts,js}.",
	}, find)
}

func find(ctx context.Context, env *tool.Env, in findInput) (answer tool.Answer[findData], err error) {
	access := workspace.Look
	if in.Duplicates {
		access = workspace.Read
	}
	path, err := env.Files.Existing(in.Path, access)
	if err != nil {
		return answer, err
	}
	scope, err := scopeOf(env, path, access, in.Pattern, in.NoIgnore)
	if err != nil {
		return answer, err
	}
	if in.Duplicates {
		return findDuplicates(ctx, env, in, scope)
	}
	found, err := engine.Find(ctx, scope.Scope, asked(in.Offset, in.Limit, defaultPaths))
	if err != nil {
		return answer, err
	}
	data := findData{Paths: []string{}, skipped: countSkipped(found.Skipped)}
	var out strings.Builder
	for _, path := range found.Paths {
		name := env.Files.Name(filepath.Join(found.Dir, path))
		line := text.VisibleLine(name) + "\n"
		if out.Len() > 0 && out.Len()+len(line) > env.Budget {
			break
		}
		out.WriteString(line)
		data.Paths = append(data.Paths, name)
	}
	data.paging = pageOf(in.Offset, len(data.Paths), found.Total)
	notes := skippedNotes(env, found.Dir, found.Skipped, found.Total)
	if found.Total == 0 {
		notes = append(notes, scope.globStart...)
	}
	out.WriteString(footer("matching file", in.Offset, data.paging, notes...))
	return tool.Answer[findData]{Text: out.String(), Data: data}, nil
}
