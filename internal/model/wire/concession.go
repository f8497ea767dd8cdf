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
	// FirstOfFormat is where a Format's own concessions start.
	FirstOfFormat
)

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
	// was made for. A loaded tool, a compaction or a new key is enough to void it.
	if refusal.Mentions("signature", "encrypted_content", "encrypted content", "cannot be modified", "not persisted", "of type 'reasoning'") &&
		p.encoder.voidEchoes(request.Messages) {
		return true
	}
	for _, complaint := range slices.Concat(p.format.Complaints(), []Complaint{
		{PlainSchemas, []string{"schema", "additionalproperties", "function_declarations", ".parameters"}},
		{PlainIDs, []string{"call_id", "call id", "tool_use.id", "].id"}},
	}) {
		if !made.Has(complaint.Concession) && refusal.Mentions(complaint.Phrases...) {
			p.made.Or(uint32(complaint.Concession))
			return true
		}
	}
	return false
}
