package journal

import (
	"slices"

	"tend/internal/change"
	"tend/internal/fault"
)

// NetChange returns what a conversation's turns that are not undone add up to.
func (j *Journal) NetChange(session string) ([]change.Item, error) {
	turns, err := Timeline([]*Journal{j})
	if err != nil {
		return nil, err
	}
	var net []change.Item
	for _, turn := range slices.Backward(turns) {
		if turn.Undone() {
			continue
		}
		entries, err := turn.Entries()
		if fault.Is(err, fault.Failed) {
			continue // a damaged record does not say whose it is; history reports it
		} else if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.Session == session {
				net = change.Compose(net, entry.Items())
			}
		}
	}
	return net, nil
}
