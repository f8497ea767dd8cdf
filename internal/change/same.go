package change

// Same reports whether a node has the content of a recorded state.
func (d *Draft) Same(node *Node, state *State) (bool, error) {
	return (&Reversal{Draft: d}).same(node, state)
}
