package share

import "sync"

// keptBytes is how much of the conversation waits for guests who are late or slow.
const keptBytes = 4 << 20

// feed is the latest frames. Adding one never waits for a guest: each reads at
// its own pace, and misses what has been dropped by then.
type feed struct {
	mu     sync.Mutex
	frames [][]byte
	// dropped counts the frames before those that are kept, whose bytes size counts.
	dropped, size int
	// grown is closed when there is another frame.
	grown chan struct{}
}

func (f *feed) add(frame Frame) {
	line := frame.encode()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.frames = append(f.frames, line)
	f.size = f.size + len(line)
	for f.size > keptBytes {
		f.size -= len(f.frames[0])
		f.frames[0] = nil
		f.frames = f.frames[1:]
		f.dropped = f.dropped + 1
	}
	if f.grown != nil {
		close(f.grown)
		f.grown = nil
	}
}

// read returns some frames from a place on, and the place after them. If there
// are none yet, grown says when there are.
func (f *feed) read(from int) (lines []byte, next int, grown <-chan struct{}) {
	const batch = 64 << 10
	f.mu.Lock()
	defer f.mu.Unlock()
	next = from
	if next < f.dropped {
		lines = Frame{Kind: Notice, Text: "Part of the conversation is left out here."}.encode()
		next = f.dropped
	}
	for ; next < f.dropped+len(f.frames) && len(lines) < batch; next++ {
		lines = append(lines, f.frames[next-f.dropped]...)
	}
	if f.grown == nil {
		f.grown = make(chan struct{})
	}
	return lines, next, f.grown
}
