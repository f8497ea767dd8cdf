package state

import (
	"fmt"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// page is the part of a list that fits one result.
type page[T any] struct {
	Entries []T `json:"entries"`
	Total   int `json:"total"`
	Next    int `json:"next,omitempty" jsonschema:"the offset that goes on, if there is more"`
}

// paged returns the entries from offset on that fit the budget, and their text.
// There is always one: the executor keeps what it has to cut from that as an artifact.
func paged[T any](all []T, offset, budget int, noun string, show func(T) string) (page[T], string, error) {
	if offset > 0 && offset >= len(all) {
		return page[T]{}, "", fault.New(fault.Invalid, "offset %d is past the %s. Give a lower one.", offset, text.Count(len(all), noun))
	}
	p := page[T]{Entries: []T{}, Total: len(all)}
	var out strings.Builder
	for i, entry := range all[offset:] {
		shown := show(entry)
		if i > 0 && out.Len()+len(shown) > budget {
			p.Next = offset + i
			fmt.Fprintf(&out, "[%d more; go on with offset %d]\n", len(all)-p.Next, p.Next)
			break
		}
		out.WriteString(shown)
		p.Entries = append(p.Entries, entry)
	}
	return p, out.String(), nil
}
