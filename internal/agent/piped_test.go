package agent_test

import (
	"strings"
	"testing"

	"tend/internal/agent"
)

func TestPipedDataIsShortenedUntilTheServerTakesIt(t *testing.T) {
	f := newFixture(t, 0)
	f.window = 8000
	outcome := f.Turn(t.Context(), agent.Message{Text: "Explain.", Piped: "first\n" + strings.Repeat("a line\n", 50_000) + "last\n"})
	f.must(outcome.Err)
	f.sent("Explain.", "first\n", "left out", "last\n")
}
