package session

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"tend/internal/base/fault"
	"tend/internal/model"
)

// End stands for the last entry of a log, whatever its id.
const End = math.MaxInt

// Conversation is what a model needs to go on.
type Conversation struct {
	History []Message
	State   State
	// Lost counts the places where lines of the log are damaged or missing.
	Lost int
}

// Load returns the conversation as it was after the entry with this id, mended
// so that every call has its result.
func (info Info) Load(id int) (Conversation, error) {
	var c Conversation
	var chain []*Entry
	err := info.walkBack(id, &c.Lost, func(entry *Entry) bool {
		chain = append(chain, entry)
		return entry.Checkpoint == nil
	})
	history := make([]Message, 0, len(chain))
	for _, entry := range slices.Backward(chain) {
		c.State.Apply(entry.State)
		if entry.Checkpoint != nil {
			history = append(history, entry.Checkpoint.History...)
		} else if entry.Message != nil {
			history = append(history, *entry.Message)
		}
	}
	c.History = mend(history)
	return c, err
}

// Transcript returns every message of the conversation in order, also those
// that compaction took from the model, but no aside and none that was rewound.
func (info Info) Transcript() ([]Entry, error) {
	var entries []Entry
	err := info.walkBack(End, new(int), func(entry *Entry) bool {
		if entry.Message != nil && !entry.Message.Aside {
			entries = append(entries, *entry)
		}
		return true
	})
	slices.Reverse(entries)
	return entries, err
}

// TranscriptWithSummaries is [Info.Transcript] with each compaction's digest as a message, where it was made.
func (info Info) TranscriptWithSummaries() ([]Entry, error) {
	var entries []Entry
	err := info.walkBack(End, new(int), func(entry *Entry) bool {
		if entry.Message != nil && !entry.Message.Aside {
			entries = append(entries, *entry)
		}
		if c := entry.Checkpoint; c != nil && len(c.History) > 0 && c.History[0].Digest != nil {
			entries = append(entries, Entry{ID: entry.ID, Parent: entry.Parent, Time: entry.Time, Message: new(c.History[0])})
		}
		return true
	})
	slices.Reverse(entries)
	// A checkpoint that only drops output carries the digest of the one before it.
	var latest *Digest
	return slices.DeleteFunc(entries, func(entry Entry) bool {
		digest := entry.Message.Digest
		if digest == nil {
			return false
		}
		repeated := reflect.DeepEqual(digest, latest)
		latest = digest
		return repeated
	}), err
}

func (info Info) checkVersion() error {
	if info.Version > version {
		return fault.New(fault.Unsupported, "conversation %s was saved by a newer tend. Update tend to open it.", info.ID)
	}
	return nil
}

// walkBack follows the parents from an entry. Where a parent's line is lost, it
// counts that and goes on with the entry before.
func (info Info) walkBack(id int, lost *int, visit func(*Entry) bool) error {
	if err := info.checkVersion(); err != nil {
		return err
	}
	file, err := os.Open(info.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	more := id > 0
	err = entriesBackward(file, func(entry *Entry) bool {
		if more && 0 < entry.ID && entry.ID <= id {
			if entry.ID < id && id != End {
				*lost++
			}
			id = min(entry.Parent, entry.ID-1)
			more = visit(entry) && id > 0
		}
		return more
	})
	if more && id != End {
		*lost++
	}
	return err
}

// entriesBackward decodes the lines of [linesBackward] on every core, since that
// is nearly all the time that resuming takes. It reads a little ahead of yield.
func entriesBackward(file *os.File, yield func(*Entry) bool) error {
	const mostAhead = 1 << 20
	var lines [][]byte
	ahead, more := 0, true
	flush := func() {
		entries, workers := make([]*Entry, len(lines)), runtime.GOMAXPROCS(0)
		var decoding sync.WaitGroup
		var next atomic.Int64
		for range min(workers, len(lines)) {
			decoding.Go(func() {
				for i := next.Add(1) - 1; i < int64(len(lines)); i = next.Add(1) - 1 {
					entries[i] = decode(lines[i])
				}
			})
		}
		decoding.Wait()
		for _, entry := range entries {
			more = more && yield(entry)
		}
		lines, ahead = lines[:0], 0
	}
	err := linesBackward(file, func(line []byte) bool {
		lines, ahead = append(lines, line), ahead+len(line)
		if ahead >= mostAhead {
			flush()
		}
		return more
	})
	flush()
	return err
}

// decode returns an entry with id 0 for a line that is torn or damaged.
func decode(line []byte) *Entry {
	var entry Entry
	if json.Unmarshal(line, &entry) != nil {
		return &Entry{}
	}
	return &entry
}

// linesBackward yields what follows the last line feed, then each line before
// it, down to the second.
func linesBackward(file *os.File, yield func(line []byte) bool) error {
	const blockSize = 64 << 10
	stat, err := file.Stat()
	if err != nil {
		return err
	}
	var rest []byte
	for offset := stat.Size(); offset > 0; {
		size := min(offset, int64(max(blockSize, len(rest))))
		offset -= size
		block := make([]byte, size, int(size)+len(rest))
		if _, err := file.ReadAt(block, offset); err != nil {
			return err
		}
		rest = append(block, rest...)
		for end := bytes.LastIndexByte(rest, '\n'); end >= 0; end = bytes.LastIndexByte(rest, '\n') {
			if !yield(rest[end+1:]) {
				return nil
			}
			rest = rest[:end]
		}
	}
	return nil
}

// mend gives each call a result and drops results without a call. Servers
// reject a history with either.
func mend(history []Message) []Message {
	unknown := fault.New(fault.Failed, "tend was stopped before this call's result was saved. It may or may not have taken effect: check before you repeat it.")
	mended := make([]Message, 0, len(history))
	for i, message := range history {
		if message.Role == model.ToolResult {
			continue
		}
		mended = append(mended, message)
		results := history[i+1:]
		if next := slices.IndexFunc(results, func(m Message) bool { return m.Role != model.ToolResult }); next >= 0 {
			results = results[:next]
		}
		for _, call := range message.Calls {
			if found := slices.IndexFunc(results, func(m Message) bool { return m.CallID == call.ID }); found >= 0 {
				mended = append(mended, results[found])
			} else {
				mended = append(mended, Message{Message: model.Message{Role: model.ToolResult, CallID: call.ID, Text: unknown.Text(), IsError: true}})
			}
		}
	}
	return mended
}
