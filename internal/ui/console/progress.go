package console

import (
	"io"
	"strings"

	"tend/internal/ui/console/look"
)

// Progress returns a writer for the plain reports of slow work, such as a download.
// Whole lines are printed, and one that is redrawn in place labels the spinner.
func (c *Console) Progress() io.Writer { return &progressWriter{console: c} }

type progressWriter struct {
	console *Console
	line    string
}

func (w *progressWriter) Write(data []byte) (int, error) {
	var whole []look.Line
	for piece := range strings.Lines(string(data)) {
		content, ended := strings.CutSuffix(piece, "\n")
		w.line += strings.TrimSuffix(content, "\r")
		w.line = w.line[strings.LastIndexByte(w.line, '\r')+1:]
		if ended {
			whole = append(whole, look.Faint.Of(strings.TrimRight(w.line, " ")))
			w.line = ""
		}
	}
	label := strings.TrimSpace(w.line)
	w.console.post(func(s *screen) {
		for _, line := range whole {
			s.out.add(row, line.Wrap(s.width))
		}
		if s.job != nil && !s.job.stopped {
			s.job.label = label
			if label == "" {
				s.job.label = "Working"
			}
		}
	})
	return len(data), nil
}
