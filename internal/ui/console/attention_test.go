package console

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestALongTurnIsAnnouncedOnceAndOnlyToSomeoneAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := attention{enabled: true, finished: true}
		a.present()
		if sent := a.update(false); sent != "" {
			t.Errorf("right after a key it sent %q", sent)
		}
		time.Sleep(longWait)
		a.finished = true
		if first, second := a.update(false), a.update(false); !strings.Contains(first, "tend has finished") || second != "" {
			t.Errorf("it sent %q, and then %q", first, second)
		}
		a.focus(true)
		if sent := a.update(true); sent != restoreTitle {
			t.Errorf("in front it sent %q", sent)
		}
	})
}

func TestOnlyAPlanIsOffered(t *testing.T) {
	for answer, want := range map[string]bool{
		"1. Read.\n2. Write.": true, "Steps:\n- a\n- b": true, "My plan is to round.": true,
		"It is in tax.go.": false, "The explanation:\n- one thing": false,
	} {
		if planSigns().MatchString(answer) != want {
			t.Errorf("%q counts as a plan: %t", answer, !want)
		}
	}
}
