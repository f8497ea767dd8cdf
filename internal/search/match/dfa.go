package match

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
)

// state is the offset of a row in dfa.next, or one of the negative marks.
type state = int32

const (
	startState state = 0 // at the start of a line
	unknown    state = -1
	matched    state = -2 // a match ended just before the character
)

// What came before a state, which is all that ^, \b and \B need to know.
const (
	afterNothing = '\n'
	afterWord    = 'a'
	afterOther   = ' '
)

// dfa builds its states as the text calls for them, and forgets them all when
// they outgrow the budget. Time is therefore linear and memory is bounded.
type dfa struct {
	prog     *syntax.Prog
	alphabet *alphabet
	next     []state // one row a state, one column a class
	// keys describes each state: what came before, then the instructions that are waiting.
	keys    []string
	byKey   map[string]state
	used    int
	budget  int
	flushes int
	done    <-chan struct{}

	// Scratch space of step.
	seen           []uint64
	round          uint64
	stack, waiting []uint32
	key            []byte
}

func newDFA(prog *syntax.Prog, alphabet *alphabet, budget int, done <-chan struct{}) *dfa {
	d := &dfa{prog: prog, alphabet: alphabet, budget: budget, done: done, byKey: map[string]state{}, seen: make([]uint64, len(prog.Inst))}
	d.add(string(afterNothing))
	return d
}

// appendHits reads text[from:] in state s and appends an offset for each line that matches.
func (d *dfa) appendHits(hits []int, s state, text []byte, from int) []int {
	for {
		s, from = d.run(s, text, from, len(text))
		if s != matched {
			break
		}
		hits = append(hits, from)
		s, from = startState, nextLine(text, from)
	}
	if d.matchesAtEnd(s) {
		hits = append(hits, len(text))
	}
	return hits
}

// matchesAtEnd settles a last line that has no ending.
func (d *dfa) matchesAtEnd(s state) bool {
	return s != startState && d.follow(s, classEndOfLine) == matched
}

// run reads the characters that start in text[i:to], or up to the end of a match.
func (d *dfa) run(s state, text []byte, i, to int) (state, int) {
	for {
		s, i = d.runKnown(s, text[:to], i)
		if i >= to {
			return s, i
		}
		class, size := d.alphabet.decode(text[i:])
		s = d.follow(s, class)
		if s == matched {
			return s, i
		}
		i += size
	}
}

// runKnown is the inner loop: it stops at the first byte that needs thought.
func (d *dfa) runKnown(s state, text []byte, i int) (state, int) {
	next, classes := d.next, &d.alphabet.ofByte
	for ; uint(i) < uint(len(text)); i++ {
		after := next[uint32(s)+uint32(classes[text[i]])]
		if after < 0 {
			break
		}
		s = after
	}
	return s, i
}

func (d *dfa) follow(s state, class int32) state {
	if after := d.next[s+class]; after != unknown {
		return after
	}
	flushes := d.flushes
	after := d.step(s, class)
	if flushes == d.flushes {
		d.next[s+class] = after
	}
	return after
}

// step works out a transition by simulating the program on one character.
func (d *dfa) step(s state, class int32) state {
	select {
	case <-d.done: // a large pattern can spend seconds here on one buffer
		return startState
	default:
	}
	key, char := d.keys[int(s)/len(d.alphabet.example)], d.alphabet.example[class]
	// A match may start anywhere, so the first instruction is always waiting.
	d.stack = append(d.stack[:0], uint32(d.prog.Start))
	for i := 1; i < len(key); i += 2 {
		d.stack = append(d.stack, uint32(key[i])<<8|uint32(key[i+1]))
	}
	before := rune(key[0])
	if before == afterNothing {
		before = -1
	}
	switch {
	case d.advance(char, syntax.EmptyOpContext(before, char)):
		return matched
	case class == classEndOfLine:
		return startState
	}
	return d.stateAfter(char, d.waiting)
}

// stateAfter returns the state in which the instructions wait after char.
func (d *dfa) stateAfter(char rune, waiting []uint32) state {
	d.key = append(d.key[:0], afterOther)
	if d.alphabet.words && syntax.IsWordChar(char) {
		d.key[0] = afterWord
	}
	slices.Sort(waiting)
	for _, pc := range slices.Compact(waiting) {
		d.key = binary.BigEndian.AppendUint16(d.key, uint16(pc)) // see maxInstructions
	}
	if known, ok := d.byKey[string(d.key)]; ok {
		return known
	}
	if d.used > d.budget {
		d.flush()
	}
	return d.add(string(d.key))
}

// advance runs the instructions on d.stack and leaves in d.waiting those that
// come after char. It reports whether a match ended before char.
func (d *dfa) advance(char rune, context syntax.EmptyOp) bool {
	d.round++
	d.waiting = d.waiting[:0]
	for len(d.stack) > 0 {
		pc := d.stack[len(d.stack)-1]
		d.stack = d.stack[:len(d.stack)-1]
		if d.seen[pc] == d.round {
			continue
		}
		d.seen[pc] = d.round
		switch inst := &d.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return true
		case syntax.InstAlt, syntax.InstAltMatch:
			d.stack = append(d.stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			d.stack = append(d.stack, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				d.stack = append(d.stack, inst.Out)
			}
		default:
			if inst.MatchRune(char) {
				d.waiting = append(d.waiting, inst.Out)
			}
		}
	}
	return false
}

func (d *dfa) add(key string) state {
	const bookkeeping = 64 // bytes a state in keys and byKey
	s := state(len(d.next))
	for range d.alphabet.example {
		d.next = append(d.next, unknown)
	}
	d.keys = append(d.keys, key)
	d.byKey[key] = s
	d.used += 4*len(d.alphabet.example) + len(key) + bookkeeping
	return s
}

// flush makes every state but startState invalid.
func (d *dfa) flush() {
	clear(d.byKey)
	clear(d.keys)
	d.next = d.next[:0]
	d.keys = d.keys[:0]
	d.used = 0
	d.flushes++
	d.add(string(afterNothing))
}
