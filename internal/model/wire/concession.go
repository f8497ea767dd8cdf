package wire

import (
	"slices"

	"tend/internal/model"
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
	// plainForeign is PlainSchemas for other programs' tools alone, which keeps the cache.
	plainForeign
	// bareSchemas moves those tools' schemas into their descriptions.
	bareSchemas
	// plainNames does so for those with an argument such as filter[name], and leaves that out of the schema.
	plainNames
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
