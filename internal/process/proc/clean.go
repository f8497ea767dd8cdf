package proc

import (
	"bytes"
	"io"
	"unicode/utf8"

	"tend/internal/base/text"
)

const (
	escape = 0x1b
	bell   = 0x07
	// maxPending is how much of an unfinished line is held back in case it is overdrawn.
	maxPending = 64 << 10
)

type cleanState int

const (
	inText cleanState = iota
	afterEscape
	inControl // ESC [ up to a final letter
	inString  // ESC ] and its kin, up to a terminator
)

// cleaner turns what programs send to a terminal into what would stay on it:
// valid UTF-8 without colours, and only the last drawing of each line.
type cleaner struct {
	state cleanState
	// overdrawn is set when the next text replaces the unfinished line.
	overdrawn bool
	pending   []byte
	// garbled is set once bytes that are not UTF-8 were passed on, until that is said.
	garbled bool
	// midLine is set if what was passed on last did not end its line.
	midLine bool
}

// write passes the lines that p completes to out.
func (c *cleaner) write(p []byte, out func([]byte)) {
	for len(p) > 0 {
		plain := 0
		if c.state == inText && !c.overdrawn {
			for plain < len(p) && (p[plain] >= ' ' || p[plain] == '\n') {
				plain++
			}
		}
		c.pending, p = append(c.pending, p[:plain]...), p[plain:]
		if len(p) > 0 {
			c.take(p[0])
			p = p[1:]
		}
	}
	end := bytes.LastIndexByte(c.pending, '\n') + 1
	if len(c.pending)-end > maxPending {
		end = wholeCharacters(c.pending)
	}
	c.emit(end, out)
}

func (c *cleaner) take(b byte) {
	switch {
	case b == '\n':
		c.state = inText
		c.overdrawn = false
		c.pending = append(c.pending, b)
	case b == escape:
		c.state = afterEscape
	case c.state == afterEscape:
		c.state = stateAfterEscape(b)
	case c.state == inControl:
		if b >= '@' {
			c.state, c.overdrawn = inText, c.overdrawn || b == 'G' // G moves back along the line
		}
	case c.state == inString:
		if b == bell {
			c.state = inText
		}
	case b == '\r':
		c.overdrawn = true
	case b == '\b':
		if last, size := utf8.DecodeLastRune(c.pending); last != '\n' {
			c.pending = c.pending[:len(c.pending)-size]
		}
	case b == 0:
		c.pending = append(c.pending, `\0`...)
	case b >= ' ' || b == '\t':
		if c.overdrawn {
			c.pending, c.overdrawn = c.pending[:bytes.LastIndexByte(c.pending, '\n')+1], false
		}
		c.pending = append(c.pending, b)
	}
}

func stateAfterEscape(b byte) cleanState {
	switch {
	case b == '[':
		return inControl
	case b == ']' || b == 'P' || b == '_' || b == '^':
		return inString
	case b < '0': // an intermediate byte, as in ESC ( B
		return afterEscape
	default:
		return inText
	}
}

// wholeCharacters returns the length of b without a character that has only begun.
func wholeCharacters(b []byte) int {
	for start := len(b) - 1; start >= max(0, len(b)-utf8.UTFMax); start-- {
		if utf8.RuneStart(b[start]) && !utf8.FullRune(b[start:]) {
			return start
		}
	}
	return len(b)
}

func (c *cleaner) emit(end int, out func([]byte)) {
	if end == 0 {
		return
	}
	clean := c.pending[:end]
	if !utf8.Valid(clean) {
		clean = []byte(text.Valid(string(clean)))
		c.garbled = true
	}
	c.midLine = clean[len(clean)-1] != '\n'
	out(clean)
	c.pending = c.pending[:copy(c.pending, c.pending[end:])]
}

const notUTF8 = "[this output is not UTF-8, so \uFFFD stands for some bytes and other characters may be wrong. If it is text, pipe it through `iconv -f ENCODING -t UTF-8`.]\n"

// flush is emit for where a reader's text ends, which is the place to say what was wrong with it.
func (c *cleaner) flush(end int, out func([]byte)) {
	c.emit(end, out)
	if !c.garbled {
		return
	}
	if c.midLine {
		out([]byte("\n"))
	}
	out([]byte(notUTF8))
	c.garbled, c.midLine = false, false
}

// CopyClean copies output that comes from elsewhere as clean text, until it ends in any way.
func CopyClean(to io.Writer, from io.Reader) {
	var c cleaner
	pass := func(clean []byte) { _, _ = to.Write(clean) }
	buffer := make([]byte, 32<<10)
	for err := error(nil); err == nil; {
		var n int
		n, err = from.Read(buffer)
		c.write(buffer[:n], pass)
	}
	c.flush(len(c.pending), pass)
}
