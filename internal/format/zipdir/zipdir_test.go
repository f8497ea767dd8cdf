package zipdir_test

import (
	"errors"
	"testing"

	"tend/internal/format/zipdir"
	"tend/internal/testutil/doctest"
)

func TestTheLimitOnEntriesIsExact(t *testing.T) {
	file := doctest.File("a.zip", doctest.Zip(t, "a", "", "../outside", "", "c", ""))
	for limit, want := range map[int]error{3: nil, 2: zipdir.ErrTooMany} {
		if _, err := zipdir.Open(file, file.Size, limit); !errors.Is(err, want) {
			t.Errorf("a limit of %d gives %v, want %v", limit, err, want)
		}
	}
}
