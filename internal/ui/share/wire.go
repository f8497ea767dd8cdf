// Package share lets other terminals watch a conversation and, if the host
// allows it, send messages to it.
//
// Both sides write one JSON [Frame] a line on a Unix socket. The host opens with
// hello and the guest answers with join; each carries the version. After that
// the guest can only send messages, so nothing that it writes can answer a
// question. Neither side trusts the other's text: it is escaped on arrival.
package share

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"

	"tend/internal/base/text"
)

// version rises when an older tend would misread a frame. Unknown kinds and fields are skipped.
const version = 1

const (
	// maxText bounds a frame's text, and maxFrame its line, in which escapes take up to eight times the room.
	maxText  = 64 << 10
	maxFrame = 1 << 20
	maxName  = 40
)

// Kind is what a frame says.
type Kind string

// The kinds of frame.
const (
	// Hello has the Version, the Project, the Model and MaySend. Join has the Version and the guest's Name.
	Hello Kind = "hello"
	Join  Kind = "join"
	// Message is from the guest with that Name, or else from the host.
	Message Kind = "message"
	// Text is more of the model's answer, and Output more of what a command prints.
	Text   Kind = "text"
	Output Kind = "output"
	Call   Kind = "call"
	// Result is a call's failure, or what it changed.
	Result Kind = "result"
	// Question is one that waits for the host.
	Question Kind = "question"
	Notice   Kind = "notice"
	// Idle ends a turn, and Bye the sharing.
	Idle Kind = "idle"
	Bye  Kind = "bye"
)

// Frame is one line on the socket.
type Frame struct {
	Kind    Kind   `json:"type"`
	Version int    `json:"version,omitempty"`
	Project string `json:"project,omitempty"`
	Model   string `json:"model,omitempty"`
	MaySend bool   `json:"may_send,omitempty"`
	Name    string `json:"name,omitempty"`
	Text    string `json:"text,omitempty"`
}

// harmless returns the frame with nothing in it that a terminal would act on.
func (f Frame) harmless() Frame {
	f.Kind = Kind(text.VisibleLine(string(f.Kind)))
	f.Project = text.VisibleLine(f.Project)
	f.Model = text.VisibleLine(f.Model)
	f.Name = text.VisibleLine(text.Clip(f.Name, maxName))
	f.Text = text.Visible(f.Text)
	return f
}

func (f Frame) encode() []byte {
	f.Text = text.Clip(f.Text, maxText)
	line, _ := json.Marshal(f.harmless()) // strings always encode
	return append(line, '\n')
}

type frameReader struct{ lines *bufio.Scanner }

func readFrames(r io.Reader) frameReader {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxFrame)
	return frameReader{lines}
}

func (r frameReader) next() (Frame, error) {
	if !r.lines.Scan() {
		return Frame{}, cmp.Or(r.lines.Err(), io.EOF)
	}
	var frame Frame
	err := json.Unmarshal(r.lines.Bytes(), &frame)
	return frame.harmless(), err
}
