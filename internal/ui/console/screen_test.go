package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"

	"tend/internal/app"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/model"
	"tend/internal/tool"
	"tend/internal/ui/console/show"
)

// inTurn returns a screen that is driven by hand, as if a turn were running.
func inTurn(ctx context.Context) *screen {
	s := newScreen(ctx, New(Options{}), nil)
	s.job = &job{isTurn: true, began: time.Now(), cancel: func() {}}
	return s
}

// step does what Bubble Tea does with a message, and returns the live area.
func (s *screen) step(msg tea.Msg) string {
	for s.Update(msg); len(s.out.pending) > 0; s.Update(piecePrinted{}) {
		s.filter(s, printPiece{})
	}
	return s.View().Content
}

func (s *screen) typeSlowly(keys string, pause time.Duration) {
	for _, key := range keys {
		time.Sleep(pause)
		s.step(tea.KeyPressMsg{Code: key, Text: string(key)})
	}
}

// question opens one, and returns where its answer will be.
func (s *screen) question() *policy.Key {
	key := new(policy.Key)
	go func() {
		choices := []policy.Choice{{Key: policy.Once, Label: "yes, once"}, {Key: policy.Always}, {Key: policy.No}}
		answer, _ := s.Approve(s.ctx, policy.Question{Effect: policy.OutsideRead{Folder: "/x"}, Choices: choices})
		*key = answer.Key
	}()
	s.step(s.collect(nil))
	return key
}

func TestTypingNeverAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		before string
		// idle passes before the question, and pause before each key after it.
		idle, pause time.Duration
		after       string
		want        policy.Key
		draft       string
	}{
		"typing on":            {"m", 0, 900 * time.Millisecond, "any day", "", "many day"},
		"going on with draft":  {"m", time.Minute, 900 * time.Millisecond, "any", "", "many"},
		"after a pause":        {"m", 0, time.Second, "y", policy.Once, "m"},
		"a word, not a grant":  {"", time.Minute, 200 * time.Millisecond, "any day", "", "any day"},
		"a key pressed twice":  {"", time.Minute, 50 * time.Millisecond, "y", "", "y"},
		"an answer":            {"", time.Minute, 200 * time.Millisecond, "y", policy.Once, ""},
		"starting a sentence":  {"", time.Minute, 200 * time.Millisecond, "Any day", "", "Any day"},
		"a key not on offer":   {"", time.Minute, 200 * time.Millisecond, "pay", "", "pay"},
		"no, with a half text": {"m", 0, 2 * time.Second, "n", policy.No, "m"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := inTurn(t.Context())
				s.typeSlowly(c.before, 0)
				time.Sleep(c.idle)
				answer := s.question()
				s.typeSlowly(c.after, c.pause)
				if synctest.Wait(); *answer != c.want || s.input.Text() != c.draft {
					t.Errorf("the answer is %q, and the draft %q", *answer, s.input.Text())
				}
				if strings.Contains(s.step(redraw{}), "yes, once") {
					t.Error("keys are on offer that would not answer")
				}
			})
		})
	}
}

func TestAGrantWaitsForTheNextKey(t *testing.T) {
	for name, c := range map[string]struct {
		next tea.Msg
		want policy.Key
	}{
		"nothing":   {redraw{}, policy.Always},
		"enter":     {tea.KeyPressMsg{Code: tea.KeyEnter}, policy.Always},
		"backspace": {tea.KeyPressMsg{Code: tea.KeyBackspace}, ""},
		"esc":       {tea.KeyPressMsg{Code: tea.KeyEscape}, policy.No},
		"a letter":  {tea.KeyPressMsg{Code: 'n', Text: "n"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := inTurn(t.Context())
				answer := s.question()
				time.Sleep(time.Minute)
				s.press(tea.KeyPressMsg{Code: 'a', Text: "a"})
				timer := s.next[0]
				s.step(c.next)
				s.step(timer())
				if synctest.Wait(); *answer != c.want {
					t.Errorf("the answer is %q", *answer)
				}
			})
		})
	}
}

func TestADroppedImageThatFailsIsNamed(t *testing.T) {
	s := inTurn(t.Context())
	s.loadImage = func(string) (model.Image, error) { return model.Image{}, errors.New("no image") }
	s.paste(filepath.Join(t.TempDir(), "bad.png"))
	s.handle(s.collect(nil))
	if said := s.theme.Paint(s.out.pending...); !strings.Contains(said, "bad.png: no image") {
		t.Error(said)
	}
}

func TestKeysBeforeTheStartWait(t *testing.T) {
	s := newScreen(t.Context(), New(Options{}), nil)
	s.typeSlowly("hi", 0)
	s.step(tea.KeyPressMsg{Code: tea.KeyEnter})
	if view := s.step(tea.KeyPressMsg{Code: tea.KeyTab, Mod: tea.ModShift}); !strings.Contains(view, "queued: hi") {
		t.Error(view)
	}
}

func TestLiveAreaFitsEveryWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := inTurn(t.Context())
		s.step(event.Text{Delta: strings.Repeat("長い word ", 500)})
		s.step(tea.PasteMsg{Content: strings.Repeat("pasted 👩‍👩‍👧 line\n", 100)})
		for _, asking := range []bool{false, true} {
			if asking {
				s.question()
				time.Sleep(time.Minute)
			}
			for size := 1; size < 70; size++ {
				s.step(tea.WindowSizeMsg{Width: size, Height: size})
				view := s.View()
				if rows := strings.Count(view.Content, "\n") + 1; rows > max(size-3, 1) || view.Cursor.Y >= rows {
					t.Fatalf("a window of %d has %d rows, with the cursor in %d", size, rows, view.Cursor.Y)
				}
			}
		}
	})
}

func TestPanicBesideTheScreenRestoresTheTerminal(t *testing.T) {
	var out strings.Builder
	in, keys := io.Pipe()
	defer keys.Close()
	err := New(Options{In: in, Out: &out}).run(t.Context(), func(context.Context) (*app.Conversation, error) { panic("on purpose") })
	if written := out.String(); !errors.Is(err, tea.ErrProgramPanic) || strings.LastIndex(written, "\x1b[?2004l") < strings.LastIndex(written, "\x1b[?2004h") {
		t.Errorf("ended with %v after %q", err, written)
	}
}

func TestReceiptPromisesNoUndoForARemoteChange(t *testing.T) {
	s := inTurn(t.Context())
	s.job.isTurn = false // there is no agent whose context could be measured
	call := event.ToolCall{Call: model.Call{ID: "a"}}
	s.step(call)
	s.step(event.Approval{CallID: "a", Effect: policy.Action{}, Approved: true})
	s.step(event.ToolResult{Call: call, Result: tool.Result{OK: true, Change: &change.Preview{Diffs: []change.FileDiff{{To: "ssh://host/a"}}}}})
	if receipt := s.theme.Paint(show.Receipt(s.activity.changed, 0, model.Usage{}, 80)...); !strings.Contains(receipt, "cannot take all") {
		t.Error(receipt)
	}
}

func TestOutputFloodIsBounded(t *testing.T) {
	c := New(Options{})
	for n := range 1000 {
		c.Emit(event.Output{CallID: "a", Text: strings.Repeat("y\n", 500) + fmt.Sprint(n)})
	}
	if kept := c.mail[0].(event.Output).Text; len(c.mail) != 1 || len(kept) > keptOutput || !strings.HasSuffix(kept, "999") {
		t.Errorf("%d letters wait, the first with %d bytes", len(c.mail), len(kept))
	}
}

// afterMessages runs a benchmark on screens that have shown few and many messages.
func afterMessages(b *testing.B, measure func(s *screen, n int)) {
	for _, messages := range []int{10, 10_000} {
		b.Run(fmt.Sprint(messages), func(b *testing.B) {
			s := inTurn(b.Context())
			for range messages / 2 {
				s.echo(outgoing{draft: literal("Please go on.")})
				s.step(event.Text{Delta: "Here is **some** of it.\n\n- with\n- a list\n"})
				s.endAnswer()
			}
			for n := 0; b.Loop(); n++ {
				measure(s, n)
			}
		})
	}
}

func BenchmarkKeystroke(b *testing.B) {
	afterMessages(b, func(s *screen, n int) {
		s.step([]tea.KeyPressMsg{{Code: 'x', Text: "x"}, {Code: tea.KeyBackspace}}[n%2])
	})
}

func BenchmarkChunk(b *testing.B) {
	chunks := strings.SplitAfter("The answer goes on with `code` and **bold** words, for a line or so.\n\n", " ")
	afterMessages(b, func(s *screen, n int) { s.step(event.Text{Delta: chunks[n%len(chunks)]}) })
}
