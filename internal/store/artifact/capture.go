package artifact

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strings"

	"tend/internal/base/text"
	"tend/internal/process/secret"
)

// Capture collects text of any length in bounded memory. What fits its budget
// is kept whole. Of more, it keeps the head and the tail, and an artifact gets the rest.
// Secrets are replaced first.
type Capture struct {
	// Show, if set, gets the text as it is collected.
	Show func(text string)
	// Fold leaves runs of passing or repeated lines to the artifact.
	Fold bool

	stream *secret.Stream
	store  *Store
	budget int

	head, tail []byte
	size       int64
	lines      int

	file    *os.File
	address string
	saveErr error
}

// Capture starts collecting for a result of at most budget bytes.
func (s *Store) Capture(budget int) *Capture {
	c := &Capture{store: s, budget: budget}
	c.stream = s.Secrets.Stream(c.collect)
	return c
}

// Expect says which script, started in dir, prints the text, as it may name private files.
func (c *Capture) Expect(dir, script string) { c.stream.Expect(dir, script) }

// Write never fails: if the artifact cannot be saved, Finish says so.
func (c *Capture) Write(p []byte) (int, error) { return c.stream.Write(p) }

func (c *Capture) collect(p []byte) {
	if c.Show != nil {
		c.Show(string(p))
	}
	if c.size+int64(len(p)) > int64(c.budget) && c.address == "" && c.saveErr == nil {
		c.startSaving()
	}
	if c.file != nil && c.saveErr == nil && c.size < MaxSize {
		_, c.saveErr = c.file.Write(p[:min(int64(len(p)), MaxSize-c.size)])
	}
	c.head = append(c.head, p[:min(len(p), c.budget-len(c.head))]...)
	c.tail = append(c.tail, p[max(0, len(p)-c.budget):]...)
	if len(c.tail) > 4*c.budget {
		c.tail = c.tail[:copy(c.tail, c.tail[len(c.tail)-c.budget:])]
	}
	c.size, c.lines = c.size+int64(len(p)), c.lines+bytes.Count(p, []byte{'\n'})
}

func (c *Capture) startSaving() {
	c.file, c.address, c.saveErr = c.store.create()
	if c.saveErr == nil {
		_, c.saveErr = c.file.Write(c.head)
	}
}

// folded returns the folded text, or "" if that gains little, does not fit or would lose the rest.
func (c *Capture) folded() string {
	const leastGain, largest, noticeSize = 400, 8 << 20, 50
	if !c.Fold || c.size < leastGain || c.size > largest || c.saveErr != nil {
		return ""
	}
	whole := c.head
	if c.file != nil {
		var err error
		if whole, err = os.ReadFile(c.file.Name()); err != nil {
			return ""
		}
	}
	short := fold(string(whole))
	if len(short)+leastGain > len(whole) || len(short)+noticeSize > c.budget {
		return ""
	}
	if c.file == nil {
		c.startSaving()
	}
	if c.saveErr = cmp.Or(c.saveErr, c.file.Close()); c.saveErr != nil {
		return ""
	}
	return text.WholeLines(short) + "[unfolded: " + c.address + "]\n"
}

// Finish returns the text, and the artifact's address if the text was cut.
func (c *Capture) Finish() (shown, address string) {
	c.stream.Flush()
	if short := c.folded(); short != "" {
		return short, c.address
	}
	if c.size <= int64(c.budget) {
		return string(c.head), ""
	}
	const noticeSize = 200
	half := max(c.budget-noticeSize, 0) / 2
	head, tail := text.Head(string(c.head), half), text.Tail(string(c.tail), half)
	// Cut at lines, unless that would drop much of what is left.
	if end := strings.LastIndexByte(head, '\n'); end >= len(head)/2 {
		head = head[:end+1]
	}
	if start := strings.IndexByte(tail, '\n'); start >= 0 && start < len(tail)/2 {
		tail = tail[start+1:]
	}
	notice := fmt.Sprintf("[%s left out; %s]\n", text.Size(c.size-int64(len(head)+len(tail))), c.wayToTheRest(strings.Count(head, "\n")+1))
	if !strings.HasSuffix(head, "\n") {
		notice = "\n" + notice
	}
	return head + notice + tail, c.address
}

func (c *Capture) wayToTheRest(line int) string {
	if c.file != nil {
		c.saveErr = cmp.Or(c.saveErr, c.file.Close())
	}
	if c.saveErr != nil {
		c.address = ""
		return "it could not be saved: " + text.Clip(c.saveErr.Error(), 100)
	}
	way := fmt.Sprintf("of %s, read %s:%d-", text.Count(max(c.lines, 1), "line"), c.address, line)
	if c.size > MaxSize {
		way += ", which holds the first " + text.Size(MaxSize)
	}
	return way
}
