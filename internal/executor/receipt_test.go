package executor

import (
	"strings"
	"testing"

	"tend/internal/files/change"
)

func TestALongDiffLosesItsContextFirst(t *testing.T) {
	around := strings.Repeat("a line that stays as it was\n", 5)
	diff := change.Compare([]byte(around+"old\n"+around), []byte(around+"new\n"+around), "")
	diff.From, diff.To = "a.go", "a.go"
	preview := change.Preview{Diffs: []change.FileDiff{diff}}
	for size, want := range map[int]string{
		1000: diff.String(),
		100:  "@@ a.go:6\n-old\n+new\n",
		16:   "@@ a.go:6\n-old\n[the diff goes on; read shows the files]\n",
	} {
		if got := diffsOf(preview, size); got != want {
			t.Errorf("%d bytes gave %q", size, got)
		}
	}
}
