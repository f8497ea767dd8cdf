package wire

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"strings"

	"tend/internal/model"
)

// plainIDLength is the one length that every server takes: Mistral's templates take no other.
const plainIDLength = 9

// emptyText stands for a message without content.
const emptyText = "(empty)"

// EchoesEmpty reports whether a text only repeats what the model was shown in
// place of an empty response of its own. Small models do that, and it is no answer.
func (e Exchange) EchoesEmpty(text string) bool {
	return strings.TrimSpace(text) == emptyText && slices.ContainsFunc(e.Earlier, func(m model.Message) bool {
		return m.Role == model.Assistant && len(m.Calls) == 0 && strings.TrimSpace(m.Text) == ""
	})
}

// acceptableMessage mends what a server would reject. Servers parse the whole
// history, so one such flaw would fail every later request.
func acceptableMessage(message model.Message, blind bool, made Concession) model.Message {
	if blind && len(message.Images) > 0 {
		message.Text = message.Text + "\n(An image was left out: this model cannot see.)"
		message.Images = nil
	}
	if strings.TrimSpace(message.Text) == "" && len(message.Calls) == 0 && len(message.Images) == 0 {
		message.Text = emptyText
	}
	if message.Role == model.ToolResult && made.Has(PlainIDs) {
		message.CallID = plainID(message.CallID)
	}
	message.Tools = acceptableTools(message.Tools, made)
	if made.Has(LongerToolList) {
		message.Tools = nil
	}
	message.Calls = slices.Clone(message.Calls)
	for i := range message.Calls {
		call := &message.Calls[i]
		call.Name = acceptableName(call.Name)
		if !IsObject(call.Arguments) {
			call.Arguments = "{}" // the call's result has already told the model what went wrong
		}
		if made.Has(PlainIDs) {
			call.ID = plainID(call.ID)
		}
	}
	return message
}

func acceptableName(name string) string {
	const longest = 64
	name = strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
	return cmp.Or(name[:min(len(name), longest)], "unnamed")
}

// StrictID returns an id of at most 64 letters, digits, "-" and "_": the same one, if it is such an id.
func StrictID(id string) string {
	if id == acceptableName(id) {
		return id
	}
	return plainID(id)
}

// plainID depends on the id alone, so a call and its result stay a pair, and prompt caches hold.
func plainID(id string) string {
	sum := sha256.Sum256([]byte(id))
	return base32.StdEncoding.EncodeToString(sum[:])[:plainIDLength]
}

// FinishCalls gives each call an id that is new to the conversation, and "{}"
// for no arguments, unless they may have been cut off.
func (e Exchange) FinishCalls(calls []model.Call, cutOff bool) {
	for i := range calls {
		call := &calls[i]
		hasID := func(other model.Call) bool { return other.ID == call.ID }
		if call.ID == "" || slices.ContainsFunc(calls[:i], hasID) ||
			slices.ContainsFunc(e.Earlier, func(m model.Message) bool { return slices.ContainsFunc(m.Calls, hasID) }) {
			call.ID = rand.Text()[:plainIDLength]
		}
		if !cutOff && strings.TrimSpace(call.Arguments) == "" {
			call.Arguments = "{}"
		}
	}
}

// callsAsText retells calls and their results as ordinary messages, since some
// servers reject them in a request that declares no tools.
func callsAsText(messages []model.Message) []model.Message {
	var told []model.Message
	names := map[string]string{}
	for _, message := range messages {
		next := model.Message{Role: message.Role, Text: message.Text, Images: message.Images}
		for _, call := range message.Calls {
			names[call.ID] = call.Name
			next.Text += "\n[Called " + call.Name + " with " + call.Arguments + "]"
		}
		if message.Role == model.ToolResult {
			next.Role = model.User
			next.Text = "[Result of " + names[message.CallID] + "]\n" + message.Text
		}
		// Some chat templates insist that the roles alternate.
		if last := len(told) - 1; last >= 0 && told[last].Role == next.Role {
			told[last].Text += "\n\n" + next.Text
			told[last].Images = slices.Concat(told[last].Images, next.Images)
		} else {
			told = append(told, next)
		}
	}
	return told
}
