package write

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"tend/internal/base/text"
	"tend/internal/files/workspace"
)

// vet checks text that is to be the whole of a file. old is empty for a new one.
func (p *proposal) vet(path workspace.Path, old []byte, content string) error {
	if err := refuseEcho(path.Name, old, content); err != nil {
		return err
	}
	p.warnOfShrinking(path, old, content)
	p.warnOfPlaceholder(path, old, content)
	return nil
}

func (p *proposal) warnOfShrinking(path workspace.Path, old []byte, content string) {
	const sizeableLines, sizeableBytes = 20, 1024
	lines := bytes.Count(old, []byte(text.LF))
	if (lines >= sizeableLines || len(old) >= sizeableBytes) && len(content)*2 < len(old) {
		p.warn("%s shrinks from %s (%s) to %s (%s)", path.Name,
			text.Count(lines, "line"), text.Size(int64(len(old))), text.Count(strings.Count(content, text.LF), "line"), text.Size(int64(len(content))))
	}
}

// placeholder matches the words of a remark that stands in for text.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	const dots, kept = `(\.\.\.|…)`, `(unchanged|omitted|the same|as before|as is)`
	const what = `(file|code|content|implementation|class|function|method|module|document|config|line|test|import|logic)`
	return regexp.MustCompile(`(?i)` + strings.Join([]string{
		`\b(rest|remainder|remaining|everything else)\b.*\b` + kept,
		`^\W*(the )?(rest|remainder) of (the |your )?(\w+ )?` + what + `\w*( goes)?( here)?\W*$`,
		`^\W*(keep )?(all )?(existing|previous|original|other) (\w+ )?` + what + `\w* (remains? |stays? |is |are |goes )?(` + kept + `|here)\W*$`,
		dots + `.*\b(` + kept + `|rest of|(existing|previous|remaining|original) (\w+ )?` + what + `)`,
		`\b(` + kept + `|(existing|previous|remaining) ` + what + `\w*)\W*` + dots,
		`\b(omitted|truncated) for brevity`,
	}, "|"))
})

func (p *proposal) warnOfPlaceholder(path workspace.Path, old []byte, added string) {
	for line := range strings.Lines(added) {
		line = strings.TrimSpace(line)
		if mayBePlaceholder(line) && placeholder().MatchString(line) && !bytes.Contains(old, []byte(line)) {
			p.warn("%s gets what looks like a placeholder for text left out, and it is written as it stands: %s", path.Name, line)
			return
		}
	}
}

// mayBePlaceholder keeps all but a few short remarks from the slow pattern.
func mayBePlaceholder(line string) bool {
	const longest = 120
	if line == "" || len(line) > longest || !strings.ContainsAny(line[:1], "/#.<([{*;%-'\"") && !strings.HasPrefix(line, "…") {
		return false
	}
	line = strings.ToLower(line)
	for _, word := range [...]string{"rest", "remain", "unchanged", "omitted", "same", "as before", "as is", "existing", "previous", "original", "other ", "brevity"} {
		if strings.Contains(line, word) {
			return true
		}
	}
	return false
}
