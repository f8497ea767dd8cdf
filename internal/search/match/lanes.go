package match

import "bytes"

// Each step of a DFA waits for the load of the step before. Lines do not
// depend on each other, so the processor can overlap the steps of several.
const laneCount = 4

// lane is a run of whole lines and the DFA's place in it.
type lane struct {
	pos, end int
	state    state
	hits     []int
}

// unfiltered runs the DFA over all of text[from:].
func (m *Matcher) unfiltered(text []byte, from int) {
	if from == len(text) {
		return
	}
	share := (len(text) - from) / laneCount
	for i := range m.lanes {
		end := len(text)
		if i < laneCount-1 {
			end = nextLine(text, min(from+share, len(text)))
		}
		m.lanes[i] = lane{pos: from, end: end, hits: m.lanes[i].hits[:0]}
		from = end
	}
	flushes := m.dfa.flushes
	for m.runLanes(text) && m.unblockLanes(text, flushes) {
	}
	for _, l := range m.lanes {
		if flushes != m.dfa.flushes && l.state != startState {
			l.state, l.pos = startState, bytes.LastIndexByte(text[:l.pos], '\n')+1
		}
		m.hits = m.dfa.appendHits(append(m.hits, l.hits...), l.state, text[:l.end], l.pos)
	}
}

// runLanes advances all lanes in step until one meets a byte that needs
// thought, or, returning false, its end.
func (m *Matcher) runLanes(text []byte) bool {
	a := &m.lanes[0]
	b := &m.lanes[1]
	c := &m.lanes[2]
	d := &m.lanes[3]
	n := min(a.end-a.pos, b.end-b.pos, c.end-c.pos, d.end-d.pos)
	textA := text[a.pos:][:n]
	textB := text[b.pos:][:n]
	textC := text[c.pos:][:n]
	textD := text[d.pos:][:n]
	atA := a.state
	atB := b.state
	atC := c.state
	atD := d.state
	next, classes := m.dfa.next, &m.dfa.alphabet.ofByte
	i := 0
	for ; i < n; i++ {
		toA := next[uint32(atA)+uint32(classes[textA[i]])]
		toB := next[uint32(atB)+uint32(classes[textB[i]])]
		toC := next[uint32(atC)+uint32(classes[textC[i]])]
		toD := next[uint32(atD)+uint32(classes[textD[i]])]
		if toA|toB|toC|toD < 0 {
			break
		}
		atA = toA
		atB = toB
		atC = toC
		atD = toD
	}
	a.state = atA
	b.state = atB
	c.state = atC
	d.state = atD
	a.pos = a.pos + i
	b.pos = b.pos + i
	c.pos = c.pos + i
	d.pos = d.pos + i
	return i < n
}

// unblockLanes takes each lane that is stuck to the end of its line. It
// returns false if that flushed the states which the other lanes are in.
func (m *Matcher) unblockLanes(text []byte, flushes int) bool {
	for i := range m.lanes {
		l := &m.lanes[i]
		if m.dfa.next[l.state+state(m.dfa.alphabet.ofByte[text[l.pos]])] >= 0 {
			continue
		}
		end := nextLine(text, l.pos)
		l.hits = m.dfa.appendHits(l.hits, l.state, text[:end], l.pos)
		l.state, l.pos = startState, end
		if flushes != m.dfa.flushes {
			return false
		}
	}
	return true
}
