package doc

import (
	"slices"
	"testing"
)

func TestNumeralsFollowTheirStyle(t *testing.T) {
	for _, c := range []struct {
		n           int
		style, want string
	}{{12, "1", "12"}, {3, "a", "c"}, {27, "A", "AA"}, {4, "i", "iv"}, {1994, "I", "MCMXCIV"}} {
		if got := Numeral(c.n, c.style); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAnEntryStartsTheDeeperLevelsAnew(t *testing.T) {
	var counter Counter
	var got []int
	for _, level := range []int{0, 1, 1, 0, 1} {
		counter.Next(level, 1)
		got = append(got, counter.Value(level, 1))
	}
	if want := []int{1, 1, 2, 2, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWhatIsLeftOutIsCounted(t *testing.T) {
	omitted := Omitted{"image": 1}
	omitted.Add(Omitted{"image": 1, "chart": 1})
	if got := omitted.String(); got != "1 chart, 2 images" {
		t.Errorf("got %q", got)
	}
}
