package editor

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/base/text"
)

const (
	historyVersion = 1
	keptMessages   = 500
	// longestKept keeps large pastes out of the file.
	longestKept = 16 << 10
)

// History is the messages sent earlier, oldest first.
type History struct {
	sent []Draft
	// back counts how far the person has gone into them, and unsent is the draft that they left.
	back   int
	unsent Draft
}

// Prepend adds the messages of earlier runs.
func (h *History) Prepend(earlier []Draft) { h.sent = append(earlier, h.sent...) }

// Add notes a message, and reports whether it differs from the one before.
func (h *History) Add(draft Draft) bool {
	h.back = 0
	if len(h.sent) > 0 && h.sent[len(h.sent)-1].Text == draft.Text {
		return false
	}
	h.sent = append(h.sent, draft)
	return true
}

// Step puts an older (1) or newer (-1) message into the editor.
func (h *History) Step(e *Editor, step int) {
	if to := h.back + step; to >= 0 && to <= len(h.sent) {
		h.show(e, to)
	}
}

// Search puts into the editor the next older message that contains what the person had typed.
func (h *History) Search(e *Editor) {
	typed := e.Text()
	if h.back > 0 {
		typed = h.unsent.Text
	}
	for to := h.back + 1; to <= len(h.sent); to++ {
		if strings.Contains(strings.ToLower(h.sent[len(h.sent)-to].Text), strings.ToLower(typed)) {
			h.show(e, to)
			return
		}
	}
}

func (h *History) show(e *Editor, back int) {
	if h.back == 0 {
		h.unsent = e.Draft()
	}
	h.back = back
	if back == 0 {
		e.Set(h.unsent)
	} else {
		e.Set(h.sent[len(h.sent)-back])
	}
}

// HistoryFile is the path of a file with one message a line, which several consoles may add to.
type HistoryFile string

type historyRecord struct {
	Version int `json:"version"`
	Draft
}

// Load returns the latest messages, and drops older ones from a file that has grown long.
func (f HistoryFile) Load() ([]Draft, error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	lines := slices.Collect(bytes.Lines(data))
	kept := lines[max(len(lines)-keptMessages, 0):]
	if err == nil && len(lines) > 2*keptMessages {
		err = os.WriteFile(string(f), bytes.Join(kept, nil), 0o600)
	}
	var drafts []Draft
	for _, line := range kept {
		var record historyRecord
		outside := func(span text.Span) bool {
			return span.Start < 0 || span.Start > span.End || span.End > len(record.Text)
		}
		if json.Unmarshal(line, &record) == nil && record.Version == historyVersion && !slices.ContainsFunc(record.Pasted, outside) {
			drafts = append(drafts, record.Draft)
		}
	}
	return drafts, err
}

// Append adds a message.
func (f HistoryFile) Append(draft Draft) error {
	if len(draft.Text) > longestKept {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(historyRecord{historyVersion, draft}), file.Close())
}
