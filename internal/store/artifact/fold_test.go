package artifact

import (
	"fmt"
	"strings"
	"testing"
)

func TestFoldKeepsFailuresAndSummaries(t *testing.T) {
	for passing, rest := range map[string]string{
		"t/test_a.py::test_%d PASSED   [ 10%%]\n":         "t/test_a.py::test_x FAILED [ 90%]\nt/test_b.py ..F. [100%]\n== 1 failed ==\n",
		"    ✓ adds %d (2 ms)\n":                          "    ✕ divides\nTests: 1 failed\n",
		"test sums::case_%d ... ok\n":                     "test sums::odd ... FAILED\ntest result: FAILED. 9 passed\n",
		"ok %d - adds\n  ---\n  duration_ms: 1\n  ...\n":  "not ok 10 - odd\n  ---\n  error: 'x'\n  ...\nok 11 - later # SKIP\n1..11\n",
		"Requirement already satisfied: p%d in ./.venv\n": "ERROR: No matching distribution\n",
	} {
		var output strings.Builder
		for n := range 9 {
			fmt.Fprintf(&output, passing, n)
		}
		last, _, _ := strings.Cut(fmt.Sprintf(passing, 8), "\n")
		if _, got, _ := strings.Cut(fold(output.String()+rest), " passing or progress lines]\n"); got != last+"\n"+rest {
			t.Errorf("%q folds to %q", passing, got)
		}
	}
	if got := fold(strings.Repeat("retrying\n", 50)); got != "retrying\n[the same line 49 more times]\n" {
		t.Errorf("a repeated line folds to %q", got)
	}
}

func TestFoldPassesOverTheNamesOfPassingTAPTests(t *testing.T) {
	var output strings.Builder
	for n := range 5 {
		fmt.Fprintf(&output, "# case %d\nok %d equal\n", n, n)
	}
	const rest = "# odd\nnot ok 5 equal\n# got 3\nok 6 equal\n# tests 7\n# fail 1\n"
	if got := fold(output.String() + rest); got != "# case 0\n[8 passing or progress lines]\nok 4 equal\n"+rest {
		t.Errorf("it folds to %q", got)
	}
}
