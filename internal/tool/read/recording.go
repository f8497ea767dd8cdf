package read

import (
	"context"
	"fmt"
	"io"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/format/media"
	"tend/internal/process/proc"
	"tend/internal/tool"
)

// localTime is the layout of a time whose zone is not known.
const localTime = "2006-01-02T15:04:05"

// isRecording reports whether the file is a local film or sound file, and none of it is selected.
func (s *source) isRecording(part selector) bool {
	return part.String() == "" && s.path.Abs != "" && media.MayBeRecording(s.name, s.head)
}

func readRecording(env *tool.Env, file *source) (tool.Answer[readData], error) {
	if audio := media.AudioOf(file, file.size); audio != nil {
		facts := media.Recording{Audio: audio}.String()
		if taken := media.TakenOf(file, file.size); !taken.IsZero() {
			facts += "; created " + taken.Format(localTime)
		}
		return describeOnly(env, file, facts)
	}
	recording, err := media.Probe(file.ctx, env.Programs, file.path.Abs)
	if err != nil {
		return tool.Answer[readData]{}, fmt.Errorf("%s: %w Its bytes are at :bytes=0-4095.", file.name, err)
	}
	return describeOnly(env, file, recording.String())
}

// describeOnly answers with facts about a file whose content cannot be shown.
func describeOnly(env *tool.Env, file *source, facts string) (tool.Answer[readData], error) {
	data := readData{Path: file.name, Size: file.size, Binary: true}
	if err := file.sawPart(env, &data); err != nil {
		return tool.Answer[readData]{}, err
	}
	data.Tag = change.Tag(data.SHA256)
	return tool.Answer[readData]{Text: header(data) + "\n" + text.Size(file.size) + "; " + text.VisibleLine(facts) + "\n", Data: data}, nil
}

// probe adds what only ffprobe can tell, or why it could not.
func (e *statEntry) probe(ctx context.Context, programs proc.Guard, file io.ReaderAt, abs string) {
	head, _ := io.ReadAll(io.NewSectionReader(file, 0, text.SniffSize)) // what cannot be read is no recording
	if !media.MayBeRecording(abs, head) {
		return
	}
	recording, err := media.Probe(ctx, programs, abs)
	if err != nil && !fault.Is(err, fault.Unsupported) { // a broken file is just a file
		e.Note = err.Error()
	}
	e.Audio, e.Video = recording.Audio, recording.Video
	if e.Taken == "" && !recording.Created.IsZero() {
		e.Taken = recording.Created.Format(localTime)
	}
}
