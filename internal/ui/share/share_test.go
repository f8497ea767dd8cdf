package share

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/executor/event"
)

const hostile = "a\x1b]0;x\a\r\u009b\u202e"

type hosting struct {
	*Host
	*testing.T
	heard chan string
}

func host(t *testing.T, folder string) hosting {
	t.Parallel()
	heard := make(chan string, 100)
	h, err := Start(t.Context(), Options{
		Folder:  filepath.Join(t.TempDir(), folder),
		Deliver: func(name, message string) { heard <- name + ": " + message },
		Notify:  func(notice string) { heard <- notice },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	return hosting{h, t, heard}
}

// connect returns a guest that has written these lines, and reads only when told to.
func (h hosting) connect(lines ...string) *Guest {
	guest, err := Dial(h.Context(), h.Path())
	if err != nil {
		h.Fatal(err)
	}
	h.Cleanup(guest.Close)
	_, _ = io.WriteString(guest.conn, strings.Join(lines, "\n")+"\n")
	return guest
}

func (h hosting) hears(want string) {
	h.Helper()
	if got := <-h.heard; got != want {
		h.Errorf("the host heard %q, want %q", got, want)
	}
}

const joins = `{"type": "join", "version": 1, "name": "Sam"}`

func TestASlowGuestMissesFramesAndHoldsUpNobody(t *testing.T) {
	h := host(t, "share")
	slow, vanished := h.connect(joins), h.connect(joins)
	h.connect(joins) // this one never reads, and must not hold up Close
	for range 3 {
		h.hears("Sam has joined.")
	}
	vanished.Close()
	h.hears("Sam has left.")
	h.Emit(event.Output{Text: strings.Repeat("x", 3*keptBytes)})
	h.TurnEnded(nil)
	gaps := 0
	for frame := (Frame{}); frame.Kind != Idle; {
		var err error
		if frame, err = slow.frames.next(); err != nil {
			t.Fatal(err)
		} else if frame.Kind == Notice {
			gaps++
		}
	}
	if gaps == 0 || h.feed.size > keptBytes {
		t.Errorf("%d gaps were told of, and %d bytes kept", gaps, h.feed.size)
	}
}

func TestAGuestCanOnlySendHarmlessMessages(t *testing.T) {
	h := host(t, "share")
	h.AllowSending(true)
	for _, opening := range []string{"not JSON", `{"type": "join", "version": 2}`, `{"type": "message", "text": "first"}`, strings.Repeat("x", maxFrame)} {
		if frame, err := h.connect(opening).frames.next(); err == nil {
			t.Errorf("after %.40q the guest got %v", opening, frame)
		}
	}
	h.connect(`{"type": "join", "version": 1, "name": "a\nhost\u001b"}`, `{"type": "answer", "text": "y"}`,
		`{"type": "message", "text": "`+strings.Repeat("x", maxText+1)+`"}`, `{"type": "message", "name": "host", "text": "b\r\u001b[2J"}`)
	h.hears(`a\nhost\x1b has joined.`)
	h.hears(`a\nhost\x1b: b\r\x1b[2J`)
}

func TestAHostCannotReachTheGuestsTerminal(t *testing.T) {
	t.Parallel()
	for _, asJSON := range []bool{false, true} {
		ours, theirs := net.Pipe()
		go func() { _, _ = io.Copy(io.Discard, theirs) }()
		go func() {
			for _, kind := range []Kind{Hello, Message, Text, Output, Call, Result, Question, Notice, hostile, Bye} {
				_ = json.NewEncoder(theirs).Encode(Frame{Kind: kind, Project: hostile, Model: hostile, Name: hostile, Text: hostile})
			}
		}()
		var shown strings.Builder
		guest := &Guest{conn: ours, frames: readFrames(ours)}
		err := guest.Watch(t.Context(), "Sam", Terminal{In: strings.NewReader(""), Out: &shown, JSON: asJSON})
		if err != nil || strings.ContainsAny(shown.String(), "\x1b\a\r\u009b\u202e") || strings.Count(shown.String(), `\x1b]0;x`) < 10 {
			t.Errorf("%v, and the terminal got %q", err, shown.String())
		}
	}
}

func TestAnotherVersionIsNamed(t *testing.T) {
	t.Parallel()
	s, err := listen(t.Context(), t.TempDir(), "newer")
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	go func() {
		if conn, err := s.Accept(); err == nil {
			fmt.Fprintln(conn, `{"type": "hello", "version": 2}`)
		}
	}()
	if _, err := Dial(t.Context(), s.path); !fault.Is(err, fault.Unsupported) {
		t.Errorf("got %v", err)
	}
}

func TestAFolderTooLongForASocket(t *testing.T) {
	h := host(t, strings.Repeat("long", 30))
	path, err := Find(t.Context(), h.Folder, h.ID[:3], "")
	if info, _ := os.Stat(filepath.Dir(h.Path())); err != nil || path != filepath.Join(h.Folder, h.ID+extension) || info.Mode().Perm() != 0o700 {
		t.Errorf("found %q, %v, in %v", path, err, info)
	}
	h.Close()
	left, _ := os.ReadDir(h.Folder)
	if _, err := os.Stat(filepath.Dir(h.Path())); err == nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}
