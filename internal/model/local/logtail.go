package local

import (
	"strings"
	"unicode"
)

// logTail keeps the end of what a process prints. Read it only after the process is gone.
type logTail struct{ end []byte }

func (l *logTail) Write(data []byte) (int, error) {
	const kept = 4 << 10
	l.end = append(l.end, data...)
	l.end = l.end[max(0, len(l.end)-kept):]
	return len(data), nil
}

// lastLines drops control characters, because a model file chooses some of what is logged.
func (l *logTail) lastLines() string {
	const shown = 12
	text := strings.Map(func(r rune) rune {
		if r == '\n' || unicode.IsPrint(r) {
			return r
		}
		return -1
	}, string(l.end))
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return "  " + strings.Join(lines[max(0, len(lines)-shown):], "\n  ")
}
