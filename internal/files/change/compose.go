package change

import "slices"

// Compose returns the items that do what first and then second did. They are
// for showing: nothing checks that other work did not come between.
func Compose(first, second []Item) []Item {
	earlier, later := NewLayout(first), NewLayout(second)
	net := slices.Clone(first)
	at := map[string]int{}
	for i := range net {
		if item := &net[i]; !item.Removed() {
			at[item.To], item.To = i, later.Follow(item.To)
		}
	}
	for _, item := range second {
		i, known := at[item.From]
		if !known {
			item.From = earlier.trace(item.From)
			net = append(net, item)
			continue
		}
		if item.After != nil || item.Removed() {
			net[i].After = item.After
		}
		if item.Rewritten() && !net[i].Created() && net[i].Before.Hash == "" {
			net[i].Before = item.Before // a move does not record content
		}
		net[i].Moved = !net[i].Created() && !net[i].Removed() && net[i].From != net[i].To && (net[i].Moved || item.Moved)
	}
	net = slices.DeleteFunc(net, func(item Item) bool {
		return item.From == item.To && (!item.Altered() || !item.Rewritten() && item.Before.Mode == item.After.Mode)
	})
	Sort(net)
	return net
}
