package proc

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"

	"tend/internal/base/text"
)

// maxUnread is how much output a log holds for a reader who does not come.
const maxUnread = 2 << 20

// maxTaken is how much stays for a person to look at.
const maxTaken = 4 << 10

// Log is a process's output as clean text. It never makes the process wait: of
// too much, the oldest is dropped. It is safe for concurrent use.
type Log struct {
	mu      sync.Mutex
	cleaner cleaner
	// direct, if set, gets the text in place of unread.
	direct  io.Writer
	unread  []byte
	dropped int64
	// taken is the end of what was taken.
	taken   string
	changed chan struct{}
	// undecided is that of the [Options], until the program has exited.
	undecided func(string) int
}

// Write takes raw output.
func (l *Log) Write(raw []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cleaner.write(raw, l.keep)
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
	return len(raw), nil
}

func (l *Log) keep(clean []byte) {
	if l.direct != nil {
		_, _ = l.direct.Write(clean) // a reader that fails must not stall the command
		return
	}
	l.unread = append(l.unread, clean...)
	if len(l.unread) > maxUnread {
		from := len(l.unread) - maxUnread/2
		from += bytes.IndexByte(l.unread[from:from+maxPending], '\n') + 1
		l.dropped += int64(from)
		l.unread = l.unread[:copy(l.unread, l.unread[from:])]
	}
}

func (l *Log) ended() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.undecided = nil
}

// detach ends the direct output. What background children write later is lost.
func (l *Log) detach() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cleaner.flush(len(l.cleaner.pending), l.keep)
	l.direct = io.Discard
}

// Follow gives w what has not been taken and all that comes, losing nothing, until stop is called.
func (l *Log) Follow(w io.Writer) (stop func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if earlier := l.take(); earlier != "" {
		_, _ = io.WriteString(w, earlier)
	}
	l.direct = w
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.cleaner.flush(wholeCharacters(l.cleaner.pending), l.keep)
		l.direct = nil
	}
}

// Changed returns a channel that is closed by the next output.
func (l *Log) Changed() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changed == nil {
		l.changed = make(chan struct{})
	}
	return l.changed
}

// Tail returns at most size bytes from the end of what has not been taken.
func (l *Log) Tail(size int) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return text.Tail(text.Valid(string(l.unread[max(0, len(l.unread)-size-4):])+string(l.cleaner.pending)), size)
}

// Recent returns at most size bytes from the end of the output, taken or not.
func (l *Log) Recent(size int) string {
	unread := l.Tail(size)
	l.mu.Lock()
	defer l.mu.Unlock()
	return text.Tail(l.taken+unread, size)
}

// Peek returns all that has not been taken.
func (l *Log) Peek() string { return l.Tail(maxUnread + maxPending) }

// Take returns what is new since the last Take, an unfinished line too.
func (l *Log) Take() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.take()
}

func (l *Log) take() string {
	end := wholeCharacters(l.cleaner.pending)
	if l.undecided != nil && end > 0 {
		end -= l.undecided(string(l.cleaner.pending[:end]))
	}
	l.cleaner.flush(end, l.keep)
	taken := text.Valid(string(l.unread))
	if l.dropped > 0 {
		taken = fmt.Sprintf("[%s of earlier output was dropped]\n", text.Size(l.dropped)) + taken
	}
	l.unread = nil
	l.dropped = 0
	l.taken = strings.Clone(text.Tail(l.taken+taken, maxTaken))
	return taken
}
