package local

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// bar shows a download's progress: redrawn in place on a terminal, and as a
// line for every tenth elsewhere.
type bar struct {
	out         io.Writer
	interactive bool
	first, full int64
	started     time.Time

	drawn time.Time
	tenth int64
}

func startBar(o Options, name string, have, full int64) *bar {
	verb := "Downloading"
	if have > 0 {
		verb = "Resuming"
	}
	fmt.Fprintf(o.Progress, "%s %s (%s).\n", verb, name, megabytes(full))
	return &bar{out: o.Progress, interactive: o.Interactive, first: have, full: full, started: time.Now()}
}

func (b *bar) show(have int64) {
	const width = 24
	now, tenth := time.Now(), have*10/b.full
	switch {
	case !b.interactive && tenth != b.tenth:
		fmt.Fprintln(b.out, b.figures(have, now))
	case b.interactive && (have == b.full || now.Sub(b.drawn) > 100*time.Millisecond):
		filled := int(have * width / b.full)
		fmt.Fprintf(b.out, "\r[%s%s] %-50s", strings.Repeat("=", filled), strings.Repeat(" ", width-filled), b.figures(have, now))
		b.drawn = now
	}
	b.tenth = tenth
}

func (b *bar) figures(have int64, now time.Time) string {
	figures := fmt.Sprintf("%3d%%  %s", have*100/b.full, megabytes(have))
	if elapsed := now.Sub(b.started); elapsed > time.Second && b.first < have && have < b.full {
		perSecond := float64(have-b.first) / elapsed.Seconds()
		left := time.Duration(float64(b.full-have)/perSecond) * time.Second
		figures += fmt.Sprintf("  %s/s  %s left", megabytes(int64(perSecond)), left)
	}
	return figures
}

func (b *bar) end() {
	if !b.drawn.IsZero() {
		fmt.Fprintln(b.out)
	}
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }
