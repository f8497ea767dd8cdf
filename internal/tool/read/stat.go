package read

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/format/media"
	"tend/internal/tool"
)

type statInput struct {
	Paths  []string `json:"paths,omitempty"`
	Glob   string   `json:"glob,omitempty" jsonschema:"instead of paths; matched from the project root"`
	Digest bool     `json:"digest,omitempty" jsonschema:"add each file's SHA-256"`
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
	Size     int64        `json:"size" jsonschema:"a file's bytes, or those of all that a folder holds"`
	Files    int          `json:"files,omitempty" jsonschema:"in a folder, at any depth"`
	Partial  bool         `json:"partial,omitempty" jsonschema:"some of it could not be read"`
	SHA256   string       `json:"sha256,omitempty"`
	Taken    string       `json:"taken,omitempty" jsonschema:"when a photo, film or recording was made, by the device's clock"`
	Mode     string       `json:"mode" jsonschema:"in octal"`
	Modified string       `json:"modified" jsonschema:"RFC 3339, in local time"`
	Target   string       `json:"target,omitempty"`
	Private  bool         `json:"private,omitempty" jsonschema:"nothing was read from inside it"`
	Image    *media.Image `json:"image,omitempty"`
	Audio    *media.Audio `json:"audio,omitempty"`
	Video    *media.Video `json:"video,omitempty"`
	Note     string       `json:"note,omitempty" jsonschema:"why a recording is not described"`
}

func statTool() *tool.Tool {
	return tool.Reader(tool.Spec{
		Name: "file_stat", Organize: true,
		Description: "Show kind, size, mode, time and link target; an image's size; a film's or audio file's length, rate, channels and tags. " +
			"Also a folder's total size, and when a photo or recording was taken. For files of equal content, call find with duplicates: true.",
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
		entry, err := describe(ctx, env, abs, in.Digest)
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

func describe(ctx context.Context, env *tool.Env, abs string, digest bool) (statEntry, error) {
	path, err := env.Files.Existing(abs, workspace.Itself)
	if err != nil {
		return statEntry{}, err
	}
	mode := path.Info.Mode()
	entry := statEntry{
		Path: path.Name, Kind: workspace.KindOf(mode), Mode: fmt.Sprintf("%04o", mode.Perm()),
		Modified: path.Info.ModTime().Format(time.RFC3339), Private: env.Files.IsPrivate(abs),
	}
	switch {
	case mode&os.ModeSymlink != 0:
		entry.Target, err = os.Readlink(abs)
	case mode.IsDir():
		err = entry.measure(ctx, abs)
	case mode.IsRegular():
		entry.Size = path.Info.Size()
		if !entry.Private {
			entry.lookInside(ctx, env, path, digest)
		}
	}
	return entry, err
}

// measure adds up the files in a folder, and follows no links.
func (e *statEntry) measure(ctx context.Context, folder string) error {
	return filepath.WalkDir(folder, func(_ string, found fs.DirEntry, err error) error {
		if err == nil && found.Type().IsRegular() {
			var info fs.FileInfo
			info, err = found.Info()
			if err == nil {
				e.Files++
				e.Size += info.Size()
			}
		}
		e.Partial = e.Partial || err != nil
		return ctx.Err()
	})
}

// lookInside adds what the file's headers say. One that cannot be opened still has its size and time.
func (e *statEntry) lookInside(ctx context.Context, env *tool.Env, path workspace.Path, digest bool) {
	file, err := path.Open()
	if err != nil {
		e.Partial = true
		return
	}
	defer file.Close()
	if digest {
		stop := context.AfterFunc(ctx, func() { file.Close() }) // which ends the reading of a huge file
		defer stop()
		sum, err := change.DigestOf(file)
		if err == nil {
			e.SHA256 = sum
		}
		e.Partial = err != nil
	}
	if taken := media.TakenOf(file, e.Size); !taken.IsZero() {
		e.Taken = taken.Format(localTime)
	}
	e.Audio = media.AudioOf(file, e.Size)
	if e.Audio == nil {
		e.Image = media.ImageOf(file, e.Size)
	}
	if e.Audio == nil && e.Image == nil {
		e.probe(ctx, env.Programs, file, path.Abs)
	}
}

func (e statEntry) String() string {
	kind := e.Kind
	switch {
	case e.Target != "":
		kind += " to " + e.Target
	case e.Kind == "folder":
		kind += ", " + text.Count(e.Files, "file") + ", " + text.Size(e.Size)
	case e.Kind == "file" && e.Size >= 1024:
		kind += fmt.Sprintf(", %s (%d B)", text.Size(e.Size), e.Size)
	case e.Kind == "file":
		kind += ", " + text.Size(e.Size)
	}
	line := fmt.Sprintf("%s: %s, mode %s, modified %s", e.Path, kind, e.Mode, e.Modified)
	switch {
	case e.Private:
		line += "; private"
	case e.Note != "":
		line += "; " + e.Note
	case e.Video != nil:
		line += "; " + media.Recording{Video: e.Video, Audio: e.Audio}.String()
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
	if e.Taken != "" {
		line += "; taken " + e.Taken
	}
	if e.SHA256 != "" {
		line += "; sha256 " + e.SHA256
	}
	if e.Partial {
		line += "; not all of it could be read"
	}
	return line
}
