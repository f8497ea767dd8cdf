package console

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"tend/internal/base/text"
	"tend/internal/executor"
	"tend/internal/executor/event"
	"tend/internal/model"
	"tend/internal/tool"
	"tend/internal/ui/console/clipboard"
	"tend/internal/ui/console/look"
	"tend/internal/ui/console/show"
)

// runTyped runs the person's own command, once nothing else is going on.
func (s *screen) runTyped(o outgoing, script string) {
	if s.job != nil {
		s.waiting = append(s.waiting, o)
		return
	}
	s.echo(o)
	s.activity.changed = show.Tally{}
	s.launch("Running", func(ctx context.Context) func() {
		began := time.Now()
		result := s.conversation().RunTyped(ctx, script)
		took := time.Since(began)
		return func() {
			if result.Change != nil {
				s.out.add(block, show.Receipt(s.activity.changed, took, model.Usage{}, s.width))
			}
			s.attention.finished = took > longWait
		}
	})
}

// finished is [show.Finished], with all the output of the person's own command, and none of a goal's, which a notice has.
func finished(done event.ToolResult, seen bool, width int) []look.Line {
	data, _ := done.Result.Data.(tool.CommandData)
	if data.Exit == nil || done.Call.Name != executor.TypedCall && done.Call.Name != executor.GoalCall {
		return show.Finished(done, seen, width)
	}
	status := fmt.Sprintf("[exit %d]", *data.Exit)
	printed := strings.TrimSuffix(done.Result.Text, status)
	done.Result.Text = status
	done.Call.Subject = text.VisibleLine(data.Preview)
	lines := show.Finished(done, seen, width)
	if done.Call.Name == executor.GoalCall {
		return lines
	}
	var output []look.Line
	for line := range strings.Lines(printed) {
		if done.Result.Change == nil || !strings.HasPrefix(line, "[files: ") { // its diff follows
			output = append(output, look.Indent(look.Spaces(2), look.Plain.Of(strings.TrimSuffix(line, "\n")).Fold(width-2))...)
		}
	}
	return slices.Insert(lines, 1, output...)
}

// copyText tries both ways, as the terminal's also works over SSH but never says whether it did.
func (s *screen) copyText(copied string) {
	s.do(tea.SetClipboard(copied))
	s.beside(func() { clipboard.Copy(s.ctx, s.Environment, copied) })
}
