package console

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"tend/internal/app"
	"tend/internal/base/fault"
	"tend/internal/format/picture"
	"tend/internal/model"
	"tend/internal/ui/console/clipboard"
	"tend/internal/ui/console/editor"
)

const leaveHint = "Press ctrl+c again to leave."

// input is the message that the person is writing.
type input struct {
	editor.Editor
	history editor.History
	images  []attachment
	// loading counts the images on their way. sendLoaded is set if Enter waits for them.
	loading    int
	sendLoaded bool
	// typedAt is when a key last went into the draft.
	typedAt time.Time
	// hint stands in for the status line until the next key.
	hint    string
	lastKey string
}

func (in *input) imageNames() []string {
	listed := names(in.images)
	for range in.loading {
		listed = append(listed, "loading…")
	}
	return listed
}

func (s *screen) press(key tea.KeyPressMsg) {
	name := key.String()
	hint := s.input.hint
	lastKey := s.input.lastKey
	s.input.hint = ""
	s.input.lastKey = name
	switch {
	case s.leaving, s.settleHeld(key):
	case s.pager != nil:
		if !s.pager.press(name, s.width, s.height) {
			s.pager = nil
		}
	case name == "ctrl+c":
		s.interrupt(hint == leaveHint)
	case name == "ctrl+o":
		s.expand()
	case name == "ctrl+z":
		s.do(tea.Suspend)
	case name == "ctrl+l":
		s.do(tea.ClearScreen)
	case name == "shift+tab":
		s.cycleMode()
	case s.dialogHasKeys() && s.dialogKey(key):
	case s.dialogHasKeys() && slices.Contains([]string{"up", "down", "pgup", "pgdown"}, name):
		s.expand()
	case name == "ctrl+g", name == "ctrl+e" && lastKey == "ctrl+x":
		s.editOutside()
	default:
		before := s.input.Text()
		if !s.popupKey(name) {
			s.draftKey(key)
		}
		if before != "" || s.input.Text() != "" {
			s.typed()
		}
	}
}

// typed follows each key that went to the draft.
func (s *screen) typed() {
	s.input.typedAt = time.Now()
	if len(s.dialogs) > 0 {
		s.after(typingPause, redraw{})
	}
	s.suggest()
}

func (s *screen) interrupt(again bool) {
	switch in := &s.input; {
	case s.job != nil && !s.job.stopped:
		s.stop()
	case in.Text() != "" || len(in.images) > 0:
		if in.Text() != "" {
			in.history.Add(in.Draft())
		}
		in.Set(editor.Draft{})
		in.images = nil
		s.suggest()
	case again:
		s.leave()
	default:
		in.hint = leaveHint
	}
}

func (s *screen) draftKey(key tea.KeyPressMsg) {
	in := &s.input
	switch name := key.String(); {
	case key.Text != "":
		in.Type(key.Text)
	case name == "enter" && strings.HasSuffix(in.Text()[:in.Cursor()], `\`) && !in.WasPasted(in.Cursor()-1):
		in.Replace(in.Cursor()-1, in.Cursor(), "\n")
	case name == "enter":
		s.submit()
	case name == "esc":
		s.stop()
	case name == "ctrl+d" && in.Text() == "":
		s.leave()
	case name == "backspace" && in.Cursor() == 0 && len(in.images) > 0:
		in.images = in.images[:len(in.images)-1]
	case name == "up", name == "ctrl+p":
		s.moveRow(-1)
	case name == "down", name == "ctrl+n":
		s.moveRow(1)
	case name == "ctrl+r":
		in.history.Search(&in.Editor)
		s.popup.dismiss(in.Text())
	case name == "ctrl+v", name == "alt+v":
		s.attach("clipboard", func() (model.Image, error) {
			data, err := clipboard.Image(s.ctx, s.Environment)
			if err != nil {
				return model.Image{}, err
			}
			return picture.Prepare(data)
		})
	default:
		in.Press(name)
	}
}

// moveRow goes on into the history at the draft's first or last row.
func (s *screen) moveRow(step int) {
	if in := &s.input; !in.MoveRow(step, s.width-2) {
		in.history.Step(&in.Editor, -step)
		s.popup.dismiss(in.Text())
	}
}

func (s *screen) paste(pasted string) {
	if s.pager != nil || s.dialogHasKeys() && s.dialogs[0].paste(pasted) {
		return
	}
	s.input.Paste(pasted)
	for _, path := range clipboard.DroppedImages(pasted) {
		s.attach(filepath.Base(path), func() (model.Image, error) {
			image, err := s.loadImage(path)
			if err != nil {
				err = fault.New(fault.From(err).Code, "not attached, %s: %s", filepath.Base(path), fault.From(err).Message)
			}
			return image, err
		})
	}
	s.typed()
}

func (s *screen) attach(name string, load func() (model.Image, error)) {
	s.input.loading++
	s.beside(func() {
		image, err := load()
		s.post(func(s *screen) {
			in := &s.input
			s.report(err)
			if err == nil {
				in.images = append(in.images, attachment{name, image})
			} else {
				in.sendLoaded = false
			}
			in.loading--
			if in.sendLoaded {
				s.submit()
			}
		})
	})
}

func (s *screen) submit() {
	in := &s.input
	in.sendLoaded = in.loading > 0
	if in.sendLoaded || strings.TrimSpace(in.Text()) == "" && len(in.images) == 0 {
		return
	}
	_, _, isCommand := app.SplitCommand(in.Text())
	_, isShell := app.SplitTyped(in.Text())
	o := outgoing{draft: in.Draft(), isCommand: isCommand || isShell}
	if !in.WasPasted(len(in.Text()) - 1) {
		o.draft.Text = strings.TrimSuffix(o.draft.Text, " ") // a completion leaves one
	}
	if !o.isCommand {
		o.images = in.images
		in.images = nil
	}
	if o.draft.Text == "" {
		o.draft.Text = "See the image."
	} else if in.history.Add(o.draft) {
		s.beside(func() { _ = editor.HistoryFile(s.historyFile).Append(o.draft) }) // the arrow keys can do without
	}
	in.Set(editor.Draft{})
	s.send(o)
}

func (s *screen) editOutside() {
	external := &editor.External{Text: s.input.Text(), Environment: s.Environment}
	s.do(tea.Exec(external, func(err error) tea.Msg {
		return func(s *screen) {
			s.report(err)
			s.input.Set(s.input.Draft().Rewritten(external.Text))
			s.typed()
		}
	}))
}
