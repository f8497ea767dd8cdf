package hook

import (
	"strings"
	"testing"
)

func TestParseKeepsWhatItCanAndNamesLines(t *testing.T) {
	hooks, err := Parse("f", []byte(`{"hooks": {
"PreToolUse": [
  {"matcher": "Edit|Write", "hooks": [{"type": "command", "command": "a"}]},
  {"matcher": "(", "hooks": [{"type": "command", "command": "b"}]},
  {"hooks": [{"type": "prompt"}]}],
"Never": []}}`))
	if len(hooks) != 1 || err == nil {
		t.Fatalf("got %v, %v", hooks, err)
	}
	for _, want := range []string{"line 4: the matcher", "line 5: tend runs", "line 6: tend has no event"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%q lacks %q", err, want)
		}
	}
	if name, _ := hooks[0].Match([]string{"MultiEdit", "Write"}); name != "Write" {
		t.Errorf("matched %q", name)
	}
}

func TestRead(t *testing.T) {
	for _, c := range []struct {
		event          Event
		exit           int
		stdout, stderr string
		want           Answer
	}{
		{PreToolUse, 2, `{"decision": "approve"}`, "no", Answer{Block: "no"}},
		{PreToolUse, 0, `{"hookSpecificOutput": {"permissionDecision": "allow"}}`, "", Answer{}},
		{PreToolUse, 0, `{"hookSpecificOutput": {"permissionDecision": "ask", "permissionDecisionReason": "hm"}}`, "", Answer{Ask: "hm"}},
		{PreToolUse, 0, `{"continue": "yes", "decision": "block", "reason": "no"}`, "", Answer{Block: "no"}},
		{PreToolUse, 0, "chatter", "", Answer{}},
		{SessionStart, 0, "[main] clean\n", "", Answer{Context: "[main] clean"}},
		{Stop, 0, `{"continue": false, "stopReason": "enough"}`, "", Answer{Halt: "enough"}},
	} {
		if got := (Hook{Event: c.event}).Read(c.exit, c.stdout, c.stderr); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.stdout, got, c.want)
		}
	}
}
