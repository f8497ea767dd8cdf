package write

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"tend/internal/base/text"
)

func TestEditsAtOnceEqualEditsInTurn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	piece := func() string {
		n := random.IntN(60)
		return []string{fmt.Sprintf("<%d>", n), fmt.Sprintf("%d>\n<%d", n, n+1), fmt.Sprintf("<%d>\n", n)}[random.IntN(3)]
	}
	taken := 0
	for range 2000 {
		var body []byte
		for n := range 60 {
			body = fmt.Appendf(body, "<%d>%s", n, []string{text.LF, text.CRLF}[random.IntN(2)])
		}
		edits := []replacement{{Old: piece(), New: piece()}, {Old: piece()}, {Old: piece(), New: piece()}}
		atOnce, inTurn := &textFile{Doc: text.Doc{Body: body}}, &textFile{Doc: text.Doc{Body: body}}
		if !applyAtOnce(atOnce, edits) {
			continue
		}
		taken++
		for _, r := range edits {
			if err := new(proposal).applyEdit(inTurn, r); err != nil {
				t.Fatalf("%+v: %v", edits, err)
			}
		}
		if !bytes.Equal(atOnce.Body, inTurn.Body) {
			t.Fatalf("%+v gives %q, not %q", edits, atOnce.Body, inTurn.Body)
		}
	}
	if taken < 200 {
		t.Errorf("only %d cases were edited at once", taken)
	}
}
