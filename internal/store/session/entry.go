// Package session keeps conversations, each as one file of JSON lines: a
// [Header], then [Entry] after entry.
//
// A file is only ever appended to, with one write for each entry, so a kill can
// cost no more than the last line. Each entry names its parent, and the
// conversation is the chain that leads back from the last one. Rewinding
// appends an entry with an earlier parent. Compacting appends a checkpoint,
// at which loading stops, so its cost does not grow with what came before.
package session

import (
	"time"

	"tend/internal/base/text"
	"tend/internal/files/revision"
	"tend/internal/model"
)

// version rises when an older tend would misread a log.
const version = 1

// Header is the first line of a log.
type Header struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Project string    `json:"project"`
	Created time.Time `json:"created"`
	// Title is the start of the first message, and Model the one that it went to.
	Title string `json:"title"`
	Model string `json:"model"`
	// Origins are the conversations that this one was copied from.
	Origins []Origin `json:"origins,omitempty"`
}

// Origin is a conversation that a copy shares up to a moment.
type Origin struct {
	ID    string    `json:"id"`
	Until time.Time `json:"until"`
}

// Entry is a line of a log. One with neither message nor checkpoint marks a rewind.
type Entry struct {
	// ID counts up from 1. A Parent of 0 is the empty conversation.
	ID     int       `json:"id"`
	Parent int       `json:"parent"`
	Time   time.Time `json:"time"`

	Message    *Message    `json:"message,omitempty"`
	Checkpoint *Checkpoint `json:"checkpoint,omitempty"`
	// State holds what changed since the parent or, beside a checkpoint, all of it.
	State State `json:"state,omitzero"`
}

// Message is a message of the model's history, with what only tend needs of it.
type Message struct {
	model.Message
	// Typed is a user's message as they wrote it, before its @paths were resolved.
	// In a result, it is what they answered to the model's questions.
	Typed string `json:"typed,omitempty"`
	// Literal are the parts of Typed that were pasted or piped, and stay so if it is sent again.
	Literal []text.Span `json:"literal,omitempty"`
	// Opens is set on a user's message that began a turn.
	Opens bool `json:"opens,omitempty"`
	// Aside is set on a note from tend that has the user's role. People are not shown it.
	Aside bool `json:"aside,omitempty"`
	// Digest is set on the message that stands for the summarised ones.
	Digest *Digest `json:"digest,omitempty"`
}

// WithCalls returns the message's text, and a line for each of its calls.
func (m *Message) WithCalls() string {
	said := m.Text
	for _, call := range m.Calls {
		said += "\n" + call.Name + " " + call.Arguments
	}
	return said
}

// Digest is what is left of the summarised part of a conversation.
type Digest struct {
	// Asked are the user's own words. Omitted counts those that had no room.
	Asked   []string `json:"asked"`
	Omitted int      `json:"omitted,omitempty"`
	Summary string   `json:"summary"`
}

// Checkpoint replaces the model's history.
type Checkpoint struct {
	History []Message `json:"history"`
}

// State is what a conversation knows beside its messages.
type State struct {
	// Files are the revisions that guard writes, by absolute path.
	Files map[string]revision.Known `json:"files,omitempty"`
	// Tools are those that the model loaded.
	Tools []string `json:"tools,omitempty"`
	// Pinned is the text that outlives compaction.
	Pinned *string `json:"pinned,omitempty"`
	// Rights is what the model was last told that it may do.
	Rights string `json:"rights,omitempty"`
	// Prefix is replaced whole, and never changed in place.
	Prefix *Prefix `json:"prefix,omitempty"`
}

// Prefix is what every request starts with, until a compaction.
type Prefix struct {
	System string       `json:"system"`
	Tools  []model.Tool `json:"tools"`
	// Rights is what System says that the model may do.
	Rights string `json:"rights"`
	// Amended is the system prompt with the changes that messages have told of, if there are any.
	Amended string `json:"amended,omitempty"`
}

// Apply lays a later entry's changes over the state.
func (s *State) Apply(change State) {
	for path, known := range change.Files {
		if s.Files == nil {
			s.Files = map[string]revision.Known{}
		}
		s.Files[path] = known
		if known.Digest == "" {
			delete(s.Files, path)
		}
	}
	if change.Tools != nil {
		s.Tools = change.Tools
	}
	if change.Pinned != nil {
		s.Pinned = change.Pinned
	}
	if change.Prefix != nil {
		s.Prefix = change.Prefix
	}
	if change.Rights != "" {
		s.Rights = change.Rights
	}
}
