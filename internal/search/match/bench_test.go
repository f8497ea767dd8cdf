package match

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// BenchmarkLines matches this package's own source, repeated to fill a search buffer.
func BenchmarkLines(b *testing.B) {
	var text []byte
	names, _ := filepath.Glob("*.go")
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			b.Fatal(err)
		}
		text = append(text, content...)
	}
	text = slices.Repeat(text, 3)
	for _, c := range []struct{ name, pattern string }{
		{"literal", "PM_RESUME"},
		{"folded", "(?i)pm_resume"},
		{"alternation", "ERR_SYS|PME_TURN_OFF|LINK_REQ_RST"},
		{"classes", "[A-Z]{3}[0-9]{4}[a-z]"},
		{"no needle", `\w{5}\s+\w{5}\s+\w{5}\s+\w{5}`},
		{"common", "e"},
	} {
		b.Run(c.name, func(b *testing.B) {
			p, err := Compile(c.pattern, Options{})
			if err != nil {
				b.Fatal(err)
			}
			m := p.NewMatcher(nil)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				m.Lines(text)
			}
		})
	}
}
