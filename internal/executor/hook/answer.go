package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// Answer is what hooks want. Each field is the words that go with a wish, or "". None approves anything.
type Answer struct {
	// Block refuses a call or a message, objects to a result, or keeps a turn going.
	Block string
	// Ask puts a call to the person.
	Ask string
	// Halt ends the turn.
	Halt string
	// Context is for the model, and Notice for the person.
	Context, Notice string
	// Interrupted is set if the person stopped them before all had answered.
	Interrupted bool
}

// Add joins another hook's answer to this one.
func (a *Answer) Add(other Answer) {
	a.Block = join(a.Block, other.Block)
	a.Ask = join(a.Ask, other.Ask)
	a.Halt = join(a.Halt, other.Halt)
	a.Context = join(a.Context, other.Context)
	a.Notice = join(a.Notice, other.Notice)
}

func join(first, second string) string {
	if strings.Contains(first, second) {
		return first
	}
	return strings.TrimSpace(first + "\n" + second)
}

type output struct {
	Continue      json.RawMessage `json:"continue"`
	StopReason    string          `json:"stopReason"`
	SystemMessage string          `json:"systemMessage"`
	Decision      string          `json:"decision"`
	Reason        string          `json:"reason"`
	specificOutput
	Specific specificOutput `json:"hookSpecificOutput"`
}

// specificOutput is also found at the top level.
type specificOutput struct {
	Permission       string          `json:"permissionDecision"`
	PermissionReason string          `json:"permissionDecisionReason"`
	Context          string          `json:"additionalContext"`
	UpdatedInput     json.RawMessage `json:"updatedInput"`
}

const noReason = "it gave no reason."

// Read returns what a hook that ran to its end has answered.
func (h Hook) Read(exit int, stdout, stderr string) Answer {
	const blocking, cannotExecute = 2, 126
	stdout = strings.TrimSpace(stdout)
	stderr = strings.TrimSpace(stderr)
	var out output
	_ = json.Unmarshal([]byte(stdout), &out) // what does not fit is plain text, or is left out
	isJSON := strings.HasPrefix(stdout, "{") && json.Valid([]byte(stdout))
	answer := Answer{Context: cmp.Or(out.Specific.Context, out.Context), Notice: out.SystemMessage}
	reason := cmp.Or(out.Specific.PermissionReason, out.PermissionReason, out.Reason)
	switch decision := cmp.Or(out.Specific.Permission, out.Permission, out.Decision); {
	case exit == blocking:
		answer.Block = cmp.Or(stderr, reason, stdout, noReason)
	case decision == "deny" || decision == "block" || out.Decision == "block":
		answer.Block = cmp.Or(reason, stderr, noReason)
	case decision == "ask":
		answer.Ask = cmp.Or(reason, noReason)
	case exit >= cannotExecute:
		return h.Failed(fmt.Errorf("exit %d. %s", exit, stderr))
	case exit != 0:
		answer.Notice = strings.TrimSpace(fmt.Sprintf("It failed with exit %d, which blocks nothing. %s", exit, stderr))
	case out.Specific.UpdatedInput != nil:
		answer.Notice = join(answer.Notice, "Its updatedInput is ignored: the call stays as the model made it.")
	case !isJSON && (h.Event == SessionStart || h.Event == UserPromptSubmit):
		answer.Context = stdout
	}
	if string(out.Continue) == "false" {
		answer.Halt = cmp.Or(out.StopReason, noReason)
	}
	return answer
}

// Failed is the answer of a hook that could not start or finish. A guard that cannot look lets nothing pass.
func (h Hook) Failed(cause error) Answer {
	answer := Answer{Notice: strings.TrimSpace("It could not run: " + cause.Error())}
	if h.Event == PreToolUse {
		answer.Block = fmt.Sprintf("it could not run, and the user must mend it in %s: %v", h.Path, cause)
	}
	return answer
}
