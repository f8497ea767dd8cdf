package session_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/model"
	"tend/internal/store/session"
)

type toolset struct {
	*testing.T
	store *session.Store
}

func newShelf(t *testing.T) toolset {
	t.Parallel()
	return toolset{t, &session.Store{Dir: t.TempDir(), Project: "/project"}}
}

func (s toolset) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s toolset) say(log *session.Log, messages ...model.Message) {
	for _, message := range messages {
		s.must(log.Append(session.Entry{Message: &session.Message{Message: message}}))
	}
}

func (s toolset) create(messages ...model.Message) *session.Log {
	log, err := s.store.Create(session.Header{ID: "first"})
	s.must(err)
	s.say(log, messages...)
	return log
}

func (s toolset) texts(info session.Info) (texts []string, lost int) {
	conversation, err := info.Load(session.End)
	s.must(err)
	for _, message := range conversation.History {
		texts = append(texts, message.Text)
	}
	return texts, conversation.Lost
}

func user(text string) model.Message { return model.Message{Role: model.User, Text: text} }

var turn = []model.Message{
	user("Grüße\nin two lines"),
	{Role: model.Assistant, Text: "calling", Calls: []model.Call{{ID: "a", Name: "read", Arguments: "{}"}, {ID: "b", Name: "ls", Arguments: "{}"}}},
	{Role: model.ToolResult, CallID: "a", Text: "one"},
	{Role: model.ToolResult, CallID: "b", Text: "two"},
	{Role: model.Assistant, Text: "done"},
}

func TestALogCutAtAnyByteGoesOn(t *testing.T) {
	s := newShelf(t)
	log := s.create(turn...)
	log.Close()
	whole, err := os.ReadFile(log.Path)
	s.must(err)
	for size := bytes.IndexByte(whole, '\n') + 1; size <= len(whole); size++ {
		s.must(os.WriteFile(log.Path, whole[:size], 0o600))
		resumed, err := s.store.Open(log.Info, "copy")
		s.must(err)
		s.say(resumed, user("again"))
		resumed.Close()

		// A line counts once its JSON is whole, with or without its line feed.
		saved := bytes.Count(whole[:min(size+1, len(whole))], []byte("}\n")) - 1
		var want []string
		for i, message := range turn {
			if i < saved {
				want = append(want, message.Text)
			} else if message.Role == model.ToolResult && saved >= 2 {
				want = append(want, "tend was stopped")
			}
		}
		if got, lost := s.texts(resumed.Info); lost != 0 || !slices.EqualFunc(got, append(want, "again"), strings.Contains) {
			t.Fatalf("cut at byte %d: lost %d, got %q, want %q and again", size, lost, got, want)
		}
	}
}

func TestADamagedLineCostsOnlyItself(t *testing.T) {
	s := newShelf(t)
	log := s.create(user("one"), user("two"), user("three"))
	log.Close()
	whole, err := os.ReadFile(log.Path)
	s.must(err)
	s.must(os.WriteFile(log.Path, bytes.Replace(whole, []byte(`"two"`), []byte("\x00\x00"), 1), 0o600))
	if got, lost := s.texts(log.Info); lost != 1 || !slices.Equal(got, []string{"one", "three"}) {
		t.Errorf("got %q, with %d lost", got, lost)
	}
}

func TestASecondProcessGoesOnInACopy(t *testing.T) {
	s := newShelf(t)
	first := s.create(user("shared"))
	defer first.Close()
	second, err := s.store.Open(first.Info, "copy")
	s.must(err)
	defer second.Close()
	s.say(first, user("here"))
	s.say(second, user("there"))
	here, _ := s.texts(first.Info)
	there, _ := s.texts(second.Info)
	if second.ID != "copy" || !slices.Equal(here, []string{"shared", "here"}) || !slices.Equal(there, []string{"shared", "there"}) {
		t.Errorf("the first has %q, and %s has %q", here, second.ID, there)
	}
}

func TestALogOfANewerVersionIsLeftAlone(t *testing.T) {
	s := newShelf(t)
	log := s.create(user("one"))
	log.Close()
	log.Version++
	if _, err := s.store.Open(log.Info, "copy"); !fault.Is(err, fault.Unsupported) {
		t.Errorf("got %v", err)
	}
}
