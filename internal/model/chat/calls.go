package chat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"tend/internal/model"
	"tend/internal/model/wire"
)

// calls merges the pieces of a response's tool calls.
//
// By the protocol, a piece's index says which call it belongs to. Servers also
// send no index, index 0 for every call, no id, one id for every call, a new
// id for every piece, or the name again in every piece. So the index, else the
// id, only finds a candidate, and call.endsBefore decides.
type calls []*call

type call struct {
	index, id, name string
	arguments       strings.Builder
	extra           *json.RawMessage
	// namedAgain is set if the name was repeated after the latest arguments.
	namedAgain bool
}

// add merges a piece and returns the progress to report, if any.
func (c *calls) add(piece callPiece) *model.CallDelta {
	name := piece.Function.Name
	arguments := string(piece.Function.Arguments)
	at := c.candidate(piece)
	if at < 0 || (*c)[at].endsBefore(piece) {
		if at < 0 && name == "" && arguments == "" && piece.ID == "" {
			return nil
		}
		next := &call{}
		if piece.Index != nil {
			next.index = piece.Index.String()
		}
		if at >= 0 && name == "" {
			next.name = (*c)[at].name
		}
		at = len(*c)
		*c = append(*c, next)
	}
	current := (*c)[at]
	current.merge(piece)
	return &model.CallDelta{Index: at, Name: current.name, Arguments: arguments}
}

// candidate returns the position of the latest call that the piece may continue, or -1.
func (c *calls) candidate(piece callPiece) int {
	for at, known := range slices.Backward(*c) {
		if piece.Index != nil && known.index == piece.Index.String() ||
			piece.Index == nil && piece.ID != "" && known.id == string(piece.ID) {
			return at
		}
	}
	last := len(*c) - 1
	if piece.Index != nil && (piece.Function.Name != "" || last >= 0 && (*c)[last].index != "") {
		return -1
	}
	return last
}

// endsBefore reports whether the piece starts another call.
func (c *call) endsBefore(piece callPiece) bool {
	name := piece.Function.Name
	id := string(piece.ID)
	switch {
	case c.name == "":
		return false
	case name != "" && id != "" && c.id != "" && id != c.id:
		return true
	case name != "" && name != c.name:
		// Before any arguments, an indexed piece carries more of the name.
		return piece.Index == nil || c.arguments.Len() > 0
	default:
		startsObject := strings.HasPrefix(strings.TrimSpace(string(piece.Function.Arguments)), "{")
		return (name != "" || c.namedAgain) && startsObject && wire.IsObject(c.arguments.String())
	}
}

func (c *call) merge(piece callPiece) {
	name := piece.Function.Name
	arguments := string(piece.Function.Arguments)
	c.id = cmp.Or(c.id, string(piece.ID))
	c.extra = cmp.Or(c.extra, piece.Extra)
	c.namedAgain = arguments == "" && (c.namedAgain || name == c.name)
	if name != c.name {
		c.name += name
	}
	c.arguments.WriteString(arguments)
}

// finish returns the calls, and their signatures by position.
func (c *calls) finish() ([]model.Call, map[int]json.RawMessage) {
	var finished []model.Call
	extras := map[int]json.RawMessage{}
	for at, pending := range *c {
		finished = append(finished, model.Call{ID: pending.id, Name: pending.name, Arguments: pending.arguments.String()})
		if pending.extra != nil {
			extras[at] = *pending.extra
		}
	}
	return finished, extras
}
