package config

import "testing"

func TestFillTakesIndexesAndLeavesPrices(t *testing.T) {
	template := Template{Body: "$ARGUMENTS[1] $1. $2, [$3] for $5.00 or $1,000: $ARGUMENTS"}
	if got := template.Fill(`a "b c"`, true); got != `b c a. b c, [] for $5.00 or $1,000: a "b c"` {
		t.Errorf("got %q", got)
	}
}
