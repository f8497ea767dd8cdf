package read

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"tend/internal/base/text"
	"tend/internal/client/remote"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

const defaultEntries = 1000

type lsInput struct {
	Path   string `json:"path,omitempty"`
	Offset int    `json:"offset,omitempty" min:"0" unlisted:""`
	Limit  int    `json:"limit,omitempty" min:"0" unlisted:""`
}

type lsData struct {
	Entries    []string `json:"entries" jsonschema:"names, with / after folders"`
	Total      int      `json:"total"`
	Truncated  bool     `json:"truncated"`
	NextOffset int      `json:"next_offset,omitempty"`
}

func lsTool() *tool.Tool {
	return tool.Reader(tool.Spec{
		Name: "ls", Aliases: []string{"file_list"}, Core: true, Organize: true,
		Description: "List a folder.",
	}, list)
}

func list(ctx context.Context, env *tool.Env, in lsInput) (tool.Answer[lsData], error) {
	names, err := entriesAt(ctx, env, in.Path)
	if err != nil {
		return tool.Answer[lsData]{}, err
	}
	data := lsData{Entries: []string{}, Total: len(names)}
	var out strings.Builder
	for _, name := range names[min(in.Offset, len(names)):] {
		line := text.VisibleLine(name) + "\n"
		if len(data.Entries) == cmp.Or(in.Limit, defaultEntries) || out.Len() > 0 && out.Len()+len(line) > env.Budget {
			data.Truncated, data.NextOffset = true, in.Offset+len(data.Entries)
			fmt.Fprintf(&out, "[%d of %d entries; more with offset %d]\n", len(data.Entries), data.Total, data.NextOffset)
			break
		}
		out.WriteString(line)
		data.Entries = append(data.Entries, name)
	}
	if len(names) == 0 {
		out.WriteString("[empty folder]\n")
	} else if out.Len() == 0 {
		fmt.Fprintf(&out, "[offset %d is past the last of %d entries]\n", in.Offset, data.Total)
	}
	return tool.Answer[lsData]{Text: out.String(), Data: data}, nil
}

// entriesAt lists a folder on this machine or another.
func entriesAt(ctx context.Context, env *tool.Env, typed string) ([]string, error) {
	if address, ok := tool.RemoteAddress(typed); ok {
		file, err := env.Machines.Open(ctx, env.Net, remote.Request{Addresses: []string{address}, Verb: "list"})
		if err != nil {
			return nil, err
		}
		return file.Entries(ctx)
	}
	path, err := env.Files.Existing(typed, workspace.Look)
	if err != nil {
		return nil, err
	}
	return entriesOf(path)
}

// entriesOf returns a folder's names in order, with / after folders. A file lists as itself.
func entriesOf(path workspace.Path) ([]string, error) {
	if !path.Info.IsDir() {
		return []string{path.Name}, nil
	}
	entries, err := os.ReadDir(path.Abs)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
		if entry.IsDir() {
			names[i] += "/"
		}
	}
	return names, nil
}
