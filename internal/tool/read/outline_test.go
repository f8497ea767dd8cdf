package read

import (
	"fmt"
	"strings"
	"testing"
)

func TestALongFileComesWithItsOutlineAndBothReadOn(t *testing.T) {
	const count = 300
	var source strings.Builder
	for n := range count {
		fmt.Fprintf(&source, "def f%d():\n    pass\n", n)
	}
	r := newReader(t, t.TempDir(), 2000)
	r.put("a.py", source.String())
	first, err := read(t.Context(), r.env, readInput{Path: "a.py"})
	if err != nil || !strings.Contains(first.Text, "\n[part of the outline; :outline has all]\n") {
		t.Fatalf("got %q, %v", first.Text, err)
	}
	for path, line := range map[string]string{"a.py": "|def f", "a.py:outline": "()\n"} {
		if got := strings.Count(fmt.Sprint(r.follow(path)), line); got != count {
			t.Errorf("%s shows %d functions, want %d", path, got, count)
		}
	}
}
