package agent

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/model"
	"tend/internal/tool"
)

const (
	// longestCycle is the most responses in one round of a circle.
	longestCycle = 6
	// A turn ends after this many equal rounds: fewer if a call in them fails, more if it may be polling a job.
	failingRounds = 5
	idleRounds    = 8
	pollingRounds = 25
)

var (
	// incidental is what differs between two runs that had the same outcome: times taken, and where output was saved.
	incidental = regexp.MustCompile(`\b\d+(\.\d+)? ?(ms|s|seconds)\b|artifact://out-\w+`)
	sleeps     = regexp.MustCompile(`(?i)\bsleep\b`)
)

// attempt is the calls of one response, with what came of them.
type attempt struct {
	digest          [sha256.Size]byte
	tool            string
	failed, refused bool
	// waited is set for a call that waits for something, and polled for a command beside a job.
	waited, polled bool
}

// trail is the turn's latest attempts, back to the last wait or word from the user.
type trail []attempt

// note adds a call and its result to the attempt.
func (a *Agent) note(at *attempt, call model.Call, result tool.Result) {
	outcome := result.Text
	if t, err := a.Executor.Toolset.Find(call.Name); err == nil && t.Policy == tool.Command {
		outcome = incidental.ReplaceAllString(outcome, "")
		a.notePolling(at, result)
	}
	if result.Change != nil {
		outcome += result.Change.String()
	}
	at.digest = sha256.Sum256(fmt.Append(nil, at.digest, call.Name, canonical(call.Arguments), outcome))
	at.tool = call.Name
	command, _ := result.Data.(tool.CommandData)
	at.failed = at.failed || !result.OK || command.Exit != nil && *command.Exit != 0
	at.refused = at.refused || !result.OK && result.Error.Code.IsRefusal()
}

// notePolling marks a command tool's call that rightly gets the same result many times.
func (a *Agent) notePolling(at *attempt, result tool.Result) {
	besideJob := a.JobsRunning != nil && a.JobsRunning()
	if command, ok := result.Data.(tool.CommandData); ok {
		at.waited = at.waited || sleeps.MatchString(command.Preview)
		at.polled = at.polled || besideJob
	} else if besideJob && (result.OK || result.Error.Code == fault.Timeout) {
		at.waited = true
	}
}

// canonical returns arguments without their spacing and the order of their keys.
func canonical(arguments string) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(arguments), &fields) != nil {
		return arguments
	}
	sorted, _ := json.Marshal(fields) // it was JSON a moment ago
	return string(sorted)
}

func (t *trail) add(at attempt) {
	if at.waited {
		*t = nil
		return
	}
	*t = append((*t)[max(len(*t)-longestCycle*pollingRounds, 0):], at)
}

// circle returns the attempts that the trail's end repeats most often, and how many rounds there were.
func (t trail) circle() (cycle trail, rounds int) {
	for length := 1; length <= min(longestCycle, len(t)); length++ {
		start := len(t) - length
		for start > 0 && t[start-1].digest == t[start-1+length].digest {
			start--
		}
		if n := (len(t) - start) / length; n > rounds {
			cycle = t[len(t)-length:]
			rounds = n
		}
	}
	return cycle, rounds
}

func (t trail) allowedRounds() int {
	switch {
	case slices.ContainsFunc(t, func(at attempt) bool { return at.polled }):
		return pollingRounds
	case slices.ContainsFunc(t, func(at attempt) bool { return at.failed }):
		return failingRounds
	default:
		return idleRounds
	}
}

// warning returns a line for a model that repeats itself, while it can still change course.
func (t trail) warning() string {
	switch cycle, rounds := t.circle(); {
	case rounds < 2, slices.ContainsFunc(cycle, func(at attempt) bool { return at.refused }):
		return "" // a refusal is final, so it must not invite another way
	case len(cycle) == 1 && cycle[0].failed:
		return "\n[Your last call was the same, and failed in the same way. Change it, or try something else.]"
	case rounds >= cycle.allowedRounds()-2:
		return "\n[You are repeating the same calls with the same results. Try something else, or give your answer. To wait for something, sleep between tries.]"
	default:
		return ""
	}
}

// stuck returns why the turn must end, or nil.
func (t trail) stuck() error {
	cycle, rounds := t.circle()
	if rounds < cycle.allowedRounds() {
		return nil
	}
	names := make([]string, len(cycle))
	for i, at := range cycle {
		names[i] = text.VisibleLine(text.Clip(at.tool, 80))
	}
	return fault.New(fault.Failed, "the model went round in circles: it called %s %d times with the same arguments and results. Tell it what to do instead, or choose another model.",
		text.SomeOf(names, longestCycle), rounds)
}
