package wire

import (
	"slices"

	"tend/internal/model"
	"tend/internal/model/endpoint"
)

// attempt is a request in one of its forms.
type attempt struct {
	request   model.Request
	maxOutput int
	made      Concession
}

// negotiation looks for a form of one request that the server takes.
type negotiation struct {
	provider  *Provider
	request   model.Request
	maxOutput int
	// guess is on trial, and is kept only if it helps. guessed are all that were tried.
	guess, guessed Concession
	last           attempt
}

func (n *negotiation) next() attempt {
	made := Concession(n.provider.made.Load()) | n.guess
	n.last = attempt{request: n.request, maxOutput: n.maxOutput, made: made}
	n.last.request.Effort = acceptableEffort(n.request.Effort, made)
	return n.last
}

// settle notes that the last attempt was answered.
func (n *negotiation) settle() {
	n.provider.made.Or(uint32(n.guess))
	n.provider.accepted.Store(n.last.request.Effort, true)
	for _, tool := range n.request.AllTools() {
		if tool.Foreign {
			n.provider.accepted.Store(tool.Name, true)
		}
	}
}

// concede gives up the part of the request that the server complained about, and
// reports whether there was one. Nothing is given up twice, so resending ends.
func (n *negotiation) concede(refusal endpoint.Refusal) bool {
	const shortestUsefulAnswer = 1000
	if limit := refusal.OutputLimit(); limit >= shortestUsefulAnswer && (n.maxOutput == 0 || limit < n.maxOutput) {
		n.maxOutput = limit
		return true
	}
	if !refusal.IsAboutForm() {
		return false
	}
	// A signature holds only for the account, and often the very prompt, that it
	// was made for. A new key is enough to void it.
	if refusal.Mentions("signature", "encrypted_content", "encrypted content", "cannot be modified", "not persisted", "of type 'reasoning'",
		"bound to a different") &&
		n.provider.encoder.voidEchoes(n.request.Messages) {
		return true
	}
	for _, complaint := range n.complaints() {
		if !n.last.made.Has(complaint.Concession) && refusal.Mentions(complaint.Phrases...) {
			n.provider.made.Or(uint32(complaint.Concession))
			return true
		}
	}
	return refusal.IsVague() && n.guessAgain()
}

// complaints are those that the request can have caused, the most specific first.
func (n *negotiation) complaints() []Complaint {
	var all []Complaint
	if effort := n.last.request.Effort; effort != "" {
		all = append(all, Complaint{withoutEffort(effort), []string{
			"effort", "output_config", "not support thinking", "thinking.type.disabled", "between_tools",
			"reasoning value", "think value", "reasoning is mandatory", "thinking level", "only works in thinking mode",
		}})
	}
	tools := n.request.AllTools()
	if len(tools) > len(n.request.Tools) {
		all = append(all, Complaint{LongerToolList, []string{"defer_loading", "tool_reference", "additional_tools", "input item", "'type' of item"}})
	}
	all = append(all, n.provider.format.Complaints()...)
	aboutSchemas := []string{"schema", "additionalproperties", "function_declarations", ".parameters", "parse grammar"}
	if slices.ContainsFunc(tools, func(t model.Tool) bool { return t.Foreign }) {
		all = append(all, Complaint{plainNames, []string{"property keys"}}, Complaint{plainForeign, aboutSchemas},
			Complaint{PlainSchemas, aboutSchemas}, Complaint{bareSchemas, aboutSchemas})
	} else {
		all = append(all, Complaint{PlainSchemas, aboutSchemas})
	}
	return append(all, Complaint{PlainIDs, []string{"call_id", "call id", "tool_use.id", "].id"}})
}

// guessAgain suspects, one at a time, the optional parts that the server has never taken.
func (n *negotiation) guessAgain() bool {
	isNew := func(part any) bool {
		_, accepted := n.provider.accepted.Load(part)
		return !accepted
	}
	made := Concession(n.provider.made.Load())
	var guesses []Concession
	if slices.ContainsFunc(n.request.AllTools(), func(t model.Tool) bool { return t.Foreign && isNew(t.Name) }) {
		guesses = append(guesses, plainForeign, bareSchemas)
	}
	var without Concession
	for effort := acceptableEffort(n.request.Effort, made); withoutEffort(effort) != 0 && isNew(effort); effort = acceptableEffort(effort, made|without) {
		without |= withoutEffort(effort)
		guesses = append(guesses, without)
	}
	at := slices.IndexFunc(guesses, func(guess Concession) bool { return guess&^(made|n.guessed) != 0 })
	if at < 0 {
		return false
	}
	n.guess = guesses[at]
	n.guessed |= n.guess
	return true
}
