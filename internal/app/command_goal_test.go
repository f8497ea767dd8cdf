package app

import (
	"strings"
	"testing"
)

func TestAGoalInWordsIsToldFromACommand(t *testing.T) {
	for goal, want := range map[string]bool{
		"make the tests pass": true, "make all tests pass.": true, "test that it builds": true,
		"make lint test": false, "make pass": false, "grep -q the notes": false, "go test ./... -run pass": false,
	} {
		if got := isProse(strings.Fields(goal)); got != want {
			t.Errorf("%q: got %v", goal, got)
		}
	}
}
