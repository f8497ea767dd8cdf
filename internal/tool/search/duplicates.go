package search

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"tend/internal/base/text"
	engine "tend/internal/search"
	"tend/internal/tool"
)

// findDuplicates pages by group.
func findDuplicates(ctx context.Context, env *tool.Env, in findInput, scope scope) (answer tool.Answer[findData], err error) {
	found, err := engine.Duplicates(ctx, scope.Scope, withhold(env, scope.path))
	if err != nil {
		return answer, err
	}
	data := findData{Paths: []string{}, Groups: [][]string{}, skipped: countSkipped(found.Skipped)}
	page := found.Groups[min(in.Offset, len(found.Groups)):]
	var out strings.Builder
	for _, group := range page[:min(len(page), asked(in.Offset, in.Limit, defaultPaths).Limit)] {
		names := make([]string, len(group.Paths))
		for i, path := range group.Paths {
			names[i] = env.Files.Name(filepath.Join(found.Dir, path))
		}
		lines := groupLines(names, group.Size, env.Budget)
		if out.Len() > 0 && out.Len()+len(lines) > env.Budget {
			break
		}
		out.WriteString(lines)
		data.Groups = append(data.Groups, names)
	}
	data.paging = pageOf(in.Offset, len(data.Groups), len(found.Groups))
	notes := skippedNotes(env, found.Dir, found.Skipped, len(found.Groups))
	if found.Empty > 1 {
		notes = append(notes, text.Count(found.Empty, "empty file")+" not compared")
	}
	var spare int64
	for _, group := range found.Groups {
		spare += group.Spare()
	}
	if spare > 0 {
		notes = append(notes, "the spare copies take "+text.Size(spare))
	}
	out.WriteString(footer("duplicate group", in.Offset, data.paging, notes...))
	return tool.Answer[findData]{Text: out.String(), Data: data}, nil
}

func groupLines(names []string, size int64, budget int) string {
	const roomForCount = 32
	var out strings.Builder
	fmt.Fprintf(&out, "%d equal files of %s:\n", len(names), text.Size(size))
	for i, name := range names {
		line := "  " + text.VisibleLine(name) + "\n"
		if out.Len()+len(line) > budget-roomForCount {
			fmt.Fprintf(&out, "  and %d more\n", len(names)-i)
			break
		}
		out.WriteString(line)
	}
	return out.String()
}
