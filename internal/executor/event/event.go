// Package event is the one stream from which every front end learns what happens.
package event

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/model"
	"tend/internal/tool"
)

// Event is one of the types in this package.
type Event interface{ event() }

// Sink receives events one at a time, and must not hold up the sender for long.
type Sink func(Event)

// Serial returns a sink that passes on the events of several goroutines one at a time.
func Serial(sink Sink) Sink {
	var mu sync.Mutex
	return func(e Event) {
		mu.Lock()
		defer mu.Unlock()
		sink(e)
	}
}

// UserMessage announces that a message sent during a turn has reached the model's history.
type UserMessage struct {
	Text string
	// Guest names the sender, if that is not the user.
	Guest string
}

// Text is more of the model's answer.
type Text struct{ Delta string }

// Reasoning is more of the model's thinking.
type Reasoning struct{ Delta string }

// Arguments is more of a call that the model is still writing.
type Arguments struct{ model.CallDelta }

// Retry voids the deltas since the last Response: the request is sent again after Wait.
type Retry struct {
	Reason string
	Wait   time.Duration
}

// Response is a complete message of the model. Its calls run next.
type Response struct{ model.Response }

// ToolCall announces a call.
type ToolCall struct {
	model.Call
	// Subject is the call's main argument, on one line that is safe for a terminal.
	Subject string
	// Agent names the child agent that makes the call, if one does.
	Agent string
}

// Announce describes a call, also one of a tool that the toolset does not have.
func Announce(toolset *tool.Toolset, call model.Call) ToolCall {
	announcement := ToolCall{Call: call}
	if t, err := toolset.Find(call.Name); err == nil {
		announcement.Subject = t.Subject(call.Arguments)
	}
	return announcement
}

// Approval is the second gate's decision on a call.
type Approval struct {
	CallID   string
	Effect   policy.Effect
	Approved bool
	// Because is set when nobody was asked, and names what approved the effect.
	Because string
	// Agent names the child agent that made the call, if one did.
	Agent string
}

// Output is more of what a running command prints, without control sequences.
type Output struct{ CallID, Text string }

// Progress tells how many of a call's bytes are copied.
type Progress struct {
	CallID      string
	Done, Total int64
}

// ToolResult ends a call. Every ToolCall gets one.
type ToolResult struct {
	Call   ToolCall
	Result tool.Result
}

// Notice is something that the person should know.
type Notice struct {
	Text string
	// Change is set if it tells of files that changed outside any call.
	Change *change.Preview
}

func (UserMessage) event() {}
func (Text) event()        {}
func (Reasoning) event()   {}
func (Arguments) event()   {}
func (Retry) event()       {}
func (Response) event()    {}
func (ToolCall) event()    {}
func (Approval) event()    {}
func (Output) event()      {}
func (Progress) event()    {}
func (ToolResult) event()  {}
func (Notice) event()      {}

// Line returns the line that an approval without a question leaves.
func (a Approval) Line() string {
	return "auto-approved: " + Labelled(a.Agent, a.Effect.Summary()) + " [" + a.Because + "]"
}

func (r Retry) String() string {
	return fmt.Sprintf("%s; trying again in %s", strings.TrimSuffix(r.Reason, "."), r.Wait.Round(100*time.Millisecond))
}

// Labelled puts the name of a child agent, if there is one, before its line.
func Labelled(agent, line string) string {
	if agent == "" {
		return line
	}
	return "[" + agent + "] " + line
}
