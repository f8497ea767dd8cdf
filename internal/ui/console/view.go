package console

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"tend/internal/base/text"
	"tend/internal/ui/console/editor"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/show"
)

// panel is some rows, and where the cursor is in them.
type panel struct {
	rows   []look.Line
	cursor *tea.Cursor
}

// under puts rows above the panel.
func (p panel) under(rows ...look.Line) panel {
	if p.cursor != nil {
		p.cursor.Y += len(rows)
	}
	return panel{slices.Concat(rows, p.rows), p.cursor}
}

func (p panel) above(rows ...look.Line) panel { return panel{slices.Concat(p.rows, rows), p.cursor} }

func (s *screen) View() tea.View {
	if s.pager != nil {
		view := tea.NewView(s.theme.Paint(s.pager.view(s.width, s.height, len(s.dialogs) > 0)...))
		view.AltScreen = true
		view.ReportFocus = s.attention.enabled
		return view
	}
	// The rows that stay free are those in which the transcript is printed.
	room := max(s.height-3, 1)
	live := panel{rows: []look.Line{look.Spaces(1)}}
	if !s.leaving && s.start == nil {
		live = s.controls(room)
		live = live.under(look.Last(s.activityRows(), room-len(live.rows))...)
	}
	if excess := len(live.rows) - room; excess > 0 {
		live.rows = live.rows[excess:]
		if live.cursor != nil {
			live.cursor.Y = max(live.cursor.Y-excess, 0)
		}
	}
	for i, line := range live.rows {
		live.rows[i] = line.Clip(s.width)
	}
	s.liveRows = len(live.rows)
	view := tea.NewView(s.theme.Paint(live.rows...))
	view.Cursor = live.cursor
	view.ReportFocus = s.attention.enabled
	return view
}

// controls is what the keys act on: a dialogue or the draft, and the status line.
func (s *screen) controls(room int) panel {
	footer := s.status.rows(s.width)
	if s.input.hint != "" {
		footer = []look.Line{look.Caution.Of("  " + s.input.hint)}
	}
	if s.dialogHasKeys() {
		return s.dialogPanel(footer, room)
	}
	if rows := s.popup.rows(s.width, min(popupRows, room/2)); len(rows) > 0 {
		footer = rows
	}
	placeholder := "Say what you want done. @ names a file, / a command."
	if s.job != nil && s.job.isTurn {
		placeholder = "A message now reaches the model at its next step."
	}
	draft := field(&s.input.Editor, placeholder, s.width, max(min(room/2, 12), 1))
	draft = draft.above(show.Attached(s.input.imageNames(), s.width)...).under(nil).above(footer...)
	draft = draft.under(s.queuedRows()...)
	switch {
	case s.dialogShown():
		return draft.under(nil, look.Join((look.Caution|look.Bold).Of("? "), look.Bold.Of("A question waits until you stop typing.")))
	case s.job != nil && (s.job.isTurn || time.Since(s.job.began) > 2*spinEvery):
		return draft.under(nil, s.jobLine())
	default:
		return draft
	}
}

// dialogPanel drops the status line first if room is short.
func (s *screen) dialogPanel(footer []look.Line, room int) panel {
	d := s.dialogs[0]
	asking := d.view(s.width, room-4).under(nil)
	if d.height+len(asking.rows)+len(footer)+1 > s.height {
		asking = asking.above(look.Caution.Of("  ↑  " + text.Count(d.height, "line") + " above: scroll, or ctrl+o shows all"))
	}
	if s.input.Text() != "" {
		footer = append([]look.Line{look.Faint.Of("› " + text.Head(s.input.Text(), 4*s.width))}, footer...)
	}
	if len(footer) == 0 || len(asking.rows)+len(footer) >= room {
		return asking
	}
	return asking.above(nil).above(footer...)
}

// field renders an editor.
func field(e *editor.Editor, placeholder string, width, height int) panel {
	view := e.View(width-2, height)
	if e.Text() == "" {
		view.Rows[0] = look.Faint.Of(placeholder)
	}
	rows := look.Hang((look.Accent | look.Bold).Of("› "), view.Rows)
	if view.Above {
		rows[0] = look.Join(look.Faint.Of("↑ "), view.Rows[0])
	}
	if last := len(rows) - 1; view.Below {
		rows[last] = look.Join(look.Faint.Of("↓ "), view.Rows[last])
	}
	return panel{rows, tea.NewCursor(2+view.Before.Width(), view.Row)}
}

func (s *screen) queuedRows() []look.Line {
	var rows []look.Line
	for _, message := range slices.Concat(s.steered, s.waiting) {
		rows = append(rows, look.Join(look.Faint.Of("  queued: "), look.Plain.Of(text.Head(message.draft.Text, 4*s.width))))
	}
	return look.Last(rows, 3)
}

func (s *screen) jobLine() look.Line {
	const frames = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
	took := time.Since(s.job.began)
	frame := []rune(frames)[int(took/spinEvery)%len([]rune(frames))]
	tail := look.Faint.Of(took.Truncate(time.Second).String() + " · esc stops")
	label := s.job.label
	if s.job.isTurn && !s.job.stopped {
		label = s.activity.label()
	}
	return look.Dotted(look.Join(look.Accent.Of(string(frame)+" "), look.Plain.Of(label).Clip(max(s.width-tail.Width()-5, 10))), tail)
}
