package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/model"
	"tend/internal/store/session"
)

// fullPercent of the window is where compaction begins. The rest is for the answer.
const fullPercent = 80

// Compact puts a summary in place of the history, between turns. focus, if any,
// tells the model what matters. Notices report on it, and it returns what its
// requests used. After an error the history is as it was.
func (a *Agent) Compact(ctx context.Context, focus string) (model.Usage, error) {
	if !slices.ContainsFunc(a.history, func(m session.Message) bool { return m.Role == model.Assistant }) {
		return model.Usage{}, fault.New(fault.Invalid, "there is nothing to compact yet. Go on with the conversation.")
	}
	before := a.Context().Used
	a.spent = model.Usage{}
	window := a.Info.Window
	if window == 0 {
		window = max(before, assumedWindow)
	}
	history, err := a.summarised(ctx, len(a.history), window, focus)
	if err == nil && !a.commit(history, before+digestOverhead) {
		err = fault.New(fault.Failed, "the summary is longer than the conversation, which stays as it is. Compact it when it has grown.")
	}
	return a.spent, err
}

// makeRoom compacts a history that is nearly full. If that gains nothing the
// request goes out all the same, as only the server knows what fits.
func (a *Agent) makeRoom(ctx context.Context) error {
	used := a.Context().Used
	window := a.Info.Window
	if window == 0 || used <= max(window*fullPercent/100, a.stuckAt) {
		return nil
	}
	_, err := a.shrink(ctx, window)
	if left := a.Context().Used; err != nil && (left > window || ctx.Err() != nil) {
		return err
	} else if left > window*fullPercent/100 {
		a.stuckAt = left + window/20
	}
	if err != nil {
		a.notify("Going on as it is, since %v", err)
	}
	return nil
}

// relieve compacts after the server has refused the history as too long, which
// shows that the window is at most that. It returns nil if another try is worth it.
func (a *Agent) relieve(ctx context.Context, overflow error) error {
	window := a.Context().Used
	if a.Info.Window > 0 {
		window = min(window, a.Info.Window)
	}
	if shrunk, err := a.shrink(ctx, window); shrunk || err != nil {
		return err
	}
	if a.shortenPiped() {
		return nil
	}
	return overflow
}

// shrink aims at half of the room that the history has in a window. It drops old
// output, and summarises only if that is not enough. It reports whether it made progress.
func (a *Agent) shrink(ctx context.Context, window int) (bool, error) {
	const leastWorthSummarising = 400
	before := a.Context().Used
	fixed := a.sizeOf(nil)
	room := window*fullPercent/100 - fixed
	recent := a.recentStart(room)
	history := a.withoutOutput(recent)
	goal := before - max((before-fixed)/20, 1)
	if a.sizeOf(history) <= fixed+room/2 || a.sizeOf(a.history[:recent])-fixed-a.wordsIn(a.history[:recent], window) < leastWorthSummarising {
		return a.commit(history, goal), nil
	}
	summarised, err := a.summarised(ctx, recent, window, "")
	switch {
	case err == nil:
		return a.commit(summarised, min(goal, a.sizeOf(history))) || a.commit(history, goal), nil
	case ctx.Err() == nil && a.commit(history, min(goal, fixed+room)):
		return true, nil
	default:
		return false, err
	}
}

// commit takes a shorter history, if it has at most that many tokens.
func (a *Agent) commit(history []session.Message, most int) bool {
	before := a.Context().Used
	after := a.sizeOf(history)
	if after > most {
		return false
	}
	a.startOver(history)
	a.Began = cmp.Or(a.Began, "compact")
	a.notify("Compacted the conversation from about %d to %d tokens.", before, after)
	return true
}

// recentStart returns where the messages begin that stay as they are: those
// that fit a third of the room, and what the model has yet to see if it fits at
// all. A call is never parted from its results.
func (a *Agent) recentStart(room int) int {
	start := len(a.history)
	var recent talk
	for i, message := range slices.Backward(a.history) {
		recent.add(message, a.Info.Blind)
		if message.Role == model.ToolResult {
			continue
		}
		size := a.gauge.tokens(recent.total())
		unseen := start == len(a.history)
		if stays := size <= room/3 || unseen && (size <= room || message.Role == model.User); !stays {
			break
		}
		start = i
	}
	return start
}

const droppedNote = "[The rest was dropped to save room. Get it again if you need it.]"

// withoutOutput returns the history without the bulk of the results and
// attachments before end. Those of the user's latest message stay.
func (a *Agent) withoutOutput(end int) []session.Message {
	const small = 300
	history := slices.Clone(a.history)
	latest := len(history) - 1
	lastDropped := -1
	for latest > 0 && (history[latest].Role != model.User || history[latest].Aside) {
		latest--
	}
	for i := range history[:end] {
		m := &history[i]
		// What was dropped before may end in reminders that no longer hold.
		switch stale := len(m.Images) > 0 || strings.Contains(m.Text, droppedNote); {
		case m.Role == model.ToolResult && (len(m.Text) > small || stale):
			first, _, _ := strings.Cut(m.Text, "\n")
			m.Text = cmp.Or(m.Typed, text.Clip(first, small/2)) + "\n" + droppedNote
			m.Images = nil
			lastDropped = i
		case m.Role == model.User && m.Digest == nil && i != latest && (len(m.Text) > len(m.Typed)+3*small || stale):
			m.Text = m.Typed + "\n\n" + droppedNote
			m.Images = nil
			lastDropped = i
		}
	}
	if lastDropped >= 0 {
		history[lastDropped].Text += a.reminders()
	}
	return history
}
