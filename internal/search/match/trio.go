package match

const trioWidth = 3

// trio scans for several needles at once, by three neighbouring bytes of each.
// Its tables give, for a place in the three and a byte, the buckets that allow it.
type trio struct {
	// nibbles is the coarser form that a vector shuffle can look up: by the
	// byte's low half and by its high half. The assembly reads it.
	nibbles [trioWidth][2][16]uint8
	exact   [trioWidth][256]uint8
	vectors bool
}

func newTrio(needles []needle, vectors bool) *prefilter {
	t := &trio{vectors: vectors}
	filter := &prefilter{scanner: t}
	for n, needle := range needles {
		anchor := needle.rarest(trioWidth, (*byteSet).odds)
		filter.probes = append(filter.probes, probe{needle, anchor})
		for place := range trioWidth {
			bucket := uint8(1) << (n % bucketCount)
			for b := range needle.at(anchor + place).all() {
				t.exact[place][b] |= bucket
				t.nibbles[place][0][b&15] |= bucket
				t.nibbles[place][1][b>>4] |= bucket
			}
		}
	}
	return filter
}

func (t *trio) cost() float64 {
	cost := 1.0
	if t.vectors {
		cost = trioCost
	}
	for bucket := range bucketCount {
		odds := 1.0
		for _, halves := range t.nibbles {
			odds *= oddsWhere(func(b byte) bool { return (halves[0][b&15]&halves[1][b>>4])>>bucket&1 != 0 })
		}
		cost += odds * stopCost
	}
	return cost
}

func (t *trio) scan(text []byte, i int) (int, uint8) {
	for end := len(text) - (trioWidth - 1); i < end; i++ {
		if t.vectors {
			i += skipTrio(t, &text[i], end-i)
			if i == end {
				break
			}
		}
		if buckets := t.exact[0][text[i]] & t.exact[1][text[i+1]] & t.exact[2][text[i+2]]; buckets != 0 {
			return i, buckets
		}
	}
	// Needles of one or two bytes fit in the last places too.
	for ; i < len(text); i++ {
		if buckets := t.exact[0][text[i]]; buckets != 0 {
			return i, buckets
		}
	}
	return -1, 0
}
