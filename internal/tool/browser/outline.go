package browser

import (
	"fmt"
	"strings"

	"tend/internal/base/text"
)

// shortOutline shortens a snapshot that comes unasked. A long page's start seldom
// shows what a step did, so after an earlier snapshot it gives what differs from that.
func shortOutline(outline, last string, budget int) string {
	const usual, headAndFoot = 12 << 10, 384
	const whole = `browser_extract with "format": "snapshot" gives all.`
	size := max(0, min(usual, budget-headAndFoot))
	if outline == "" {
		return "The page shows nothing.\n"
	} else if len(outline) <= size {
		return outline
	}
	if fresh, gone := news(outline, last); last != "" && (fresh != "" || gone > 0) && len(fresh) <= size {
		return fmt.Sprintf("[The page is long, so only its new lines follow. %s went. %s]\n%s", text.Count(gone, "line"), whole, fresh)
	}
	end := strings.LastIndexByte(outline[:size], '\n') + 1
	return fmt.Sprintf("%s[%s more. %s]\n", outline[:end], text.Count(strings.Count(outline[end:], "\n"), "line"), whole)
}

// news returns the lines that the last outline lacked, and counts those that only it had.
func news(outline, last string) (fresh string, gone int) {
	had := map[string]int{}
	for line := range strings.Lines(last) {
		had[line]++
		gone++
	}
	var out strings.Builder
	for line := range strings.Lines(outline) {
		if had[line] == 0 {
			out.WriteString(line)
			continue
		}
		had[line]--
		gone--
	}
	return out.String(), gone
}
