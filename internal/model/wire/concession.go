package wire

import (
	"slices"

	"tend/internal/model"
	"tend/internal/model/endpoint"
)

// Concession is a set of ways in which requests are made simpler for a server.
type Concession uint32

const (
	// PlainSchemas leaves out most JSON Schema keywords.
	PlainSchemas Concession = 1 << iota
	// PlainIDs replaces every call's id with nine letters and digits.
	PlainIDs
	// LongerToolList declares the tools that messages bring beside the first ones. That
	// costs the cache, but some servers let a model call no tool that is not in the list.
	LongerToolList
	// bareSchemas moves other programs' schemas into their tools' descriptions.
	bareSchemas
	// noEffort is the first of one concession for each of model.Efforts.
	noEffort
	// FirstOfFormat is where a Format's own concessions start.
	FirstOfFormat = noEffort << 5
)

func withoutEffort(level model.Effort) Concession {
	if at := slices.Index(model.Efforts, level); at >= 0 {
		return noEffort << at
	}
	return 0
}

// acceptableEffort steps in from the two ends, which many models lack, before it leaves the effort out.
func acceptableEffort(level model.Effort, made Concession) model.Effort {
	switch {
	case !made.Has(withoutEffort(level)):
		return level
	case level == model.EffortOff:
		return acceptableEffort(model.EffortLow, made)
	case level == model.EffortMax:
		return acceptableEffort(model.EffortHigh, made)
	default:
		return ""
	}
}

// Has reports whether the set holds a concession.
func (c Concession) Has(one Concession) bool { return c&one != 0 }

// Complaint is the concession to make when a refusal has one of the phrases.
type Complaint struct {
	Concession Concession
	Phrases    []string
}

// concede gives up the part of a request that the server complained about, and
// reports whether there was one. Nothing is given up twice, so resending ends.
func (p *Provider) concede(refusal endpoint.Refusal, request model.Request, made Concession) bool {
	if !refusal.IsAboutForm() {
		return false
	}
	// A signature holds only for the account, and often the very prompt, that it
	// was made for. A new key is enough to void it.
	if refusal.Mentions("signature", "encrypted_content", "encrypted content", "cannot be modified", "not persisted", "of type 'reasoning'",
		"bound to a different") &&
		p.encoder.voidEchoes(request.Messages) {
		return true
	}
	for _, complaint := range p.complaints(request) {
		if !made.Has(complaint.Concession) && refusal.Mentions(complaint.Phrases...) {
			p.made.Or(uint32(complaint.Concession))
			return true
		}
	}
	return false
}

// complaints are those that the request can have caused, the most specific first.
func (p *Provider) complaints(request model.Request) []Complaint {
	var all []Complaint
	if request.Effort != "" {
		all = append(all, Complaint{withoutEffort(request.Effort), []string{"effort", "output_config", "not support thinking", "thinking.type.disabled"}})
	}
	tools := request.AllTools()
	if len(tools) > len(request.Tools) {
		all = append(all, Complaint{LongerToolList, []string{"defer_loading", "tool_reference", "additional_tools", "input item", "'type' of item"}})
	}
	aboutSchemas := []string{"schema", "additionalproperties", "function_declarations", ".parameters"}
	all = append(append(all, p.format.Complaints()...), Complaint{PlainSchemas, aboutSchemas})
	if slices.ContainsFunc(tools, func(t model.Tool) bool { return t.Foreign }) {
		all = append(all, Complaint{bareSchemas, aboutSchemas})
	}
	return append(all, Complaint{PlainIDs, []string{"call_id", "call id", "tool_use.id", "].id"}})
}
