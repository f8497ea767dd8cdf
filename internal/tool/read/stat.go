package read

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/format/media"
	"tend/internal/tool"
)

type statInput struct {
	Paths  []string `json:"paths,omitempty"`
	Glob   string   `json:"glob,omitempty" jsonschema:"instead of paths; matched from the project root"`
	Offset int      `json:"offset,omitempty" min:"0"`
	Limit  int      `json:"limit,omitempty" min:"0"`
}

type statData struct {
	Entries    []statEntry `json:"entries"`
	Total      int         `json:"total"`
	Truncated  bool        `json:"truncated"`
	NextOffset int         `json:"next_offset,omitempty"`
}

type statEntry struct {
	Path     string       `json:"path"`
	Kind     string       `json:"kind" jsonschema:"file, folder, link, or the kind of a special file"`
	Size     int64        `json:"size" jsonschema:"a file's bytes"`
	Mode     string       `json:"mode" jsonschema:"in octal"`
	Modified string       `json:"modified" jsonschema:"RFC 3339, in local time"`
	Target   string       `json:"target,omitempty"`
	Private  bool         `json:"private,omitempty" jsonschema:"nothing was read from inside it"`
	Image    *media.Image `json:"image,omitempty"`
	Audio    *media.Audio `json:"audio,omitempty"`
}

func statTool() *tool.Tool {
	return tool.Reader(tool.Spec{
		Name: "file_stat", Organize: true,
		Description: "Show kind, size, mode, time and link target; an image's size; an audio file's length, rate, channels and tags.",
	}, stat)
}

func stat(ctx context.Context, env *tool.Env, in statInput) (tool.Answer[statData], error) {
	paths, err := in.find(ctx, env)
	if err != nil {
		return tool.Answer[statData]{}, err
	}
	data := statData{Entries: []statEntry{}, Total: len(paths)}
	var out strings.Builder
	for _, abs := range paths[min(in.Offset, len(paths)):] {
		entry, err := describe(env.Files, abs)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return tool.Answer[statData]{}, err
		}
		line := text.Clip(text.VisibleLine(entry.String()), env.Budget-len("…\n")) + "\n"
		if len(data.Entries) == cmp.Or(in.Limit, defaultEntries) || out.Len()+len(line) > env.Budget {
			data.Truncated, data.NextOffset = true, in.Offset+len(data.Entries)
			fmt.Fprintf(&out, "[%d of %d entries; more with offset %d]\n", len(data.Entries), data.Total, data.NextOffset)
			break
		}
		out.WriteString(line)
		data.Entries = append(data.Entries, entry)
	}
	if out.Len() == 0 {
		fmt.Fprintf(&out, "[offset %d is past the last of %d entries]\n", in.Offset, data.Total)
	}
	return tool.Answer[statData]{Text: out.String(), Data: data}, nil
}

// find returns the resolved paths that the call names, sorted.
func (in statInput) find(ctx context.Context, env *tool.Env) ([]string, error) {
	if (len(in.Paths) == 0) == (in.Glob == "") {
		return nil, fault.New(fault.Invalid, "give either paths or glob.")
	}
	if in.Glob != "" {
		matches, err := env.Files.Glob(ctx, in.Glob, workspace.Look)
		return matches.Paths, err
	}
	var paths []string
	for _, typed := range in.Paths {
		if untagged, tag := revision.CutTag(typed); tag != "" {
			typed = cmp.Or(env.NameOnDisk(typed), untagged)
		}
		path, err := env.Files.Existing(typed, workspace.Itself)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path.Abs)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

func describe(files *workspace.View, abs string) (statEntry, error) {
	path, err := files.Existing(abs, workspace.Itself)
	if err != nil {
		return statEntry{}, err
	}
	mode := path.Info.Mode()
	entry := statEntry{
		Path: path.Name, Kind: workspace.KindOf(mode), Mode: fmt.Sprintf("%04o", mode.Perm()),
		Modified: path.Info.ModTime().Format(time.RFC3339), Private: files.IsPrivate(abs),
	}
	if mode&os.ModeSymlink != 0 {
		entry.Target, err = os.Readlink(abs)
	} else if mode.IsRegular() {
		entry.Size = path.Info.Size()
		if !entry.Private {
			entry.lookInside(path)
		}
	}
	return entry, err
}

// lookInside adds what the file's headers say. One that cannot be opened still has its size and time.
func (e *statEntry) lookInside(path workspace.Path) {
	file, err := path.Open()
	if err != nil {
		return
	}
	defer file.Close()
	e.Audio = media.AudioOf(file, e.Size)
	if e.Audio == nil {
		e.Image = media.ImageOf(file, e.Size)
	}
}

func (e statEntry) String() string {
	kind := e.Kind
	switch {
	case e.Target != "":
		kind += " to " + e.Target
	case e.Kind == "file" && e.Size >= 1024:
		kind += fmt.Sprintf(", %s (%d B)", text.Size(e.Size), e.Size)
	case e.Kind == "file":
		kind += ", " + text.Size(e.Size)
	}
	line := fmt.Sprintf("%s: %s, mode %s, modified %s", e.Path, kind, e.Mode, e.Modified)
	switch {
	case e.Private:
		line += "; private"
	case e.Image != nil:
		line += fmt.Sprintf("; %s, %dx%d", e.Image.Format, e.Image.Width, e.Image.Height)
	case e.Audio != nil:
		line += fmt.Sprintf("; %s, %.3f s, %d Hz, %s", e.Audio.Format, e.Audio.Seconds, e.Audio.SampleRate, text.Count(e.Audio.Channels, "channel"))
		if e.Audio.Bits > 0 {
			line += fmt.Sprintf(", %d bits", e.Audio.Bits)
		}
		for _, name := range slices.Sorted(maps.Keys(e.Audio.Tags)) {
			line += fmt.Sprintf("; %s: %s", name, e.Audio.Tags[name])
		}
	}
	return line
}
